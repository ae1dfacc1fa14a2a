//! The agent providers that each user has connected.

pub mod api;
#[cfg(feature = "ssr")]
mod service;

use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
pub use service::{Connected, Providers};

pub const CLAUDE_CODE: &str = "claude-code";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProviderStatus {
    pub id: String,
    pub name: String,
    /// What stops the provider from running on this server, and how to put it right.
    pub problem: Option<String>,
    pub connection: Option<Connection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Connection {
    ApiKey {
        /// The key's last characters, to tell it from another.
        ends_with: String,
        base_url: Option<String>,
        /// Why the key could not be tested, if it could not.
        untested: Option<String>,
    },
    CliLogin,
}
