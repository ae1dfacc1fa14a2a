//! The subcommands.

pub mod accounts;
pub mod product;
pub mod serve;
pub mod video;

use std::io::{self, Write};

use anyhow::{Result, bail};
use tokio::signal::unix::{SignalKind, signal};

/// Prints a line. A reader that has seen enough, as `head` may have, is not a failure.
fn print(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
        .or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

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
