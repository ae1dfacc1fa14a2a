//! Why a dependency cannot be used, and what to do about it.

use std::io;

use agentworks_sandbox::SandboxError;

#[derive(Debug, thiserror::Error)]
pub enum DependencyError {
    #[error("The dependency `{id}` could not be installed. {cause}")]
    Install { id: String, cause: String },
    #[error("The MCP server `{id}` needs the secret {name}. Add it under Secrets, then try again.")]
    MissingSecret { id: String, name: String },
    #[error("The MCP server `{id}` could not be used. {cause}")]
    Mcp { id: String, cause: String },
}

/// A cause and its fix, in sentences. The dependency's name is added on the way out.
#[derive(Debug)]
pub(crate) struct Failure(pub String);

macro_rules! failure {
    ($($text:tt)*) => { $crate::error::Failure(format!($($text)*)) };
}
pub(crate) use failure;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        failure!("A file could not be read or written: {error}. Check the disk's space and permissions.")
    }
}

impl From<SandboxError> for Failure {
    fn from(error: SandboxError) -> Self {
        Self(error.to_string())
    }
}
