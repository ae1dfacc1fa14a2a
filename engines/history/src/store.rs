//! Content under its SHA-256, uncompressed, because most of the bytes are footage.
//!
//! New content waits in `incoming` until it is on the disk, so whatever is in `objects` is whole.

use std::{
    collections::HashSet,
    fs::{self, DirBuilder, File},
    io::{self, BufReader, Read, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use gix_hash::{Kind, ObjectId};
use gix_object::{Tree, TreeRef, WriteTo, tree::Entry};

use crate::{HistoryError, Result, flush::Flush};

pub const HASH: Kind = Kind::Sha256;
const CHUNK: usize = 256 << 10;

pub struct Store {
    pub root: PathBuf,
    incoming: HashSet<ObjectId>,
    flush: Flush,
    _lock: File,
}

impl Store {
    pub fn create(root: &Path) -> io::Result<()> {
        let objects = std::path::absolute(root)?.join("objects");
        let missing = objects.ancestors().take_while(|folder| !folder.exists()).count();
        DirBuilder::new().recursive(true).mode(0o700).create(&objects)?;
        objects.ancestors().skip(1).take(missing).try_for_each(|folder| File::open(folder)?.sync_all())
    }

    pub fn lock(root: &Path) -> io::Result<Self> {
        let lock = File::open(root)?;
        lock.lock()?;
        let store =
            Self { root: root.into(), incoming: HashSet::new(), flush: Flush::default(), _lock: lock };
        store.settle()?;
        Ok(store)
    }

    pub fn has(&self, id: &ObjectId) -> bool {
        self.incoming.contains(id) || self.path("objects", id).exists()
    }

    pub fn size(&self, id: &ObjectId) -> Result<u64> {
        Ok(fs::metadata(self.path("objects", id)).map_err(missing_is_damage)?.len())
    }

    pub fn put(&mut self, content: &[u8]) -> io::Result<ObjectId> {
        let id = copy(content, io::sink())?;
        if self.has(&id) { Ok(id) } else { self.put_stream(content) }
    }

    pub fn put_stream(&mut self, content: impl Read) -> io::Result<ObjectId> {
        fs::create_dir_all(self.root.join("incoming"))?;
        let partial = self.root.join("incoming/partial");
        let file = File::create(&partial)?;
        let id = copy(content, &file)?;
        if !self.has(&id) {
            fs::rename(partial, self.path("incoming", &id))?;
            self.flush.add(file)?;
            self.incoming.insert(id);
        }
        Ok(id)
    }

    pub fn put_tree(&mut self, mut entries: Vec<Entry>) -> io::Result<ObjectId> {
        entries.sort();
        let mut content = Vec::new();
        Tree { entries }.write_to(&mut content)?;
        self.put(&content)
    }

    /// Makes all that was put survive a crash.
    pub fn commit(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.flush).finish()?;
        for id in std::mem::take(&mut self.incoming) {
            fs::rename(self.path("incoming", &id), self.path("objects", &id))?;
        }
        self.settle()
    }

    /// Fails, after writing, if the content is not what was stored.
    pub fn get(&self, id: &ObjectId, into: impl Write) -> Result<()> {
        let file = File::open(self.path("objects", id)).map_err(missing_is_damage)?;
        if copy(file, into)? == *id { Ok(()) } else { Err(HistoryError::Damaged) }
    }

    pub fn get_tree(&self, id: &ObjectId) -> Result<Vec<Entry>> {
        let mut content = Vec::new();
        self.get(id, &mut content)?;
        Ok(TreeRef::from_bytes(&content, HASH).map_err(|_| HistoryError::Damaged)?.into_owned().entries)
    }

    /// `incoming` goes last, so that it also marks a commit which was cut short before its names were flushed.
    fn settle(&self) -> io::Result<()> {
        let incoming = self.root.join("incoming");
        if incoming.exists() {
            File::open(self.root.join("objects"))?.sync_all()?;
            fs::remove_dir_all(incoming)?;
        }
        Ok(())
    }

    fn path(&self, folder: &str, id: &ObjectId) -> PathBuf {
        self.root.join(format!("{folder}/{id}"))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // A checkpoint that filled the disk must give the space back.
        let _ = self.settle();
    }
}

/// Returns the id of what it copied.
pub fn copy(from: impl Read, to: impl Write) -> io::Result<ObjectId> {
    let mut hashing = gix_hash::io::Write::new(to, HASH);
    io::copy(&mut BufReader::with_capacity(CHUNK, from), &mut hashing)?;
    hashing.hash.try_finalize().map_err(io::Error::other)
}

fn missing_is_damage(error: io::Error) -> HistoryError {
    if error.kind() == io::ErrorKind::NotFound { HistoryError::Damaged } else { error.into() }
}
