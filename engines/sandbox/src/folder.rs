//! File access that stays inside one folder, whatever links an agent has left in it.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, ErrorKind, Write},
    os::fd::OwnedFd,
    path::Path,
    time::SystemTime,
};

use cap_fs_ext::{DirExt, OpenOptionsSyncExt};
use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions},
};

use crate::ProjectPath;

const PENDING_PREFIX: &str = ".pending-";

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{0} does not exist")]
    NotFound(String),
    #[error("{0} already exists")]
    Exists(String),
    #[error("{0} leads outside the project or may not be opened")]
    Outside(String),
    #[error("{0} is not a regular file")]
    NotAFile(String),
    #[error("{0} lies behind a link or a file; use real folders")]
    NotAFolder(String),
    #[error("{path}: {source}")]
    Io { path: String, source: io::Error },
}

impl FolderError {
    fn new(path: impl ToString, source: io::Error) -> Self {
        let path = path.to_string();
        match source.kind() {
            ErrorKind::NotFound => Self::NotFound(path),
            ErrorKind::AlreadyExists => Self::Exists(path),
            ErrorKind::PermissionDenied => Self::Outside(path),
            ErrorKind::IsADirectory => Self::NotAFile(path),
            ErrorKind::NotADirectory => Self::NotAFolder(path),
            _ if source.raw_os_error() == Some(rustix::io::Errno::LOOP.raw_os_error()) => {
                Self::NotAFolder(path)
            }
            _ => Self::Io { path, source },
        }
    }
}

type Result<T> = std::result::Result<T, FolderError>;

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    pub is_link: bool,
    pub size: u64,
    pub modified: SystemTime,
}

/// Reads follow links that stay inside the folder. Writes follow none, so that a rule about a path
/// ("nothing under `uploads/`") cannot be side-stepped through a link to it.
#[derive(Debug)]
pub struct Folder {
    root: Dir,
    staging: Option<Dir>,
}

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        Dir::open_ambient_dir(root, ambient_authority())
            .map(|root| Self { root, staging: None })
            .map_err(|error| FolderError::new(root.display(), error))
    }

    /// Has new files grow in `folder`, on the same disk, so that not even a crash leaves half of one here.
    pub fn staging_in(self, folder: &Path) -> Result<Self> {
        Ok(Self { staging: Some(Self::open(folder)?.root), ..self })
    }

    pub fn open_file(&self, path: &ProjectPath) -> Result<File> {
        // Without `nonblock`, opening a named pipe would wait for a writer for ever.
        let opened = self.root.open_with(path, OpenOptions::new().read(true).nonblock(true));
        let file = opened.map_err(|error| FolderError::new(path, error))?.into_std();
        match file.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(file),
            Ok(_) => Err(FolderError::NotAFile(path.to_string())),
            Err(error) => Err(FolderError::new(path, error)),
        }
    }

    pub fn exists(&self, path: &ProjectPath) -> bool {
        self.root.symlink_metadata(path).is_ok()
    }

    /// The files and folders directly in `path`, or in the top folder: folders first, then by name.
    pub fn list(&self, path: Option<&ProjectPath>) -> Result<Vec<Entry>> {
        let path = path.map_or(".", ProjectPath::as_str);
        let listing = self.root.read_dir(path).map_err(|error| FolderError::new(path, error))?;
        let mut entries: Vec<Entry> = listing
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let (name, is_link) =
                    (entry.file_name().into_string().ok()?, entry.file_type().ok()?.is_symlink());
                let metadata = self.root.metadata(Path::new(path).join(&name)).ok()?;
                let shown = (metadata.is_dir() || metadata.is_file()) && !name.starts_with(PENDING_PREFIX);
                let modified = metadata.modified().ok()?.into_std();
                shown.then(|| Entry {
                    name,
                    is_folder: metadata.is_dir(),
                    is_link,
                    size: metadata.len(),
                    modified,
                })
            })
            .collect();
        entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
        Ok(entries)
    }

    /// All that is in and under `path`, the shallowest first. A link to a folder is left out, for it may go round.
    pub fn walk(
        &self,
        path: Option<&ProjectPath>,
    ) -> Result<impl Iterator<Item = Result<(ProjectPath, Entry)>>> {
        let within = |parent: Option<&ProjectPath>| -> Result<Vec<(ProjectPath, Entry)>> {
            let entries = self.list(parent)?.into_iter().filter(|entry| !(entry.is_link && entry.is_folder));
            let placed = |entry: Entry| {
                Some((
                    parent.map_or_else(|| entry.name.parse(), |parent| parent.join(&entry.name)).ok()?,
                    entry,
                ))
            };
            Ok(entries.filter_map(placed).collect())
        };
        let mut queue = VecDeque::from(within(path)?);
        Ok(std::iter::from_fn(move || {
            let (path, entry) = queue.pop_front()?;
            match entry.is_folder.then(|| within(Some(&path))) {
                Some(Ok(inner)) => queue.extend(inner),
                None | Some(Err(FolderError::NotFound(_))) => {}
                Some(Err(error)) => return Some(Err(error)),
            }
            Some(Ok((path, entry)))
        }))
    }

    /// Starts a file that appears at `path`, whole, when it is committed. Missing folders are made then.
    pub fn create(&self, path: &ProjectPath) -> Result<PendingFile> {
        let start = || {
            // So that a path which can never work is refused before its bytes are sent.
            if let Some(error) =
                self.parent_of(path, false).err().filter(|error| error.kind() != ErrorKind::NotFound)
            {
                return Err(error);
            }
            let (root, staging) =
                (self.root.try_clone()?, self.staging.as_ref().unwrap_or(&self.root).try_clone()?);
            let temporary = format!("{PENDING_PREFIX}{}", uuid::Uuid::new_v4().simple());
            let file =
                staging.open_with(&temporary, OpenOptions::new().write(true).create_new(true))?.into_std();
            Ok(PendingFile {
                folder: Self { root, staging: None },
                staging,
                temporary,
                path: path.clone(),
                file,
            })
        };
        start().map_err(|error| FolderError::new(path, error))
    }

    pub fn write(&self, path: &ProjectPath, mut content: impl io::Read) -> Result<()> {
        let mut pending = self.create(path)?;
        io::copy(&mut content, &mut pending.file).map_err(|error| FolderError::new(path, error))?;
        pending.replace()
    }

    /// Opens a folder that is no link and lies behind none, and makes it if it is missing.
    pub fn real_folder(&self, path: &ProjectPath) -> Result<OwnedFd> {
        self.descend(path.names(), true).map(OwnedFd::from).map_err(|error| FolderError::new(path, error))
    }

    /// Moves a file or a folder to the first of `names` that is free. They are all in one folder of `target`, which
    /// is made if it is missing.
    pub fn move_to(
        &self,
        path: &ProjectPath,
        target: &Self,
        names: impl IntoIterator<Item = ProjectPath>,
    ) -> Result<ProjectPath> {
        let parent = self
            .parent_of(path, false)
            .and_then(|parent| parent.symlink_metadata(path.file_name()).map(|_| parent));
        let (parent, mut names) =
            (parent.map_err(|error| FolderError::new(path, error))?, names.into_iter().peekable());
        let first = names.peek().unwrap_or(path);
        let folder = target.parent_of(first, true).map_err(|error| FolderError::new(first, error))?;
        place(&parent, path.file_name(), &folder, names)
    }

    /// Removes a file, or a folder with all that is in it.
    pub fn remove(&self, path: &ProjectPath) -> Result<()> {
        let remove = || {
            let (parent, name) = (self.parent_of(path, false)?, path.file_name());
            if parent.symlink_metadata(name)?.is_dir() {
                parent.remove_dir_all(name)
            } else {
                parent.remove_file(name)
            }
        };
        remove().map_err(|error| FolderError::new(path, error))
    }

    fn parent_of(&self, path: &ProjectPath, create: bool) -> io::Result<Dir> {
        let mut names = path.names();
        names.next_back();
        self.descend(names, create)
    }

    fn descend<'a>(&self, mut names: impl Iterator<Item = &'a str>, create: bool) -> io::Result<Dir> {
        names.try_fold(self.root.try_clone()?, |folder, name| {
            if create
                && let Err(error) = folder.create_dir(name)
                && error.kind() != ErrorKind::AlreadyExists
            {
                return Err(error);
            }
            folder.open_dir_nofollow(name)
        })
    }
}

