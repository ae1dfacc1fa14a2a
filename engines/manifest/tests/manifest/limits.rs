//! Files that would take too much time or memory.

use std::time::{Duration, Instant};

use agentworks_manifest::FILE;

use crate::support::*;

const TOO_DEEP: &str = "This is nested too deeply. Flatten it.";
const TOO_LARGE: &str = "There is too much here, counting each alias as a copy. Shorten it.";

#[track_caller]
fn assert_refused_quickly(path: &'static str, text: &str, problem: &str) {
    let start = Instant::now();
    assert_eq!(Folder::adding("  skills: [baking]").with(path, text).problems(), [problem]);
    assert!(start.elapsed() < Duration::from_secs(5), "{problem}");
}

#[test]
fn a_file_over_a_megabyte_is_refused() {
    let text = "#".repeat((1 << 20) + 1);
    assert_refused_quickly(FILE, &text, "product.yaml: product.yaml is over 1 MB. Shorten it.");
    assert_refused_quickly(
        PROMPT,
        &text,
        "product.yaml:2: prompt.file: prompts/system.md is over 1 MB. Shorten it.",
    );
}

#[test]
fn deep_nesting_is_refused() {
    for text in ["[".repeat(500_000), "- ".repeat(500_000), "{a: ".repeat(30) + &"}".repeat(30)] {
        assert_refused_quickly(FILE, &text, &format!("product.yaml:1: {TOO_DEEP}"));
    }
}

#[test]
fn aliases_that_multiply_are_refused() {
    let level = |n: usize| format!("&a{} [{}], ", n + 1, format!("*a{n}, ").repeat(9));
    let many = "*a, ".repeat(10_000);
    for text in [
        format!("[&a0 x, {}]", (0..12).map(level).collect::<String>()),
        format!("[&a [{}], {many}]", "x, ".repeat(10_000)),
        format!("[&a {}, {many}]", "x".repeat(300_000)),
        "&a [*a]".into(),
    ] {
        assert_refused_quickly(FILE, &text, &format!("product.yaml:1: {TOO_LARGE}"));
    }
}

#[test]
fn a_huge_key_is_refused() {
    let text = format!("? {}\n: [{}]", "k".repeat(300_000), "x, ".repeat(10_000));
    assert_refused_quickly(
        FILE,
        &text,
        "product.yaml:1: A key must be a short name. If this is text, put it in quotes.",
    );
}

#[test]
fn front_matter_has_the_same_limits() {
    let text = BAKING.replace("Bread.", &"[".repeat(500_000));
    assert_refused_quickly(
        SKILL,
        &text,
        &format!("{SKILL}:1: Its front matter is wrong on line 3. {TOO_DEEP}"),
    );
}

#[test]
fn a_prompt_that_loops_too_long_is_refused() {
    let text = "{% for a in range(9999) %}{% for b in range(9999) %}x{% endfor %}{% endfor %}";
    assert_refused_quickly(
        PROMPT,
        text,
        "prompts/system.md:1: The template is wrong: engine ran out of fuel.",
    );
}
