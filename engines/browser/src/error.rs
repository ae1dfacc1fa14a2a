//! What can go wrong, worded for the model that has to act on it.

use agentworks_sandbox::{MissingProgram, SandboxError};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LoadError {
    #[error("{url} was not loaded: {reason}")]
    Proxy { url: String, reason: String },
    #[error(
        "{0} is not allowed or cannot be reached. Check the address; for a private host, ask an admin to allow it."
    )]
    Tunnel(String),
    #[error("{url} could not be loaded ({reason}). Check the address, or try again later.")]
    Network { url: String, reason: String },
    #[error("{0} is a download, and the browser saves no files. Fetch it with another tool.")]
    Download(String),
}

#[derive(Debug, thiserror::Error)]
pub enum BrowserError {
    #[error(transparent)]
    Missing(#[from] MissingProgram),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error(transparent)]
    Load(#[from] LoadError),
    /// This browser is of no further use; launch another.
    #[error("The browser stopped ({0}). Open the page again.")]
    Ended(String),
    #[error("The browser opens only full addresses that start with http:// or https://.")]
    NotWeb,
    #[error("No page is open. Open an address first.")]
    NoPage,
    #[error("The site took too long to answer. Try again later, or use another address.")]
    Slow,
    #[error("The page stopped responding. Open it again, or open another address.")]
    Hung,
    #[error("The page crashed. Open it again, or open another address.")]
    Crashed,
    #[error("{0}")]
    Target(String),
    #[error("The page's text ends at offset {0}. Read from an earlier offset.")]
    PastTheEnd(usize),
    #[error("The browser could not do that ({0}). Read the page and try again.")]
    Protocol(String),
}

impl From<serde_json::Error> for BrowserError {
    fn from(error: serde_json::Error) -> Self {
        Self::Protocol(error.to_string())
    }
}
