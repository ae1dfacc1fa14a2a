//! How much a workspace may hold and still be recorded.

use rustix::fs::Stat;

use crate::{HistoryError, Result};

/// Each level holds a file descriptor while it is walked.
pub const MAX_DEPTH: usize = 128;
pub const MAX_ENTRIES: usize = 500_000;
pub const MAX_GIB: u64 = 500;
/// A hole costs the agent nothing to make, and would cost us its full size to copy.
pub const MAX_HOLES_GIB: u64 = 4;

#[derive(Default)]
pub struct Tally {
    entries: usize,
    bytes: u64,
    holes: u64,
}

impl Tally {
    pub fn add_folder(&mut self, depth: usize, entries: usize) -> Result<()> {
        self.entries += entries;
        if depth > MAX_DEPTH {
            Err(HistoryError::TooDeep)
        } else if self.entries > MAX_ENTRIES {
            Err(HistoryError::TooMany)
        } else {
            Ok(())
        }
    }

    pub fn add_file(&mut self, stat: &Stat) -> Result<()> {
        let size = stat.st_size as u64;
        self.bytes += size;
        self.holes += size.saturating_sub(stat.st_blocks as u64 * 512);
        if self.holes > MAX_HOLES_GIB << 30 {
            Err(HistoryError::TooSparse)
        } else if self.bytes > MAX_GIB << 30 {
            Err(HistoryError::TooLarge)
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_counted_across_folders() {
        let mut tally = Tally::default();
        tally.add_folder(0, MAX_ENTRIES - 1).unwrap();
        tally.add_folder(1, 1).unwrap();
        assert!(matches!(tally.add_folder(1, 1), Err(HistoryError::TooMany)));
    }
}
