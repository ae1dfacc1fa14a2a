//! An agent's requests to use a tool.

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, ToolCallUpdateFields, ToolKind,
};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{Approve, Permission, Tools, tools::SERVER_NAME};

#[derive(Clone)]
pub struct Questions {
    /// `None` if the agent has no tools but ours.
    pub approve: Option<Approve>,
    pub tools: Tools,
    /// Stops the latest turn.
    pub stop: watch::Receiver<CancellationToken>,
}

impl Questions {
    pub async fn answer(self, request: RequestPermissionRequest) -> RequestPermissionResponse {
        let (call, stop) = (&request.tool_call.fields, self.stop.borrow().clone());
        let is_allowed = match self.approve.as_ref().filter(|_| !self.is_ours(call)) {
            Some(approve) => stop.run_until_cancelled(async { approve(permission(call)).await }).await,
            None => Some(true),
        };
        let kinds: &[_] = match is_allowed {
            Some(true) => &[PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways],
            Some(false) => &[PermissionOptionKind::RejectOnce],
            None => &[],
        };
        let option = kinds.iter().find_map(|kind| request.options.iter().find(|option| option.kind == *kind));
        RequestPermissionResponse::new(option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        }))
    }

    /// The protocol does not say whose a tool is. The kind counts too, as a command can be titled anything.
    fn is_ours(&self, call: &ToolCallUpdateFields) -> bool {
        let Some(label) = call.name.as_ref().or(call.title.as_ref()) else { return false };
        matches!(call.kind, None | Some(ToolKind::Other))
            && self.tools.definitions.iter().map(|tool| &tool.name).any(|name| {
                [
                    format!("{name} ({SERVER_NAME} MCP Server)"),
                    format!("mcp_{SERVER_NAME}_{name}"),
                    format!("mcp__{SERVER_NAME}__{name}"),
                    format!("{SERVER_NAME}: {name}"),
                ]
                .contains(label)
            })
    }
}

fn permission(call: &ToolCallUpdateFields) -> Permission {
    let title = match call.kind {
        Some(ToolKind::Execute) => Permission::RUN,
        Some(ToolKind::Edit | ToolKind::Delete | ToolKind::Move) => Permission::CHANGE,
        Some(ToolKind::Read | ToolKind::Search) => Permission::READ,
        _ => Permission::OTHER,
    };
    let command = call.raw_input.as_ref().and_then(|input| input["command"].as_str()).map(String::from);
    let paths = call.locations.iter().flatten().map(|location| location.path.to_string_lossy());
    let paths = Some(paths.collect::<Vec<_>>().join("\n"))
        .filter(|paths| !paths.is_empty() && title != Permission::RUN);
    Permission::new(title, command.or(paths).or_else(|| call.title.clone()).unwrap_or_default())
}
