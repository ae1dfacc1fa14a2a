//! Server functions for presentations.

use leptos::{prelude::*, server_fn::codec::Json};

use super::{ActionRequest, Presentation};
#[cfg(feature = "ssr")]
use crate::request::as_actor;
use crate::{AppError, ProjectId};

#[server(prefix = "/api/ui", endpoint = "list_presentations", input = Json)]
pub async fn list_presentations(id: ProjectId) -> Result<Vec<Presentation>, AppError> {
    as_actor(|platform, actor| async move { platform.presentations.list_for_page(&actor, &id).await }).await
}

#[server(prefix = "/api/ui", endpoint = "take_action", input = Json)]
pub async fn take_action(request: ActionRequest) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.actions.dispatch(&actor, request).await.map(drop) })
        .await
}
