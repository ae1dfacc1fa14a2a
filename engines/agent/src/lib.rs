//! Drives coding agents, and turns what they print into one event type.

pub mod claude;

use std::path::PathBuf;

use agentworks_sandbox::SandboxError;
use secrecy::SecretString;

#[derive(Debug, PartialEq)]
pub enum Event {
    /// The message with this id has entered the model's conversation.
    Delivered(String),
    /// More of the passage that the model is writing.
    Text(String),
    /// A whole passage. It replaces the pieces that came before it.
    Passage(String),
    /// The agent has nothing more to do for the messages delivered so far.
    Finished(Result<(), Failure>),
}

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// A status or an error class. It never holds the provider's own text, so it is safe to show.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    Authentication,
    Billing,
    RateLimit,
    Unavailable,
    ToolsUnreachable,
    Crashed,
    Other,
}

#[derive(Debug)]
pub enum Credential {
    ApiKey {
        key: SecretString,
        base_url: Option<String>,
    },
    /// The CLI's own sign-in, which lives in its config folder and which we never read.
    CliLogin,
}

#[derive(Debug)]
pub struct Launch {
    /// The user's private folder for this CLI.
    pub config_dir: PathBuf,
    /// A UUID. Launching again with the same one continues the conversation.
    pub conversation: String,
    pub credential: Credential,
    pub model: Option<String>,
    pub system_prompt: String,
    pub tools_url: String,
    pub tools_token: SecretString,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error(
        "Claude Code is not installed on the server. Install it with: npm install -g @anthropic-ai/claude-code"
    )]
    NotInstalled,
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("The agent could not be prepared: {0}")]
    Io(#[from] std::io::Error),
}
