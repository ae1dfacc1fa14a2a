//! Changes the workspace where it differs from a checkpoint.

use std::{
    collections::BTreeMap,
    ffi::{CStr, CString},
    fs::File,
    io::{self, Read},
};

use gix_hash::ObjectId;
use gix_object::tree::EntryKind;
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Stat};

use crate::{
    HistoryError, Result,
    flush::Flush,
    folder::{Folder, is_executable, kind, spare_name},
    limits::MAX_DEPTH,
    seen::Seen,
    store::{Store, copy},
};

type Listing = BTreeMap<CString, Wanted>;

enum Wanted {
    Folder(Listing),
    Link(CString),
    File(Content),
}

struct Content {
    id: ObjectId,
    size: u64,
    executable: bool,
}

pub fn restore(store: &Store, tree: &ObjectId, root: &Folder, left_alone: &[CString]) -> Result<()> {
    // Loaded whole first, so that a checkpoint with a part missing changes nothing.
    let mut wanted = load(store, tree, 0)?;
    wanted.retain(|name, _| !left_alone.contains(name));
    let mut restore = Restore { store, seen: Seen::load(&store.root), flush: Flush::default() };
    restore.folder(root, &wanted, left_alone)?;
    Ok(restore.flush.finish()?)
}

fn load(store: &Store, tree: &ObjectId, depth: usize) -> Result<Listing> {
    let mut listing = Listing::new();
    for entry in store.get_tree(tree)? {
        // Files share the store with trees, and the agent can write a file that reads as a tree.
        let name: Vec<u8> = entry.filename.into();
        if depth > MAX_DEPTH || name.contains(&b'/') || matches!(&name[..], b"" | b"." | b"..") {
            return Err(HistoryError::Damaged);
        }
        let id = entry.oid;
        let wanted = match entry.mode.kind() {
            EntryKind::Tree => Wanted::Folder(load(store, &id, depth + 1)?),
            EntryKind::Link => {
                let mut target = Vec::new();
                store.get(&id, &mut target)?;
                Wanted::Link(CString::new(target).map_err(|_| HistoryError::Damaged)?)
            }
            _ => Wanted::File(Content { id, size: store.size(&id)?, executable: entry.mode.is_executable() }),
        };
        listing.insert(CString::new(name).map_err(|_| HistoryError::Damaged)?, wanted);
    }
    Ok(listing)
}

struct Restore<'a> {
    store: &'a Store,
    seen: Seen,
    flush: Flush,
}

impl Restore<'_> {
    fn folder(&mut self, folder: &Folder, listing: &Listing, left_alone: &[CString]) -> Result<()> {
        let mut changed = false;
        for name in folder.names(left_alone, usize::MAX)? {
            let is_recorded =
                |stat| matches!(kind(&stat), FileType::RegularFile | FileType::Directory | FileType::Symlink);
            if !listing.contains_key(&name) && folder.stat(&name)?.is_some_and(is_recorded) {
                folder.remove(&name)?;
                changed = true;
            }
        }
        for (name, wanted) in listing {
            let found = folder.stat(name)?;
            if !found.map_or(Ok(false), |stat| self.matches(folder, name, &stat, wanted))? {
                self.replace(folder, name, wanted)?;
                changed = true;
            }
            if let Wanted::Folder(listing) = wanted {
                let inner = folder.folder(name)?.ok_or(io::Error::from(io::ErrorKind::NotFound))?;
                self.folder(&inner, listing, &[])?;
            }
        }
        if changed {
            self.flush.add(folder)?;
        }
        Ok(())
    }

    fn matches(&self, folder: &Folder, name: &CStr, stat: &Stat, wanted: &Wanted) -> io::Result<bool> {
        Ok(match (wanted, kind(stat)) {
            (Wanted::Folder(_), FileType::Directory) => true,
            (Wanted::Link(target), FileType::Symlink) => folder.link(name)?.as_ref() == Some(target),
            (Wanted::File(content), FileType::RegularFile)
                if content.size == stat.st_size as u64 && content.executable == is_executable(stat) =>
            {
                let id = match self.seen.get(stat) {
                    None => folder
                        .file(name)?
                        .map(|file| copy(file.take(content.size), io::sink()))
                        .transpose()?,
                    known => known,
                };
                id == Some(content.id)
            }
            _ => false,
        })
    }

    fn replace(&mut self, folder: &Folder, name: &CStr, wanted: &Wanted) -> Result<()> {
        folder.make_writable()?;
        let spare = spare_name()?;
        let outcome = self.create(folder, &spare, wanted).and_then(|()| {
            // A rename replaces in one step, but not where only one of the two is a folder.
            if matches!(wanted, Wanted::Folder(_)) || folder.folder(name)?.is_some() {
                folder.remove(name)?;
            }
            Ok(fs::renameat(folder, &spare, folder, name).map_err(io::Error::from)?)
        });
        if outcome.is_err() {
            let _ = fs::unlinkat(folder, &spare, AtFlags::empty());
        }
        outcome
    }

    fn create(&mut self, folder: &Folder, name: &CStr, wanted: &Wanted) -> Result<()> {
        match wanted {
            Wanted::Folder(_) => fs::mkdirat(folder, name, Mode::from(0o755)).map_err(io::Error::from)?,
            Wanted::Link(target) => fs::symlinkat(target, folder, name).map_err(io::Error::from)?,
            Wanted::File(content) => {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let mode = Mode::from(if content.executable { 0o755 } else { 0o644 });
                let file = File::from(fs::openat(folder, name, flags, mode).map_err(io::Error::from)?);
                self.store.get(&content.id, &file)?;
                self.flush.add(file)?;
            }
        }
        Ok(())
    }
}
