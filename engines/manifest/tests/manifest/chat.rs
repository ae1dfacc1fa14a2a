//! The two chat modes, and the powers of a turn.

use agentworks_manifest::{ChatMode::*, Origin::*, Power::*, PromptValues};

use crate::support::*;

#[test]
fn each_mode_has_its_own_prompt_and_skills_around_shared_includes() {
    let folder = Folder::adding(
        "chat:
  builder: { prompt: { file: builder.md, includes: [shared.md] }, skills: [baking] }
  run: { prompt: { file: run.md, includes: [shared.md] } }",
    )
    .with("shared.md", "{% macro task(verb) %}{{ verb }} {{ project_title }}.{% endmacro %}Be brief.\n")
    .with("builder.md", "{% from 'shared.md' import task %}{{ task('Build') }}")
    .with("run.md", "Run. {% include 'shared.md' %}");
    let chat = folder.load().unwrap().chat.unwrap();
    let values = PromptValues { project_title: "Soup", ..Default::default() };
    assert_eq!(
        [Builder, Run].map(|mode| chat.of(mode).render(&values).unwrap()),
        ["Build Soup.\n\n<skill name=\"baking\">\nBread.\n\nKnead.\n</skill>", "Run. Be brief."]
    );
}

#[test]
fn a_turn_has_only_the_powers_that_its_mode_origin_and_access_all_list() {
    let folder = Folder::adding(
        "chat_policy:
  modes:
    builder: [mcp_management, plan_authoring, report_authoring]
    run: [report_authoring, workspace_ui]
  origins:
    interactive: &all [mcp_management, plan_authoring, report_authoring, workspace_ui]
    scheduled: *all
    pulse: [plan_authoring]
  read_only: [workspace_ui, secret_management]",
    );
    let policy = folder.load().unwrap().manifest.chat_policy.unwrap();
    for (mode, origin, is_read_only, expected) in [
        (Builder, Interactive, false, &[McpManagement, PlanAuthoring, ReportAuthoring][..]),
        (Run, Interactive, false, &[ReportAuthoring, WorkspaceUi]),
        (Builder, Pulse, false, &[PlanAuthoring]),
        (Run, Pulse, false, &[]),
        (Builder, Interactive, true, &[]),
        (Run, Interactive, true, &[WorkspaceUi]),
        // A scheduled turn is a run, whatever mode it claims.
        (Builder, Scheduled, false, &[ReportAuthoring, WorkspaceUi]),
        (Builder, Bot, false, &[]),
    ] {
        let mut powers = vec![McpManagement, SecretManagement, PlanAuthoring, ReportAuthoring, WorkspaceUi];
        powers.retain(|power| policy.grants(*power, mode, origin, is_read_only));
        assert_eq!(powers, expected, "{mode:?}, {origin:?}, read-only: {is_read_only}");
    }
}
