//! The server's side of the segment cache: where it is, and keeping it within its size.

use std::{
    fs, io,
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
    time::{Duration, SystemTime},
};

const DEFAULT_BYTES: u64 = 2_000_000_000;
/// No render runs this long, so a folder of this age was left by a crash.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Debug)]
pub struct Cache {
    pub root: PathBuf,
    /// A render sees only its own scope's folder, so one project can neither read nor spoil another's.
    pub scope: String,
    /// What is being rendered, where the scope and the page's path do not say. Looking for segments takes time,
    /// so it is done only for a subject that has been rendered before.
    pub subject: String,
    /// For all scopes together.
    pub max_bytes: u64,
}

impl Cache {
    pub fn new(root: PathBuf, scope: impl Into<String>) -> Self {
        Self { root, scope: scope.into(), subject: String::new(), max_bytes: DEFAULT_BYTES }
    }

    pub(crate) fn folder(&self) -> io::Result<PathBuf> {
        let folder = self.root.join(&self.scope);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder).map(|()| folder)
    }

    /// Removes what was used longest ago. A sandbox wrote these files, so none is opened or followed.
    pub(crate) fn trim(&self) {
        let scopes = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut files = Vec::new();
        for entry in scopes.filter_map(|scope| fs::read_dir(scope.path()).ok()).flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            let used = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            if !metadata.is_dir() {
                files.push((std::cmp::Reverse(used), metadata.len().max(4096), entry.path()));
            } else if used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        files.sort();
        let mut kept = 0;
        for (_, bytes, path) in files {
            kept += bytes;
            if kept > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}
