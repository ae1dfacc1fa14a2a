//! Tools: what an agent can do, and the one gate that every call passes.

mod aside;
mod database;
mod files;
mod gate;
mod shell;
mod turn;

pub use agentworks_agent::Image;
pub use gate::{ToolGate, ToolRegistry};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
pub use turn::{Step, Turn};

use crate::{Result, presentations::NewPresentation};

/// A tool is its arguments. Their schema, and the description that the model reads, come from the
/// struct and its doc comments.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    /// How a manifest binds it.
    const ID: &str;
    /// How the model calls it, and how an allowlist names it.
    const NAME: &str;
    /// What the user reads while it runs.
    const ACTIVITY: &str;

    /// An error's message goes to the model, so it should say how to put the call right.
    fn run(self, step: &Step) -> impl Future<Output = Result<ToolOutput>> + Send;
}

#[derive(Default)]
pub struct ToolOutput {
    pub message: String,
    pub images: Vec<Image>,
    /// The tool ran, and what it found is a failure: a non-zero exit, a failing verdict.
    pub failed: bool,
    pub presentation: Option<NewPresentation>,
}

impl ToolOutput {
    pub fn text(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}