fn place(from: &Dir, name: &str, to: &Dir, paths: impl Iterator<Item = ProjectPath>) -> Result<ProjectPath> {
    let mut taken = String::new();
    for path in paths {
        match rustix::fs::renameat_with(from, name, to, path.file_name(), rustix::fs::RenameFlags::NOREPLACE)
        {
            Ok(()) => return Ok(path),
            Err(rustix::io::Errno::EXIST) => taken = path.to_string(),
            Err(error) => return Err(FolderError::new(path, error.into())),
        }
    }
    Err(FolderError::Exists(taken))
}

/// A file being written. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct PendingFile {
    folder: Folder,
    staging: Dir,
    temporary: String,
    path: ProjectPath,
    file: File,
}

impl PendingFile {
    /// Puts the file in place, over any file of that name.
    pub fn replace(self) -> Result<()> {
        let moved = self.staging.rename(&self.temporary, &self.destination()?, self.path.file_name());
        moved.map_err(|error| FolderError::new(&self.path, error))
    }

    /// Puts the file in place without replacing any: `logo.png` becomes `logo (2).png` if it is taken.
    pub fn keep_both(self) -> Result<ProjectPath> {
        place(&self.staging, &self.temporary, &self.destination()?, self.path.numbered())
    }

    fn destination(&self) -> Result<Dir> {
        self.file
            .sync_data()
            .and_then(|()| self.folder.parent_of(&self.path, true))
            .map_err(|error| FolderError::new(&self.path, error))
    }

    /// A second handle on the file, for writing it from asynchronous code.
    pub fn handle(&self) -> io::Result<File> {
        self.file.try_clone()
    }
}

impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        // After a commit the name is gone and this fails, which is what we want.
        let _ = self.staging.remove_file(&self.temporary);
    }
}
