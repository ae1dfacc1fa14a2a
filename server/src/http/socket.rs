//! What every WebSocket has in common: whose page may open it, and how long it stays open.

use std::time::Duration;

use agentworks_app::{AppError, ErrorCode, Platform, request::Visitor};
use axum::{
    extract::{FromRequestParts, OptionalFromRequestParts, WebSocketUpgrade},
    http::{header, request::Parts},
};

const RECHECK_ACCESS: Duration = Duration::from_secs(10);
/// Browsers send only keys and sizes.
const MAX_MESSAGE_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct PublicUrl(pub Option<String>);

/// A request for a WebSocket that no other site's page has made. Browsers would send the login cookie with
/// one that had, and the CSRF layer passes every GET.
pub struct Upgrade(pub WebSocketUpgrade);

impl<S: Send + Sync> OptionalFromRequestParts<S> for Upgrade {
    type Rejection = AppError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Option<Self>, AppError> {
        let Ok(upgrade) = WebSocketUpgrade::from_request_parts(parts, state).await else { return Ok(None) };
        let text = |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let public_url = parts.extensions.get::<PublicUrl>().and_then(|url| url.0.as_deref());
        let is_ours = |origin: &str| {
            public_url == Some(origin)
                || origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(header::HOST))
        };
        if !text(header::ORIGIN).is_none_or(is_ours) {
            return Err(ErrorCode::Forbidden.because("Requests from other sites are refused."));
        }
        Ok(Some(Self(upgrade.max_message_size(MAX_MESSAGE_BYTES).read_buffer_size(4096))))
    }
}

/// Returns soon after the visitor's login or token stops being good.
pub async fn access_ends(platform: Platform, visitor: Visitor) {
    loop {
        tokio::time::sleep(RECHECK_ACCESS).await;
        if visitor.actor(&platform).await.is_err() {
            return;
        }
    }
}
