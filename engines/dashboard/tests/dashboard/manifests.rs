//! What `manifest.yaml` may say.

use agentworks_dashboard::{Manifest, Slot, Surface, UiCapability, check};

use crate::support::*;

fn problems(yaml: &str) -> Vec<String> {
    Ui::of("").with("manifest.yaml", yaml).problems()
}

#[test]
fn a_full_manifest_is_read_and_survives_being_stored() {
    let yaml = format!(
        "{MANIFEST}  - {{ id: status, title: 2026, slot: workspace-panel, entry: ./side/panel.html }}
revision: 3
requested_capabilities: [database.read, workspace-files.read, presentations.read,
  presentation-actions.dispatch, agent.send-message]"
    );
    let manifest = check(&Ui::of("").with("manifest.yaml", yaml).with("side/panel.html", HEAD).0).unwrap();
    let writing = [UiCapability::DispatchActions, UiCapability::SendMessage];
    let surface =
        |id: &str, title: &str, slot, entry| Surface { id: id.into(), title: title.into(), slot, entry };
    let expected = Manifest {
        schema_version: 1,
        id: "studio".into(),
        revision: Some(3),
        entry: "index.html".into(),
        surfaces: vec![
            surface("overview", "Overview", Slot::WorkspaceMain, None),
            surface("status", "2026", Slot::WorkspacePanel, Some("side/panel.html".into())),
        ],
        requested_capabilities: UiCapability::READING.into_iter().chain(writing).collect(),
    };
    assert_eq!(manifest, expected);
    assert_eq!(
        serde_json::from_value::<Manifest>(serde_json::to_value(manifest).unwrap()).unwrap(),
        expected
    );
}

#[test]
fn a_manifest_is_the_same_however_an_editor_saved_it() {
    let windows = format!("---\n{MANIFEST}requested_capabilities:\n").replace('\n', "\r\n");
    for bytes in [format!("\u{feff}{windows}").into_bytes(), utf16(&windows)] {
        assert_eq!(check(&Ui::of("").with("manifest.yaml", bytes).0).unwrap(), check(&Ui::of("").0).unwrap());
    }
}

#[test]
fn every_mistake_is_reported_at_once_with_its_line() {
    let yaml = "\
schema_version: 2
id: My Studio
revision: 1.5
entry: app.js
surfaces:
  - id: a
    titel: A
    slot: workspace-mian
  - id: a
    title: ''
    slot: workspace-main
    entry: ../index.html
  - overview
requested_capabilities:
  - database.raed
";
    assert_eq!(
        problems(yaml),
        [
            "ui/manifest.yaml:1: There is no schema_version 2. Use 1.",
            r#"ui/manifest.yaml:2: The id cannot be "My Studio". Use up to 64 lower-case letters, digits and hyphens."#,
            "ui/manifest.yaml:3: revision is not a whole number. Give one, such as 1.",
            r#"ui/manifest.yaml:4: The entry "app.js" is not HTML. Name a .html file."#,
            "ui/manifest.yaml:6: title is missing. Add it.",
            r#"ui/manifest.yaml:7: There is no key "titel". Did you mean title?"#,
            r#"ui/manifest.yaml:8: There is no slot "workspace-mian". Did you mean workspace-main?"#,
            "ui/manifest.yaml:9: Two surfaces have the id a. Rename one.",
            r#"ui/manifest.yaml:10: The title cannot be "". Use 1 to 40 characters, on one line."#,
            r#"ui/manifest.yaml:12: The entry "../index.html" is not in ui/. Create it, or set entry to a page's path from ui/."#,
            "ui/manifest.yaml:13: This has no keys. Give id, title, slot.",
            r#"ui/manifest.yaml:15: There is no capability "database.raed". Did you mean database.read?"#,
        ]
    );
}

#[test]
fn a_page_alone_is_not_a_dashboard() {
    let mut ui = Ui::of("");
    ui.0.remove("manifest.yaml");
    assert_eq!(
        ui.problems(),
        ["ui/manifest.yaml: This file is missing. Create it, with schema_version, id and surfaces."]
    );
}

#[test]
fn the_default_entry_is_needed_only_if_a_surface_uses_it() {
    let mut ui = Ui::of("").with("main.html", HEAD);
    ui.0.remove("index.html");
    assert_eq!(
        ui.problems(),
        [
            r#"ui/manifest.yaml:1: The entry "index.html" is not in ui/. Create it, or set entry to a page's path from ui/."#
        ]
    );
    assert_eq!(ui.with("manifest.yaml", format!("{MANIFEST}    entry: main.html")).problems(), NONE);
}

#[test]
fn there_are_one_to_eight_surfaces() {
    let with = |count| {
        let surfaces: String =
            (0..count).map(|id| format!("{{id: {id}, title: A, slot: workspace-main}},")).collect();
        problems(&format!("schema_version: 1\nid: a\nsurfaces: [{surfaces}]"))
    };
    assert_eq!(with(0), ["ui/manifest.yaml:3: There are 0 surfaces. List 1 to 8."]);
    assert_eq!(with(8), NONE);
    assert_eq!(with(9), ["ui/manifest.yaml:3: There are 9 surfaces. List 1 to 8."]);
}

#[test]
fn yaml_that_is_ambiguous_or_could_swell_is_refused() {
    for (yaml, problem) in [
        (format!("{MANIFEST}id: b"), ":7: id is already on line 2. Keep one."),
        (format!("{MANIFEST}---\nid: b"), ":7: A second document starts here. Remove the ---."),
        ("a: &a [x, x]\nb: [*a, *a]".into(), ":2: Aliases are not allowed. Write the value out."),
        ("- ".repeat(20_000), ":1: This is nested too deeply. Flatten it."),
        ("#".repeat(64_001), ": This file is over 64 kB. Shorten it."),
    ] {
        assert_eq!(problems(&yaml), [format!("ui/manifest.yaml{problem}")]);
    }
}
