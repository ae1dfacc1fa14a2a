//! The tools with which an agent checks a dashboard and puts it in front of the user.

use agentworks_dashboard::Manifest;
use agentworks_manifest::{Power, Runtime};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Step, Tool, ToolOutput};
use crate::{AppError, Result, dashboards::Checked};

/// Checks the dashboard in ui/, and lists all that is wrong with it. A dashboard is static HTML, CSS and JavaScript
/// in a frame with no network, cookies or storage, so it brings all that it needs. ui/manifest.yaml has
/// `schema_version: 1`, `id`, `entry: index.html`, `surfaces: [{id, title, slot, entry?}]` (each is a tab; the slot
/// workspace-panel is beside the chat and workspace-main takes the window) and `requested_capabilities`.
/// Its scripts have `agentworks`, with `surface`, `capabilities`, `onChange(callback)` (never poll) and:
/// for database.read, `await query(sql, [values])`, which gives up to 10,000 rows as objects;
/// for workspace-files.read, `await get(path)` (text, or parsed if .json), `await table(path, {filter, sort, descending, limit, offset, sheet})` (rows of a CSV or XLSX) and `fileUrl(path)`;
/// for presentations.read, `await presentations()`, whose resources have a url, and `resourceUrl(resource)` for one in a row's resources_json;
/// for presentation-actions.dispatch, `await dispatch(presentation, actionId, input)`, with an id from its actions;
/// for agent.send-message, `await sendMessage(text)`. The last two work only after a click, and the user confirms them.
/// The check does not run or parse scripts. Give the page a lang, a title, alt texts and labels, make it fit 390 px, and follow prefers-color-scheme.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ValidateWorkspaceUi {}

impl Tool for ValidateWorkspaceUi {
    const ID: &str = "workspace-ui.validate";
    const NAME: &str = "validate_workspace_ui";
    const ACTIVITY: &str = "Checking the dashboard";
    const POWER: Option<Power> = Some(Power::WorkspaceUi);

    fn addendum(runtime: &Runtime, _: &[&str]) -> String {
        let offered: Vec<String> =
            runtime.workspace.ui_capabilities.iter().map(ToString::to_string).collect();
        format!("This product can grant: [{}].", offered.join(", "))
    }

    async fn run(self, step: &Step) -> Result<ToolOutput> {
        let withheld = withheld(step, &check(step).await?.manifest).await?;
        Ok(ToolOutput::text(format!(
            "It is valid.{withheld} The user sees it only after activate_workspace_ui."
        )))
    }
}

/// Checks ui/ as validate_workspace_ui does, and shows the user a copy of it as a new revision. Later edits
/// are not shown until you activate again. If it is not valid, the user keeps the one that they have.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ActivateWorkspaceUi {
    /// An earlier revision to go back to, in place of ui/.
    revision: Option<u32>,
}

impl Tool for ActivateWorkspaceUi {
    const ID: &str = "workspace-ui.activate";
    const NAME: &str = "activate_workspace_ui";
    const ACTIVITY: &str = "Putting up the dashboard";
    const POWER: Option<Power> = Some(Power::WorkspaceUi);

    async fn run(self, step: &Step) -> Result<ToolOutput> {
        let (dashboards, project) = (&step.turn.services.dashboards, step.project());
        if let Some(number) = self.revision {
            dashboards.change(project, Some(Some(number)), None).await?;
            return Ok(ToolOutput::text(format!(
                "Revision {number} is active again. The files in ui/ are as they were."
            )));
        }
        let checked = check(step)
            .await
            .map_err(|error| AppError { message: format!("Nothing was changed.\n{error}"), ..error })?;
        let withheld = withheld(step, &checked.manifest).await?;
        Ok(ToolOutput::text(format!(
            "Revision {} is active.{withheld}",
            dashboards.activate(project, checked).await?
        )))
    }
}

async fn check(step: &Step) -> Result<Checked> {
    let services = &step.turn.services;
    services.dashboards.check(step.project(), services.secrets.keyring(step.project()).await?).await
}

async fn withheld(step: &Step, manifest: &Manifest) -> Result<String> {
    let granted =
        step.turn.services.dashboards.granted(step.project(), &manifest.requested_capabilities).await?;
    let withheld = manifest.requested_capabilities.difference(&granted);
    Ok(withheld
        .map(|capability| format!(" It does not get {capability}, which the product or the user withholds."))
        .collect())
}
