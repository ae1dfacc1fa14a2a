//! Copies and measures folders that others wrote.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

use crate::error::{Failure, failure};

const MAX_MIB: u64 = 256;
const MAX_ENTRIES: usize = 20_000;

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(io::Error::from)?
}

/// What a folder holds, in order, apart from what git and npm keep there.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.ends_with(".git") && !path.ends_with("node_modules"));
    paths.sort();
    Ok(paths)
}

/// The bytes under `folders`, which may be changing.
pub fn size(mut folders: Vec<PathBuf>) -> u64 {
    let mut bytes = 0;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            bytes = metadata.len().saturating_add(bytes);
            if metadata.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    bytes
}

/// Makes copies without links: one within the source becomes what it points to, and others are left out.
pub struct Copier {
    pub root: PathBuf,
    hash: Sha256,
    bytes: u64,
    entries: usize,
    /// The folders being copied. A link to one of them would never end.
    open: Vec<PathBuf>,
}

impl Copier {
    pub fn new(root: &Path) -> Result<Self, Failure> {
        let missing = || failure!("There is no folder {}. Correct the path.", root.display());
        let root = fs::canonicalize(root).ok().filter(|root| root.is_dir()).ok_or_else(missing)?;
        Ok(Self { root, hash: Sha256::new(), bytes: 0, entries: 0, open: Vec::new() })
    }

    /// Where `path` leads, if that is in the source.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let real = fs::canonicalize(path).ok()?;
        // Git notes the URL there, with any password.
        let is_content = real.strip_prefix(&self.root).ok()?.iter().all(|part| part != ".git");
        is_content.then_some(real)
    }

    pub fn copy(&mut self, from: &Path, to: &Path) -> Result<(), Failure> {
        let Some(from) = self.resolve(from).filter(|from| !self.open.contains(from)) else { return Ok(()) };
        let metadata = from.metadata()?;
        self.entries += 1;
        self.bytes += metadata.len();
        if self.entries > MAX_ENTRIES || self.bytes > MAX_MIB << 20 {
            return Err(failure!("It has over {MAX_ENTRIES} files or {MAX_MIB} MiB. Install less of it."));
        }
        if metadata.is_file() {
            let content = fs::read(&from)?;
            let mode: u32 = if metadata.permissions().mode() & 0o100 == 0 { 0o644 } else { 0o755 };
            self.hash.update(mode.to_le_bytes());
            self.hash.update(Sha256::digest(&content));
            fs::write(to, content)?;
            fs::set_permissions(to, Permissions::from_mode(mode))?;
        } else if metadata.is_dir() {
            fs::create_dir(to)?;
            self.open.push(from.clone());
            for entry in entries(&from)? {
                let name = entry.file_name().unwrap_or_default();
                self.hash.update([name.as_bytes(), b"\0"].concat());
                self.copy(&entry, &to.join(name))?;
            }
            self.hash.update(b"/");
            self.open.pop();
        }
        Ok(())
    }

    /// The hash of all that was copied.
    pub fn lock(self) -> String {
        format!("sha256-{}", hex::encode(self.hash.finalize()))
    }
}
