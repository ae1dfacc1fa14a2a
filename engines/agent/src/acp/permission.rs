//! An agent's requests to use a tool.

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, ToolCallUpdate, ToolCallUpdateFields, ToolKind,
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
        let kinds: &[_] = match self.approve.as_ref().filter(|_| !self.is_ours(&request.tool_call)) {
            Some(approve) => {
                match stop.run_until_cancelled(async { approve(permission(call)).await }).await {
                    // Never for always, which is more than the user agreed to.
                    Some(true) => &[PermissionOptionKind::AllowOnce],
                    Some(false) => &[PermissionOptionKind::RejectOnce],
                    None => &[],
                }
            }
            None => &[PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways],
        };
        let option = kinds.iter().find_map(|kind| request.options.iter().find(|option| option.kind == *kind));
        RequestPermissionResponse::new(option.map_or(RequestPermissionOutcome::Cancelled, |option| {
            RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
        }))
    }

    /// The protocol does not say whose a tool is. The kind counts too, as a command can be titled anything.
    fn is_ours(&self, call: &ToolCallUpdate) -> bool {
        let gemini = call.meta.as_ref().and_then(|meta| meta.get("gemini-cli"));
        let is_named = |name: &String| {
            let labels = [format!("mcp__{SERVER_NAME}__{name}"), format!("{SERVER_NAME}: {name}")];
            [&call.fields.name, &call.fields.title].into_iter().flatten().any(|label| labels.contains(label))
                || gemini.is_some_and(|meta| {
                    meta["mcp"]["server_name"] == SERVER_NAME && meta["mcp"]["tool_name"] == *name
                })
        };
        matches!(call.fields.kind, None | Some(ToolKind::Other))
            && self.tools.definitions.iter().any(|tool| is_named(&tool.name))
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
