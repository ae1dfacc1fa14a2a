//! What an agent may do with tools of its own, who reviews that, and how closely it is confined.

use std::{path::PathBuf, sync::Arc};

use agentworks_sandbox::Egress;
use futures::future::BoxFuture;

#[derive(Clone, Default)]
pub struct Policy {
    /// `None` leaves the agent with our tools alone.
    pub own_tools: Option<OwnTools>,
    pub approvals: Approvals,
    pub security: Security,
}

#[derive(Clone)]
pub struct OwnTools {
    pub workspace: PathBuf,
    /// Top-level folders of the workspace that it may never change.
    pub read_only: Vec<String>,
    pub may_write: bool,
    /// What it may reach besides the model's service and our tools.
    pub egress: Egress,
}

/// Who reviews what the agent's own tools are about to do. Our tools never ask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Approvals {
    /// The provider's own reviewer, and then the user for what that passes on.
    #[default]
    ProviderAuto,
    Ask,
    ApproveAll,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Security {
    /// All of the CLI is in the sandbox, and the user's own sign-in works.
    #[default]
    Verified,
    /// The same, with a config folder for one conversation, and keys only.
    Isolated,
    /// Its own tools see the machine's files and network.
    Compatibility,
}

/// What an agent wants to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permission {
    /// In plain words.
    pub title: String,
    /// The command or the path.
    pub detail: String,
}

/// Asks the user. Dropping the future withdraws the question.
pub type Approve = Arc<dyn Fn(Permission) -> BoxFuture<'static, bool> + Send + Sync>;

impl Permission {
    pub(crate) const RUN: &str = "Run a command";
    pub(crate) const CHANGE: &str = "Change a file";
    pub(crate) const READ: &str = "Read files";
    pub(crate) const OTHER: &str = "Use a tool";

    pub(crate) fn new(title: &str, detail: String) -> Self {
        Self { title: title.into(), detail }
    }
}
