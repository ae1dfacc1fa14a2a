//! Server functions for a user's own MCP servers.

use leptos::{prelude::*, server_fn::codec::Json};

use super::OwnServer;
use crate::AppError;
#[cfg(feature = "ssr")]
use crate::request::as_actor;

#[server(prefix = "/api/ui", endpoint = "list_servers", input = Json)]
pub async fn list_servers() -> Result<Vec<OwnServer>, AppError> {
    as_actor(|platform, actor| async move { platform.connections.list(&actor).await }).await
}

#[server(prefix = "/api/ui", endpoint = "save_server", input = Json)]
pub async fn save_server(server: OwnServer) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.connections.save(&actor, server).await }).await
}

#[server(prefix = "/api/ui", endpoint = "remove_server", input = Json)]
pub async fn remove_server(id: String) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.connections.remove(&actor, &id).await }).await
}
