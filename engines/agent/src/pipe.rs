//! A CLI that reads and writes one JSON value on each line.

use std::io;

use agentworks_sandbox::read_bounded;
use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout},
    sync::mpsc,
};

use crate::{Failure, FailureKind};

/// Dropping it ends the process and all that it started.
#[derive(Debug)]
pub struct Pipe {
    child: Child,
    input: mpsc::UnboundedSender<Value>,
    output: Lines<BufReader<ChildStdout>>,
}

impl Pipe {
    pub fn new(name: &'static str, mut child: Child) -> io::Result<Self> {
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.ok_or_else(|| io::Error::other("the agent has no pipes"))?;
        log_complaints(name, &mut child);
        let (input, lines) = mpsc::unbounded_channel();
        tokio::spawn(write_lines(stdin, lines));
        Ok(Self { child, input, output: BufReader::new(stdout).lines() })
    }

    /// If the process has gone, `read` reports it.
    pub fn write(&self, line: Value) {
        let _ = self.input.send(line);
    }

    /// Safe to cancel. Lines that are not JSON are passed over.
    pub async fn read(&mut self) -> Result<Value, Failure> {
        while let Ok(Some(line)) = self.output.next_line().await {
            if let Ok(line) = serde_json::from_str(&line) {
                return Ok(line);
            }
        }
        Err(crash(&mut self.child).await)
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

/// Puts what the process wrote to its standard error in the server's log, once it has ended.
pub fn log_complaints(name: &'static str, child: &mut Child) {
    let stderr = read_bounded(child.stderr.take(), 4096);
    tokio::spawn(async move {
        let stderr = stderr.await;
        if !stderr.is_empty() {
            tracing::warn!(%stderr, "{name} reported a problem");
        }
    });
}

/// Ends a process that has stopped talking, and says how it ended.
pub async fn crash(child: &mut Child) -> Failure {
    let _ = child.start_kill();
    let detail = child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
    Failure { kind: FailureKind::Crashed, detail }
}

async fn write_lines(mut stdin: ChildStdin, mut lines: mpsc::UnboundedReceiver<Value>) {
    while let Some(line) = lines.recv().await {
        if stdin.write_all(format!("{line}\n").as_bytes()).await.is_err() {
            break;
        }
    }
}
