//! MCP servers that users add for themselves. A conversation has them where its product's policy says so.

pub mod api;
#[cfg(feature = "ssr")]
mod service;

use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
pub use service::Connections;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnServer {
    pub id: String,
    /// `http` or `sse`.
    pub transport: String,
    pub url: String,
    /// The name of the secret to send as its bearer token.
    pub token_secret: Option<String>,
}
