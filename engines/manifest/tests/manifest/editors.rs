//! Files as editors on any system save them, and as people type them.

use agentworks_manifest::FILE;

use crate::support::*;

type Save = fn(&str) -> Vec<u8>;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

const WAYS: [(&str, Save); 8] = [
    ("BOM", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("UTF-16 LE", |text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)),
    ("UTF-16 BE", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
    ("trailing spaces", |text| text.replace('\n', " \t\n").into()),
    ("no final newline", |text| text.trim_end().into()),
    ("trailing blank lines", |text| format!("{text}\n  \n").into()),
];

#[test]
fn every_way_to_save_the_files_gives_the_same_product() {
    let manifest = format!(
        "{SMALLEST}  skills: [baking]\n  commands:\n    - name: Crème\n      prompt: |\n        Whip.\n        Cool.\n"
    );
    let load = |save: Save| {
        let folder = Folder::of("").with(FILE, save(&manifest)).with(PROMPT, save("Cook 🍲.\n\nServe.\n"));
        folder.with(SKILL, save(&format!("{BAKING}Wait.\n"))).load().map(|product| product.profiles)
    };
    let plain = load(|text| text.into()).unwrap();
    for (way, save) in WAYS {
        assert_eq!(load(save).as_ref(), Ok(&plain), "{way}");
    }
}

#[test]
fn every_way_to_save_the_manifest_gives_the_same_line_numbers() {
    for (way, save) in WAYS {
        assert_eq!(
            Folder::of("").with(FILE, save(&format!("{SMALLEST}\n  skils: []\n"))).problems(),
            ["product.yaml:9: profile.skils: There is no such key. Did you mean skills?"],
            "{way}"
        );
    }
}

#[test]
fn markers_comments_and_empty_keys_change_nothing() {
    let load = |manifest: &str| Folder::of(manifest).load().unwrap().manifest;
    for manifest in [
        format!("---\n{SMALLEST}"),
        format!("%YAML 1.2\n---\n{SMALLEST}...\n"),
        format!("# Recipes\n\n{}", SMALLEST.replace('\n', " # why: because\n")),
        format!("{SMALLEST}  skills:\n    # - baking\n  runtime:\ndependencies: {{}}\n"),
        SMALLEST.replace("  ", "    "),
    ] {
        assert_eq!(load(&manifest), load(SMALLEST), "{manifest}");
    }
}

#[test]
fn anchors_and_merges_load_as_if_written_out() {
    let load = |first, second| {
        let lines = format!(
            "  runtime: {first}\nprofiles: [{{ id: b, name: B, version: 1, prompt: {{ file: {PROMPT} }}, runtime: {second} }}]"
        );
        Folder::adding(&lines).load().unwrap().manifest
    };
    assert_eq!(
        load("&base { provider: pi, transport: stream }", "{ <<: *base, transport: structured }"),
        load("{ provider: pi, transport: stream }", "{ provider: pi, transport: structured }")
    );
}

#[test]
fn a_slip_in_the_yaml_gives_its_line_and_its_fix() {
    for (lines, problem) in [
        (
            "  scope: project\n\tskills: []",
            "9: This is not YAML: while scanning a plain scalar, found a tab. Indent with spaces, not tabs.",
        ),
        ("  name: Again", "8: name is already on line 5. Keep one."),
        ("branding:\n  accent: #6847f5", "9: branding.accent: Put the colour in quotes: # starts a comment."),
        (
            "branding: { accent: #6847f5 }",
            "8: This is not YAML: while parsing a node, did not find expected node content. Put the value in quotes: # starts a comment.",
        ),
        (
            "branding:\n  tagline: Food: fast",
            "9: This is not YAML: mapping values are not allowed in this context. Check the indentation, and put text that has punctuation in quotes.",
        ),
        (
            "branding:\n  tagline: {{ project_title }}",
            "9: A key must be a short name. If this is text, put it in quotes.",
        ),
        ("---\nbranding: {}", "8: A second document starts here. Remove the ---."),
    ] {
        assert_eq!(Folder::adding(lines).problems(), [format!("product.yaml:{problem}")]);
    }
}

#[test]
fn a_file_that_is_not_unicode_is_refused_by_name() {
    for bytes in [b"Cr\xe8me".to_vec(), utf16("Cook.", u16::to_le_bytes)] {
        let problems = |path| Folder::adding("  skills: [baking]").with(path, bytes.clone()).problems();
        assert_eq!(
            [FILE, PROMPT, SKILL].map(problems).concat(),
            [
                "product.yaml: product.yaml is not Unicode text. Save it as UTF-8.",
                "product.yaml:2: prompt.file: prompts/system.md is not Unicode text. Save it as UTF-8.",
                "product.yaml:8: profile.skills[0]: skills/baking/SKILL.md is not Unicode text. Save it as UTF-8.",
            ]
        );
    }
}
