//! Runs one step of an install in its sandbox.

use std::time::Duration;

use agentworks_sandbox::Sandbox;

use crate::error::{Failure, failure};

const OUTPUT_LIMIT: usize = 4 << 20;
const EXCERPT_CHARS: usize = 1500;

/// Returns what the program printed. If it fails, the message is `doing`, its complaint, then `fix`.
pub async fn run(
    sandbox: &Sandbox,
    program: &str,
    arguments: &[&str],
    (doing, fix): (&str, &str),
) -> Result<String, Failure> {
    // The store limits the install as a whole.
    let finished = sandbox.run(program, arguments, Duration::from_secs(3600), OUTPUT_LIMIT).await?;
    if finished.exit_code == Some(0) {
        return Ok(finished.stdout.to_string());
    }
    let complaint = if finished.stderr.is_empty() { finished.stdout } else { finished.stderr };
    Err(failure!("{doing} failed:\n{}\n{fix}", excerpt(&complaint.to_string())))
}

/// The end, which is where a program says why it stopped.
pub fn excerpt(output: &str) -> &str {
    let output = output.trim();
    output.char_indices().nth_back(EXCERPT_CHARS).map_or(output, |(start, _)| &output[start..])
}
