//! What a prompt can see.

use agentworks_manifest::PromptValues;

use crate::support::*;

/// The smallest product, with more keys in its `prompt`.
fn prompt(keys: &str, source: &str) -> Folder {
    Folder::of(&SMALLEST.replace(".md }", &format!(".md, {keys} }}"))).with(PROMPT, source)
}

fn render(folder: &Folder) -> String {
    let values = PromptValues {
        project_title: "<Soup>",
        local_date_time: "noon",
        workspace_description: "{{ 7 * 7 }}",
    };
    folder.load().unwrap().profiles[0].instructions.render(&values).unwrap()
}

#[test]
fn a_prompt_sees_the_servers_values_and_its_variables_as_plain_text() {
    let source = "{{ project_title }}, {{ local_date_time }}, {{ workspace_description }}, {{ tone }}";
    assert_eq!(
        render(&prompt("variables: { tone: '{% warm' }", source)),
        "<Soup>, noon, {{ 7 * 7 }}, {% warm"
    );
}

#[test]
fn a_skill_is_not_a_template() {
    let folder = Folder::adding("  skills: [baking]").with(SKILL, BAKING.replace("Knead.", "{{ api_key }}"));
    assert_eq!(render(&folder), "Cook.\n\n<skill name=\"baking\">\nBread.\n\n{{ api_key }}\n</skill>");
}

#[test]
fn any_other_value_is_refused_even_in_a_branch_not_taken() {
    let source = "{% if project_title == 'Soup' %}\n{{ api_key }}{% endif %}";
    let problem = "2: A prompt has no value named api_key. Use one of: project_title, local_date_time, workspace_description.";
    assert_eq!(prompt("", source).problems(), [format!("{PROMPT}:{problem}")]);
    assert_eq!(
        prompt("includes: [a.md]", "{% include 'a.md' %}").with("a.md", source).problems(),
        [format!("a.md:{problem}")]
    );
}

#[test]
fn an_include_sees_what_the_prompt_has_set() {
    let folder = prompt("includes: [a.md]", "{% for dish in ['a', 'b'] %}{% include 'a.md' %}{% endfor %}");
    assert_eq!(render(&folder.with("a.md", "{{ dish }};\n")), "a;b;");
}

#[test]
fn an_include_in_a_comment_needs_no_file() {
    assert_eq!(render(&prompt("", "{# {% include 'a.md' %} #}Cook.")), "Cook.");
}

#[test]
fn a_mistake_that_only_a_value_reaches_is_found_at_load() {
    assert_eq!(
        prompt("", "{% if project_title %}{{ project_title | uper }}{% endif %}").problems(),
        ["prompts/system.md:1: The template is wrong: filter uper is unknown."]
    );
}

#[test]
fn a_variable_cannot_take_the_name_of_a_servers_value() {
    assert_eq!(
        prompt("variables: { project_title: Stew }", "Cook.").problems(),
        ["product.yaml:2: prompt.variables.project_title: The server gives this value. Choose another name."]
    );
}
