//! An open folder of the workspace.
//!
//! Every call takes one name in a folder that is already open and follows no link, so nothing that
//! the agent swaps in meanwhile can lead outside.

use std::{
    ffi::{CStr, CString},
    fs::File,
    io,
    os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd},
    path::Path,
};

use rustix::{
    fs::{self, AtFlags, FileType, Mode, OFlags, Stat},
    io::Errno,
};

/// How deep one pass of a removal goes.
const REMOVAL_DEPTH: usize = 32;

pub struct Folder {
    handle: OwnedFd,
    /// To put back, if the folder had to be unlocked.
    mode: std::cell::Cell<Option<Mode>>,
}

impl Folder {
    pub fn root(path: &Path) -> io::Result<Self> {
        Self::from_handle(fs::open(path, OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?)
    }

    /// `None` if it is no longer a folder.
    pub fn folder(&self, name: &CStr) -> io::Result<Option<Self>> {
        unless_gone(self.locate(name, OFlags::DIRECTORY))?.map(Self::from_handle).transpose()
    }

    /// `None` if it is no longer a file.
    pub fn file(&self, name: &CStr) -> io::Result<Option<File>> {
        // Located first, because merely opening a pipe wakes whoever waits at its other end.
        let Some(handle) = unless_gone(self.locate(name, OFlags::empty()))? else { return Ok(None) };
        if kind(&fs::fstat(&handle)?) != FileType::RegularFile {
            return Ok(None);
        }
        let (file, locked) = open_unlocking(&handle, Mode::RUSR)?;
        if let Some(mode) = locked {
            fs::fchmod(&file, mode)?;
        }
        Ok(Some(file.into()))
    }

    /// `None` if it is no longer a link.
    pub fn link(&self, name: &CStr) -> io::Result<Option<CString>> {
        match fs::readlinkat(self, name, []) {
            Err(Errno::INVAL) => Ok(None),
            outcome => unless_gone(outcome),
        }
    }

    pub fn stat(&self, name: &CStr) -> io::Result<Option<Stat>> {
        unless_gone(fs::statat(self, name, AtFlags::SYMLINK_NOFOLLOW))
    }

    pub fn names(&self, except: &[CString], at_most: usize) -> io::Result<Vec<CString>> {
        let Some(listing) = unless_gone(fs::Dir::read_from(self))? else { return Ok(Vec::new()) };
        let names = listing.map(|entry| Ok(entry?.file_name().to_owned()));
        let passed_over = |name: &CString| [c".", c".."].contains(&name.as_c_str()) || except.contains(name);
        names.filter(|name| !name.as_ref().is_ok_and(passed_over)).take(at_most).collect()
    }

    /// Until it is dropped.
    pub fn make_writable(&self) -> io::Result<()> {
        let mode = Mode::from_raw_mode(fs::fstat(self)?.st_mode);
        if !mode.contains(Mode::WUSR) {
            fs::fchmod(self, mode | Mode::WUSR)?;
            self.mode.set(self.mode.get().or(Some(mode)));
        }
        Ok(())
    }

    /// Removes anything, however deep: what lies too far down is moved up here and removed in its turn.
    pub fn remove(&self, name: &CStr) -> io::Result<()> {
        let mut pending = vec![name.to_owned()];
        while let Some(name) = pending.pop() {
            self.remove_within(&name, REMOVAL_DEPTH, self, &mut pending)?;
        }
        Ok(())
    }

    fn remove_within(
        &self,
        name: &CStr,
        depth: usize,
        top: &Self,
        moved: &mut Vec<CString>,
    ) -> io::Result<()> {
        self.make_writable()?;
        let Some(folder) = self.folder(name)? else {
            return unless_gone(fs::unlinkat(self, name, AtFlags::empty())).map(drop);
        };
        if depth == 0 {
            let spare = spare_name()?;
            folder.make_writable()?;
            fs::renameat(self, name, top, &spare)?;
            moved.push(spare);
            return Ok(());
        }
        for name in folder.names(&[], usize::MAX)? {
            folder.remove_within(&name, depth - 1, top, moved)?;
        }
        unless_gone(fs::unlinkat(self, name, AtFlags::REMOVEDIR)).map(drop)
    }

    fn locate(&self, name: &CStr, flags: OFlags) -> rustix::io::Result<OwnedFd> {
        fs::openat(self, name, flags | OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())
    }

    fn from_handle(handle: OwnedFd) -> io::Result<Self> {
        let (handle, mode) = open_unlocking(&handle, Mode::RUSR | Mode::XUSR)?;
        Ok(Self { handle, mode: mode.into() })
    }
}

impl AsFd for Folder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.handle.as_fd()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if let Some(mode) = self.mode.get() {
            let _ = fs::fchmod(&self.handle, mode);
        }
    }
}

pub fn kind(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

pub fn is_executable(stat: &Stat) -> bool {
    Mode::from_raw_mode(stat.st_mode).contains(Mode::XUSR)
}

/// One that a crash leaves behind is in no checkpoint, so repeating the restore removes it.
pub fn spare_name() -> io::Result<CString> {
    Ok(CString::new(format!(".pending-{}", uuid::Uuid::new_v4().simple()))?)
}

/// What the agent has locked is still ours to unlock. To pass over it would lose it at the next restore.
/// Also returns the mode to put back.
fn open_unlocking(handle: &OwnedFd, needed: Mode) -> io::Result<(OwnedFd, Option<Mode>)> {
    let path = format!("/proc/self/fd/{}", handle.as_raw_fd());
    let locked = Some(Mode::from_raw_mode(fs::fstat(handle)?.st_mode)).filter(|mode| !mode.contains(needed));
    if let Some(mode) = locked {
        fs::chmod(&path, mode | needed)?;
    }
    Ok((fs::open(path, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?, locked))
}

fn unless_gone<T>(outcome: rustix::io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Errno::NOENT | Errno::NOTDIR) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
