//! A conversation's file: one entry to a line, and readable wherever a write was cut short.

use std::{
    collections::VecDeque,
    fs::{self, DirBuilder, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
    os::unix::fs::DirBuilderExt,
    path::Path,
    sync::Arc,
};

use super::{
    blocking,
    entry::{Entry, Outcome},
};

const UNFINISHED: &str = "This call was interrupted. It may have had all, some or none of its effect.";

pub struct History {
    path: Arc<Path>,
    pub entries: Vec<Entry>,
}

impl History {
    /// Makes the file's folder, and says whether the file holds anything.
    pub async fn prepare(path: Arc<Path>) -> io::Result<bool> {
        blocking(move || {
            DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(&path))?;
            Ok(read(&path)?.next().transpose()?.is_some())
        })
        .await?
    }

    pub async fn load(path: Arc<Path>) -> io::Result<Self> {
        blocking(move || Ok(Self { entries: mend(read(&path)?.collect::<io::Result<_>>()?), path })).await?
    }

    pub async fn push(&mut self, entry: Entry) -> io::Result<()> {
        let path = self.path.clone();
        let append = move || {
            let mut file = File::options().create(true).append(true).open(path)?;
            file.write_all(&line(&entry)?).map(|()| entry)
        };
        self.entries.push(blocking(append).await??);
        Ok(())
    }

    /// Replaces the file, after entries have been changed.
    pub async fn save(&self) -> io::Result<()> {
        let (path, entries) = (self.path.clone(), self.entries.clone());
        blocking(move || {
            let draft = path.with_extension("draft");
            let mut file = BufWriter::new(File::create(&draft)?);
            entries.iter().try_for_each(|entry| file.write_all(&line(entry)?))?;
            file.into_inner()?.sync_all()?;
            fs::rename(draft, path)
        })
        .await?
    }
}

/// The line break comes first, so that a torn entry cannot spoil the next.
fn line(entry: &Entry) -> io::Result<Vec<u8>> {
    let mut line = vec![b'\n'];
    serde_json::to_writer(&mut line, entry)?;
    Ok(line)
}

fn read(path: &Path) -> io::Result<impl Iterator<Item = io::Result<Entry>> + use<>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        file => Some(file?),
    };
    let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    Ok(lines.filter_map(|line| line.map(|line| serde_json::from_slice(&line).ok()).transpose()))
}

/// Gives each call exactly one outcome, since services refuse a conversation with more or fewer.
fn mend(entries: Vec<Entry>) -> Vec<Entry> {
    let unfinished = |call: String| Entry::Outcome(Outcome::error(&call, UNFINISHED));
    let (mut mended, mut open) = (Vec::new(), VecDeque::new());
    for entry in entries {
        if let Entry::Outcome(outcome) = &entry {
            if open.pop_front_if(|call| *call == outcome.call).is_none() {
                continue;
            }
        } else {
            mended.extend(open.drain(..).map(unfinished));
            open.extend(entry.calls().map(|call| call.call_id.clone()));
        }
        mended.push(entry);
    }
    mended.extend(open.into_iter().map(unfinished));
    mended
}
