//! The subcommands.

pub mod accounts;
pub mod serve;
pub mod video;

use anyhow::{Result, bail};
use tokio::signal::unix::{SignalKind, signal};

async fn asked_to_stop() -> Result<()> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

/// Drops `work` on Ctrl-C, so that it removes its half-written files.
pub async fn interruptible(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::select! {
        result = work => result,
        _ = asked_to_stop() => bail!("Stopped."),
    }
}
