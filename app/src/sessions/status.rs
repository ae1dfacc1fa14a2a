//! What is told of a conversation besides its events.

use serde::{Deserialize, Serialize};

use crate::ProjectId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionStatus {
    pub status: Status,
    /// Those of the next turn.
    pub capabilities: Capabilities,
    /// The id of the choice that the next turn will run on.
    pub provider: String,
    pub providers: Vec<ProviderChoice>,
    /// `builder` or `run`, in a product that has both.
    pub mode: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Idle,
    Running,
    /// A turn is running, and waits for the user's answer.
    Waiting,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capabilities {
    pub transport: Transport,
    pub supports_live_input: bool,
    pub supports_raw_terminal: bool,
    pub supports_interrupt: bool,
    pub supports_dictation: bool,
    pub uses_persistent_process: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Stream,
    Structured,
    Tmux,
}

/// One of the profile's provider options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProviderChoice {
    pub id: String,
    pub label: String,
    pub connected: bool,
}

/// A message or an answer that a search found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub project_id: ProjectId,
    pub product: String,
    pub title: String,
    pub seq: i64,
    pub excerpt: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(sqlx::FromRow))]
pub struct ProjectUsage {
    pub project_id: ProjectId,
    pub product: String,
    pub title: String,
    pub turns: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Of the turns whose cost is known.
    pub cost_usd: f64,
    pub turns_without_cost: i64,
}
