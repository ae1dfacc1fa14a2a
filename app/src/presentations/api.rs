//! Server functions for presentations.

use leptos::{prelude::*, server_fn::codec::Json};

use super::Presentation;
#[cfg(feature = "ssr")]
use crate::request::as_actor;
use crate::{AppError, ProjectId};

#[server(prefix = "/api/ui", endpoint = "list_presentations", input = Json)]
pub async fn list_presentations(id: ProjectId) -> Result<Vec<Presentation>, AppError> {
    as_actor(|platform, actor| async move { platform.presentations.list(&actor, &id).await }).await
}
