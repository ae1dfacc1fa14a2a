//! What a page may hold and refer to.

use agentworks_dashboard::{MAX_FILE_BYTES, MAX_FILES, check_report};

use crate::support::*;

const REMOTE: &str = "cannot be loaded: the page has no network. Put a copy in ui/.";
const MISSING: &str = "does not exist. Create it, or correct the path.";

#[test]
fn a_page_that_only_mentions_addresses_is_accepted() {
    let body = r##"
<link rel=stylesheet href="./css/app.css?v=2"><link rel=license href="https://a.test/"><link rel=icon href="data:,">
<!-- <img src="https://a.test/a.png"> --><p onclick="go()">See https://a.test/ and url(b.png)</p>
<svg xmlns="http://www.w3.org/2000/svg"><use href="#a"/><rect fill="url(#b)"/></svg>
<img alt="" src="my%20logo.png#a" srcset="data:image/png;base64,AA,A 1x, my%20logo.png 2x"><video src=""></video>
<a href="javascript:void(0)">Go</a><form action="#"></form><textarea title=a><iframe></textarea>
<template><img src="{{poster}}"><button></button></template>
<script>document.write('<iframe src="https://a.test/">')</script><script src="vendor.js"></script>
<script type=importmap>{"imports": {"chart": "./js/chart.js", "lib/": "./js/"}}</script>
<script type=module>import "chart"; import "lib/chart.js"</script>"##;
    let css = r#"@namespace svg url(http://www.w3.org/2000/svg); /* url(https://a.test/) */
a[href^="https://"]::after { content: "url(gone.png)"; background: url("../my logo.png") }
b { background: url("data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' fill='url(x)'/>") }"#;
    let module = r#"// import a from "gone"
/* import "gone" */ const a = 'import "gone"', b = `${{ a: `
import "gone"` }.a}
import "gone"`, c = /import "gone"[/']/, d = a.length / 2;
export const from = () => import("gone"), e = import.meta.url;"#;
    let ui = Ui::of(body).with("css/app.css", css).with("js/chart.js", module).with("my logo.png", "");
    assert_eq!(ui.with("vendor.js", "load('https://a.test/')").with("js/LICENSE", "").problems(), NONE);
}

#[test]
fn an_address_that_will_not_load_is_reported_with_its_fix() {
    let body = r#"<script src="https://a.test/a.js"></script>
<img alt="" src="//a.test/a.png"
  srcset="a.png 1x,gone.png 2x">
<video poster="/a.png" src="../db/a.mp4"></video>
<img alt="" src="img/A.png">
<a href="https://a.test/">Source</a>
<script src="data:text/javascript,1"></script>
<p style="background: url(&quot;gone.gif&quot;)">"#;
    assert_eq!(
        Ui::of(body).with("a.png", "").problems(),
        [
            &format!(r#"ui/index.html:1: "https://a.test/a.js" {REMOTE}"#),
            &format!(r#"ui/index.html:2: "//a.test/a.png" {REMOTE}"#),
            &format!(r#"ui/index.html:3: "gone.png" {MISSING}"#),
            r#"ui/index.html:4: "../db/a.mp4" is outside ui/. Move it in, or load it with window.report.fileUrl."#,
            r#"ui/index.html:4: "/a.png" starts at the server's root. Write the path from this file."#,
            r#"ui/index.html:5: "img/A.png" does not exist. Write the path from this file to ui/a.png."#,
            r#"ui/index.html:6: "https://a.test/" cannot be opened: the page has no network. Show it as text."#,
            r#"ui/index.html:7: "data:text/javascript,1" cannot be loaded as code. Put the code in the page."#,
            &format!(r#"ui/index.html:8: "gone.gif" {MISSING}"#),
        ]
    );
}

#[test]
fn addresses_in_styles_are_checked() {
    let css = "@import 'a.css';\r\n@import url(https://a.test/b.css);\r\n@media print { a {\r\n\
               background: image-set('c.png' type('image/png'), URL( 'd.png' ) 2x) } }";
    assert_eq!(
        Ui::of("<style>\r\n\r\nb { background: url(e.png) }</style>").with("app.css", css).problems(),
        [
            format!(r#"ui/app.css:1: "a.css" {MISSING}"#),
            format!(r#"ui/app.css:2: "https://a.test/b.css" {REMOTE}"#),
            format!(r#"ui/app.css:4: "c.png" {MISSING}"#),
            format!(r#"ui/app.css:4: "d.png" {MISSING}"#),
            format!(r#"ui/index.html:3: "e.png" {MISSING}"#),
        ]
    );
}

#[test]
fn imports_are_followed_from_module_to_module() {
    let ui = Ui::of("<script type=module>\nimport './js/a.js'; import 'react'</script>")
        .with(
            "js/a.js",
            "export * from './b.js'\nlet a = 1\nimport {\n  b as c\n} from \"https://a.test/c.js\"",
        )
        .with("js/b.js", "import a from'./a.js';export{d}from'./d.js'");
    assert_eq!(
        ui.problems(),
        [
            r#"ui/index.html:2: A browser cannot find "react". Put the module in ui/, and start its path with ./ or ../."#,
            &format!(r#"ui/js/a.js:5: "https://a.test/c.js" {REMOTE}"#),
            &format!(r#"ui/js/b.js:1: "./d.js" {MISSING}"#),
        ]
    );
}

#[test]
fn elements_that_leave_the_page_are_refused() {
    let body = r#"<IFRAME src="https://a.test/"></IFRAME>
<base href="/">
<meta http-equiv="Refresh" content="5">
<link rel="preconnect" href="https://a.test/">
<form action="/save">
<button formaction="b.html">Save</button>"#;
    assert_eq!(
        Ui::of(body).problems(),
        [
            "ui/index.html:1: <iframe> is not allowed. Put its content in the page, or use <img> or <video>.",
            "ui/index.html:2: <base> is not allowed. Remove it, and write paths from this file.",
            "ui/index.html:3: A meta refresh is not allowed. Remove it, and update the page from a script.",
            r#"ui/index.html:4: <link rel="preconnect"> is not allowed. Remove it."#,
            "ui/index.html:5: A form cannot be sent. Remove the action, and handle its submit event.",
            "ui/index.html:6: A form cannot be sent. Remove the action, and handle its submit event.",
        ]
    );
}

#[test]
fn files_are_limited_in_type_size_and_number() {
    let full = vec![0; MAX_FILE_BYTES as usize];
    let ui = (0..MAX_FILES)
        .fold(Ui::of(""), |ui, n| ui.with(&format!("{n}.png"), if n < 3 { &*full } else { &[] }));
    assert_eq!(
        ui.with("a.mp4", [&*full, &[0]].concat()).with("app.tsx", "").problems(),
        [
            "ui/: The files are over 20 MB in all. Keep large media in the project, and load it with window.report.fileUrl.",
            "ui/: There are over 200 files. Remove those that no page uses.",
            "ui/a.mp4: This file is over 5 MB. Keep large data and media in the project, and load it with window.report.fileUrl.",
            "ui/app.tsx: A page cannot use this type of file. Keep only HTML, CSS, JavaScript, data, images, fonts, audio and video in ui/.",
        ]
    );
}

#[test]
fn only_the_first_thirty_problems_are_listed() {
    let first = (1..=30).map(|line| format!(r#"ui/index.html:{line}: "a" {MISSING}"#));
    let expected: Vec<_> =
        first.chain(["There are more problems. Fix these, then check again.".into()]).collect();
    assert_eq!(Ui::of(&"<video src=a>\n".repeat(100)).problems(), expected);
}

#[test]
fn endless_nesting_does_not_exhaust_the_stack() {
    let ui = Ui::of("<script type=module src=a.js></script>").with("a.js", "`${".repeat(100_000));
    assert_eq!(ui.with("a.css", "a{b(".repeat(100_000)).problems(), NONE);
}

#[test]
fn a_report_needs_no_head_but_must_be_self_contained() {
    assert_eq!(check_report("a.html", b"<h1>Sales</h1><img alt=Chart src='data:,'>"), Ok(()));
    assert_eq!(
        check_report("out/a.html", b"<script src='https://a.test/a.js'></script>\n<img alt='' src=a.png>")
            .unwrap_err(),
        [
            r#"out/a.html:1: "https://a.test/a.js" cannot be loaded: the page has no network. Put its content in the page."#,
            r#"out/a.html:2: "a.png" is another file, and a report is only one. Put its content in the page, or load it with window.report.fileUrl."#,
        ]
    );
}
