//! Loading a product's folder.
#![cfg(test)]

use agentworks_manifest::{Problems, Product, PromptValues, load};
use proptest::{prelude::*, test_runner::RngSeed};

const SMALLEST: &str = "schema_version: 2
prompt: { file: prompts/system.md }
profile:
  id: recipes
  name: Recipes
  version: 1
";

fn product(manifest: &str, prompt: &str, skill: &str) -> Result<Product, Problems> {
    load(|path| match path {
        "product.yaml" => Some(manifest.into()),
        "prompts/system.md" => Some(prompt.into()),
        "skills/baking/SKILL.md" => Some(skill.into()),
        _ => None,
    })
}

#[test]
fn the_smallest_product_has_no_tools_and_a_files_panel() {
    let manifest = product(SMALLEST, "Cook.", "").unwrap().manifest;
    assert!(manifest.profile.allowed_tools().is_empty());
    assert_eq!(manifest.workspace.panels, ["files"]);
}

#[test]
fn an_unknown_key_is_refused_with_its_line() {
    let problem = product(&format!("{SMALLEST}  skils: []\n"), "Cook.", "").unwrap_err().to_string();
    assert!(problem.contains("unknown field `skils`") && problem.contains("line 7"), "{problem}");
}

#[test]
fn all_problems_are_reported_at_once() {
    let manifest = format!("{}  skills: [frying]\n", SMALLEST.replace("version: 1", "version: 0"));
    let Problems(problems) = product(&manifest, "{{ api_key }}", "").unwrap_err();
    assert_eq!(
        problems[..2],
        ["product.yaml: profile.version starts at 1", "skills/frying/SKILL.md: the file is missing"]
    );
    assert!(problems[2].starts_with("prompts/system.md: undefined value"), "{problems:?}");
}

#[test]
fn a_runtime_that_contradicts_itself_is_refused() {
    let option = |id, default| format!("{{id: {id}, provider: pi, default: {default}}}");
    for (runtime, words) in [
        ("transport: structured, capabilities: {live_input: required}".into(), "structured cannot require"),
        ("transport: stream, capabilities: {raw_terminal: required}".into(), "stream has no raw_terminal"),
        (
            format!("provider_options: [{}, {}]", option("a", true), option("b", true)),
            "more than one default",
        ),
        (format!("provider_options: [{}, {}]", option("a", true), option("a", false)), "has an id twice"),
        (format!("provider: codex, provider_options: [{}]", option("a", true)), "is not among"),
    ] {
        let Problems(problems) =
            product(&format!("{SMALLEST}  runtime: {{{runtime}}}\n"), "Cook.", "").unwrap_err();
        assert!(problems.len() == 1 && problems[0].contains(words), "{problems:?}");
    }
}

#[test]
fn a_command_takes_its_prompt_from_a_file_or_the_manifest() {
    let load = |commands| product(&format!("{SMALLEST}  commands: {commands}\n"), "Cook.\r\n", "");
    let commands = load("[{name: A, file: prompts/system.md}, {name: B, prompt: Bake.}]")
        .unwrap()
        .manifest
        .profile
        .commands;
    assert_eq!(commands.iter().map(|command| &command.prompt).collect::<Vec<_>>(), ["Cook.", "Bake."]);
    assert!(load("[{name: A}]").unwrap_err().to_string().contains("either a prompt or a file"));
}

#[test]
fn files_saved_on_windows_give_the_same_prompt() {
    let manifest = format!("{SMALLEST}  skills: [baking]\n");
    let skill = "---\nname: baking\ndescription: Bread.\n---\n\nKnead {{ this }}.\n";
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for loaded in [product(&manifest, "Cook.", skill), product(&windows(&manifest), "Cook.", &windows(skill))]
    {
        assert_eq!(
            loaded.unwrap().prompt.render(&PromptValues::default()).unwrap(),
            "Cook.\n\n<skill name=\"baking\">\nBread.\n\nKnead {{ this }}.\n</skill>"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_title_is_never_read_as_a_template(title in r"(\{\{|\}\}|\{%|%\}|7\*7|<|&| |a){0,10}") {
        let prompt = product(SMALLEST, "[{{ project_title }}]", "").unwrap().prompt;
        let values = PromptValues { project_title: &title, ..Default::default() };
        prop_assert_eq!(prompt.render(&values).unwrap(), format!("[{title}]"));
    }

    #[test]
    fn a_damaged_manifest_loads_or_names_a_file(at in 0..SMALLEST.len(), junk in r"[\[\]{}:&*!|>'\n a-]{1,4}") {
        let damaged = format!("{}{junk}{}", &SMALLEST[..at], &SMALLEST[at..]);
        if let Err(Problems(problems)) = product(&damaged, "Cook.", "") {
            prop_assert!(problems.iter().all(|p| p.starts_with("product.yaml: ") || p.ends_with("is missing")));
        }
    }
}
