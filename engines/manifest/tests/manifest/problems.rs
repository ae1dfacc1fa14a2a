//! How problems are reported: all at once, each with its place and its fix.

use agentworks_manifest::{Problem, Problems, load};

use crate::support::*;

#[test]
fn problems_of_every_kind_are_reported_at_once() {
    let folder = Folder::of(
        "schema_version: 1
prompt: { file: prompts/system.md }
profile:
  id: My Recipes
  name: 2024
  skils: []
  skills:
    - [boiling]
    - frying
    - baking
  scope: projet
  runtime:
    model_id: large
    provider: [pi]
    capabilities: { live_input: required }
    transport: structured
ui: { files_panel: true }
",
    );
    assert_eq!(
        folder.with(PROMPT, "Cook\n{{ project_titel }}").with(SKILL, "Knead.").problems(),
        [
            "product.yaml:1: schema_version: This must be 2.",
            "product.yaml:3: profile.version: This is missing. Add it.",
            "product.yaml:4: profile.id: Use lower-case letters, digits and hyphens.",
            "product.yaml:5: profile.name: This must be text. Put it in quotes.",
            "product.yaml:6: profile.skils: There is no such key. Did you mean skills?",
            "product.yaml:8: profile.skills[0]: This must be text. Put it in quotes.",
            "product.yaml:9: profile.skills[1]: skills/frying/SKILL.md is missing. Create it, or correct its name.",
            "product.yaml:11: profile.scope: It cannot be \"projet\". Did you mean project?",
            "product.yaml:14: profile.runtime.provider: This must be text. Put it in quotes.",
            "product.yaml:16: profile.runtime.transport: structured cannot require live_input, raw_terminal or warm_session. Use auto.",
            "product.yaml:17: ui: There is no such key. List the tabs in workspace.panels.",
            "prompts/system.md:2: A prompt has no value named project_titel. Did you mean project_title?",
            "skills/baking/SKILL.md:1: Start the file with ---, then name and description, then ---.",
        ]
    );
}

#[test]
fn what_the_caller_finds_is_placed_among_the_rest() {
    let folder = Folder::adding("  scope: team");
    let loaded = load(
        |path| folder.read(path),
        |manifest, report| {
            report
                .add("/profile/tool_policy/enabled/0", format!("No {}.", manifest.profile.allowed_tools()[0]))
        },
    );
    let problem = |line, key: &str, message: &str| Problem {
        file: "product.yaml".into(),
        line: Some(line),
        key: key.into(),
        message: message.into(),
    };
    assert_eq!(
        loaded.unwrap_err(),
        Problems(vec![
            problem(7, "profile.tool_policy.enabled[0]", "No read_file."),
            problem(8, "profile.scope", "It cannot be \"team\". Use one of: project, global."),
        ])
    );
}

#[test]
fn one_mistake_gives_one_problem() {
    let server = |keys| {
        format!(
            "dependencies: {{ mcp_servers: [{{ id: a, enabled: false, url: 'https://a.test', {keys} }}] }}"
        )
    };
    for (lines, problem) in [
        ("  skills: baking", "profile.skills: This must be a list, such as [a, b]."),
        ("  runtime: auto", "profile.runtime: This must hold keys, each on an indented line."),
        (
            "  secrets: [{ name: A, required: yes }]",
            "profile.secrets[0].required: This must be true or false.",
        ),
        (
            "  commands: [{ name: A, prompt: 3 }]",
            "profile.commands[0].prompt: This must be text. Put it in quotes.",
        ),
        ("  skils:", "profile.skils: There is no such key. Did you mean skills?"),
        (
            "  runtime: { sandbox: {network:disabled} }",
            "profile.runtime.sandbox.network:disabled: There is no such key. Put a space after the colon.",
        ),
        (
            &server("transport: htp"),
            "dependencies.mcp_servers[0].transport: It cannot be \"htp\". Did you mean http?",
        ),
        (
            &server("transport: http, tool_policy: { allow: }"),
            "dependencies.mcp_servers[0].tool_policy.allow: This is empty. List tools, write [] for none, or remove it for all.",
        ),
    ] {
        assert_eq!(Folder::adding(lines).problems(), [format!("product.yaml:8: {problem}")]);
    }
}

#[test]
fn a_number_that_does_not_fit_is_reported_at_its_key() {
    for number in ["-1", "1.0", "99999999999"] {
        assert_eq!(
            Folder::of(&SMALLEST.replace("version: 1", &format!("version: {number}"))).problems(),
            ["product.yaml:6: profile.version: This must be a whole number, from 0 to 4294967295."]
        );
    }
}

#[test]
fn a_file_that_two_prompts_share_is_reported_once() {
    let folder =
        Folder::adding("profiles: [{ id: b, name: B, version: 1, prompt: { file: prompts/system.md } }]");
    assert_eq!(
        folder.with(PROMPT, "{{ project_titel }} {{ local_datetime }}").problems(),
        [
            "prompts/system.md:1: A prompt has no value named local_datetime. Did you mean local_date_time?",
            "prompts/system.md:1: A prompt has no value named project_titel. Did you mean project_title?",
        ]
    );
}

#[test]
fn a_skill_needs_its_folders_name_a_description_and_a_text() {
    for (right, wrong, problem) in [
        ("baking", "frying", "Its name must be baking, like its folder."),
        (
            "description: Bread.\n",
            "",
            "Its front matter is wrong: missing field `description` at line 2 column 1.",
        ),
        ("Knead.", "", "Add the skill's text after the front matter."),
    ] {
        let folder = Folder::adding("  skills: [baking]").with(SKILL, BAKING.replace(right, wrong));
        assert_eq!(folder.problems(), [format!("{SKILL}:1: {problem}")]);
    }
}

#[test]
fn a_folder_without_a_manifest_says_so() {
    assert_eq!(
        load(|_| None, |_, _| {}).unwrap_err().to_string(),
        "product.yaml: product.yaml is missing. Create it, or correct its name."
    );
}
