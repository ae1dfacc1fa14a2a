//! Walks the workspace into the store.

use std::{
    ffi::{CStr, CString},
    io::{self, Read, Seek},
    time::Duration,
};

use gix_hash::ObjectId;
use gix_object::tree::{Entry, EntryKind};
use rustix::fs::{FileType, Stat};

use crate::{
    Result,
    folder::{Folder, is_executable, kind},
    limits::{MAX_ENTRIES, Tally},
    seen::{Seen, time_to_settle},
    store::{HASH, Store, copy},
};

/// A file up to this size is held in memory, and is cheap to read a second time.
const SMALL: u64 = 1 << 20;
const WORTH_WAITING: Duration = Duration::from_millis(50);

pub fn checkpoint(store: Store, root: &Folder, left_alone: &[CString]) -> Result<ObjectId> {
    let before = Seen::load(&store.root);
    let mut walk =
        Walk { store, before, now: Seen::default(), tally: Tally::default(), pass: Pass::Unchanged };
    let mut id = walk.folder(root, left_alone, 0)?;
    if walk.pass == Pass::Changed {
        (walk.pass, walk.tally) = (Pass::Reading, Tally::default());
        id = walk.folder(root, left_alone, 0)?;
    }
    walk.store.commit()?;
    if walk.now != walk.before {
        walk.now.save(&walk.store.root)?;
    }
    Ok(id)
}

/// The first pass reads no file, so a workspace past the limits is refused before any is copied.
#[derive(PartialEq)]
enum Pass {
    /// The first, while it knows every file that it has met.
    Unchanged,
    /// The rest of the first, which only counts.
    Changed,
    Reading,
}

struct Walk {
    store: Store,
    before: Seen,
    now: Seen,
    tally: Tally,
    pass: Pass,
}

impl Walk {
    fn folder(&mut self, folder: &Folder, left_alone: &[CString], depth: usize) -> Result<ObjectId> {
        let names = folder.names(left_alone, MAX_ENTRIES + 1)?;
        self.tally.add_folder(depth, names.len())?;
        let mut entries = Vec::with_capacity(names.len());
        for name in names {
            if let Some((kind, oid)) = self.entry(folder, &name, depth)? {
                entries.push(Entry { mode: kind.into(), filename: name.into_bytes().into(), oid });
            }
        }
        if self.pass == Pass::Changed {
            return Ok(HASH.null());
        }
        // A name that is replaced while the folder is listed can be listed twice.
        entries.sort_by(|a, b| a.filename.cmp(&b.filename));
        entries.dedup_by(|a, b| a.filename == b.filename);
        Ok(self.store.put_tree(entries)?)
    }

    fn entry(&mut self, folder: &Folder, name: &CStr, depth: usize) -> Result<Option<(EntryKind, ObjectId)>> {
        let Some(stat) = folder.stat(name)? else { return Ok(None) };
        Ok(match kind(&stat) {
            FileType::Directory => match folder.folder(name)? {
                Some(inner) => Some((EntryKind::Tree, self.folder(&inner, &[], depth + 1)?)),
                None => None,
            },
            FileType::Symlink => match folder.link(name)? {
                Some(target) => Some((EntryKind::Link, self.store.put(target.as_bytes())?)),
                None => None,
            },
            FileType::RegularFile => {
                let kind = if is_executable(&stat) { EntryKind::BlobExecutable } else { EntryKind::Blob };
                self.file(folder, name, &stat)?.map(|id| (kind, id))
            }
            _ => None,
        })
    }

    fn file(&mut self, folder: &Folder, name: &CStr, stat: &Stat) -> Result<Option<ObjectId>> {
        if let Some(id) = self.before.get(stat).or_else(|| self.now.get(stat)) {
            self.tally.add_file(stat)?;
            self.now.insert(stat, id);
            return Ok(Some(id));
        }
        if self.pass != Pass::Reading {
            self.tally.add_file(stat)?;
            self.pass = Pass::Changed;
            return Ok(None);
        }
        let Some(mut file) = folder.file(name)? else { return Ok(None) };
        let stat = rustix::fs::fstat(&file).map_err(io::Error::from)?;
        self.tally.add_file(&stat)?;
        // No more than this is read, or a file that keeps growing would never end.
        let size = stat.st_size as u64;
        if size > SMALL && time_to_settle(&stat) < WORTH_WAITING {
            std::thread::sleep(time_to_settle(&stat));
        }
        let settled = time_to_settle(&stat).is_zero();
        let id = if size <= SMALL {
            let mut content = Vec::with_capacity(size as usize);
            file.take(size).read_to_end(&mut content)?;
            self.store.put(&content)?
        } else if self.before.has_size_of(&stat)
            // Probably footage that was moved or touched, which is worth a look before it is copied.
            && let id = copy((&file).take(size), io::sink())?
            && self.store.has(&id)
        {
            id
        } else {
            file.rewind()?;
            self.store.put_stream(file.take(size))?
        };
        if settled {
            self.now.insert(&stat, id);
        }
        Ok(Some(id))
    }
}
