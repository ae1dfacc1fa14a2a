//! Follows the transcript as the CLI writes it.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::claude::transcript;

pub struct Tail {
    config_dir: PathBuf,
    conversation: String,
    /// Where this session's part begins.
    start: u64,
    /// The last line that was read, and where it begins.
    last: (u64, Vec<u8>),
    seen: HashSet<String>,
}

impl Tail {
    pub fn from_end(config_dir: &Path, conversation: &str) -> io::Result<Self> {
        let start = transcript(config_dir, conversation)
            .map_or(Ok(0), |file| file.metadata().map(|file| file.len()))?;
        let (config_dir, conversation) = (config_dir.into(), conversation.into());
        Ok(Self { config_dir, conversation, start, last: (start, Vec::new()), seen: HashSet::new() })
    }

    /// The whole rows that are new.
    pub fn read(&mut self) -> io::Result<Vec<Value>> {
        let Some(path) = transcript(&self.config_dir, &self.conversation) else { return Ok(Vec::new()) };
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(self.last.0))?;
        file.read_to_end(&mut bytes)?;
        let Some(new) = bytes.strip_prefix(&*self.last.1) else {
            // The CLI cuts out an answer that it takes back, which moves all that follows.
            self.last = (self.start, Vec::new());
            return self.read();
        };
        let mut rows = Vec::new();
        for line in new.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            self.last = (self.last.0 + self.last.1.len() as u64, line.into());
            let row: Value = serde_json::from_slice(line).unwrap_or_default();
            if row["uuid"].as_str().is_none_or(|uuid| self.seen.insert(uuid.into())) {
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn each_new_row_is_read_once_though_rows_come_in_halves_or_are_cut_out() {
        let config = tempfile::tempdir().unwrap();
        fs::create_dir_all(config.path().join("projects/p")).unwrap();
        let write = |ids: &str, end: &str| {
            let rows: String = ids.chars().map(|id| format!("{{\"uuid\":\"{id}\"}}\n")).collect();
            fs::write(config.path().join("projects/p/c.jsonl"), rows + end).unwrap();
        };
        write("a", "");
        let mut tail = Tail::from_end(config.path(), "c").unwrap();
        let read = [("ab", "{\"uu"), ("abc", ""), ("abc", ""), ("abde", "")].map(|(ids, end)| {
            write(ids, end);
            tail.read().unwrap().iter().map(|row| row["uuid"].as_str().unwrap()).collect::<String>()
        });
        assert_eq!(read, ["b", "c", "", "de"]);
    }
}
