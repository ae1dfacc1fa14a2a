//! Gets a batch of writes onto the disk.

use std::{
    io,
    os::fd::{AsFd, OwnedFd},
};

/// Flushing the file system waits for other people's writes too, so it only pays for a large batch.
const FEW: usize = 48;

#[derive(Default)]
pub struct Flush(Vec<OwnedFd>);

impl Flush {
    pub fn add(&mut self, written: impl AsFd) -> io::Result<()> {
        if self.0.len() <= FEW {
            self.0.push(written.as_fd().try_clone_to_owned()?);
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        match self.0.get(FEW) {
            Some(any) => Ok(rustix::fs::syncfs(any)?),
            None => Ok(self.0.iter().try_for_each(rustix::fs::fsync)?),
        }
    }
}
