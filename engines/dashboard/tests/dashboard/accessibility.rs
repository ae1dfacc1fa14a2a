//! What a screen reader needs from a page.

use crate::support::*;

#[test]
fn only_an_entry_needs_a_language_and_a_title() {
    let html = "<!doctype html>\n<html><title> </title><svg><title>Chart</title></svg>";
    assert_eq!(
        Ui::of("").with("index.html", html).with("row.html", "<tr></tr>").problems(),
        [
            r#"ui/index.html:2: The page has no language. Name it, as in <html lang="en">."#,
            "ui/index.html:2: The page has no title. Add a <title>.",
        ]
    );
}

#[test]
fn images_and_controls_need_names() {
    let body =
        "<img>\n<button> <svg><path/></svg> </button>\n<a href=#a><img alt=''></a>\n<label>A</label><input>";
    assert_eq!(
        Ui::of(body).problems(),
        [
            r#"ui/index.html:1: This <img> has no alt. Describe it, or write alt="" if it is decoration."#,
            "ui/index.html:2: This <button> has no name. Give it text or an aria-label.",
            "ui/index.html:3: This <a> has no name. Give it text or an aria-label.",
            "ui/index.html:4: This <input> has no name. Give it a <label> or an aria-label.",
        ]
    );
}

#[test]
fn any_way_of_naming_a_control_counts() {
    let body = r#"<button><b>Play</b></button><button aria-label=Play></button><button><img alt=Play></button>
<button><svg><title>Play</title></svg></button><a id=top></a><select id=a></select><label for=a>Sort</label>
<label>Find <input></label><input placeholder=Find><input type=submit><input type=button value=Go>
<input type=hidden><input type=file style="display: none"><img role=presentation>"#;
    assert_eq!(Ui::of(body).problems(), NONE);
}
