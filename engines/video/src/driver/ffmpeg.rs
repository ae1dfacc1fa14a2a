//! An ffmpeg process that is fed on its standard input.

use std::{
    fs::File,
    io::{self, Read, Seek},
    process::{Child, ChildStdin, Command, Stdio},
};

use nix::fcntl::{FcntlArg, fcntl};

use super::Failure;
use crate::protocol::Order;

pub struct Fed {
    process: Child,
    log: File,
}

impl Fed {
    /// No argument holds a space: the paths among them are all our own.
    pub fn start(order: &Order, arguments: &str) -> Result<(Self, ChildStdin), Failure> {
        let log = tempfile::tempfile()?;
        let mut process = Command::new(&order.ffmpeg.ffmpeg)
            .args(["-v", "error", "-y"])
            .args(arguments.split_whitespace())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            .spawn()?;
        let input = process.stdin.take().ok_or_else(|| io::Error::other("ffmpeg has no input"))?;
        // Only for speed: a frame is fifty times the default size.
        let _ = fcntl(&input, FcntlArg::F_SETPIPE_SZ(1 << 20));
        Ok((Self { process, log }, input))
    }

    /// Waits for the end. `fed` is how the feeding went; ffmpeg's own complaint explains more.
    pub fn finish(&mut self, fed: io::Result<()>) -> Result<(), Failure> {
        let status = self.process.wait()?;
        let mut log = String::new();
        self.log.rewind().and_then(|()| self.log.read_to_string(&mut log))?;
        // Some versions report a full disk and still exit with success.
        if !status.success() || !log.is_empty() {
            return Err(Failure::Ffmpeg(
                log.lines().next().map_or_else(|| status.to_string(), str::to_owned),
            ));
        }
        Ok(fed?)
    }
}

impl Drop for Fed {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
