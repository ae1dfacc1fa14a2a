//! What we must remember of a conversation to take it up again with the agent.

use std::{io, path::Path};

use serde::{Deserialize, Serialize};
use tokio::fs;

#[derive(Deserialize, Serialize)]
pub struct Memory {
    /// The agent's own id for the conversation.
    pub session: String,
    /// Our prompt as the agent last had it.
    pub prompt: String,
    /// Delivered messages whose turns were stopped or failed, since the last one that ended well. Gemini CLI
    /// forgets these, and the user's next words are likely to refer to them.
    pub unfinished: Vec<String>,
}

impl Memory {
    pub async fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).await.ok()?).ok()
    }

    /// A torn file reads as none, and then the agent is told of the conversation afresh.
    pub async fn write(&self, file: &Path) -> io::Result<()> {
        fs::write(file, serde_json::to_vec(self)?).await
    }
}
