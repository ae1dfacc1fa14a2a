//! Server functions for conversations.

use leptos::{prelude::*, server_fn::codec::Json};

use super::Message;
#[cfg(feature = "ssr")]
use crate::request::as_actor;
use crate::{AppError, SessionId};

#[server(prefix = "/api/ui", endpoint = "send_message", input = Json)]
pub async fn send_message(session: SessionId, message: Message) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.sessions.send(&actor, &session, message).await }).await
}

#[server(prefix = "/api/ui", endpoint = "stop_turn", input = Json)]
pub async fn stop_turn(session: SessionId) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.sessions.stop(&actor, &session).await }).await
}
