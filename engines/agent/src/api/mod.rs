//! An agent inside the server, which calls a model's API itself and so needs no CLI.

mod entry;
mod history;
mod model;
mod problem;
mod raw;
mod request;
mod session;
mod shorten;
mod turn;

use std::io;

use crate::{FailureKind, Provider, Service};

pub static PROVIDER: Provider = Provider {
    id: "api",
    name: NAME,
    services: &[Service::Anthropic, Service::OpenAi, Service::Compatible],
    steers: true,
    keeps_own_tools: false,
    confines_own_tools: false,
    cli: None,
    start: |launch| Box::pin(session::start(launch)),
    start_in_terminal: None,
};

const NAME: &str = "Direct API";

/// What a service means by an error with this status and these words.
pub(crate) fn kind_of_answer(status: u16, body: &str) -> FailureKind {
    problem::Problem::of_answer(status, body, None).failure.kind
}

/// For files, and for encoding a whole conversation: either would hold up other conversations' text.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::other)
}
