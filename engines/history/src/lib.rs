//! Checkpoints of an agent's working folder.
//!
//! A checkpoint is the id of a git tree. No repository is involved, so ignore rules, attributes and
//! `.git` folders in the workspace are files like any other.

mod flush;
mod folder;
mod limits;
mod record;
mod restore;
mod seen;
mod store;

use std::{
    ffi::CString,
    io,
    path::{Path, PathBuf},
};

use crate::{folder::Folder, limits::*, store::Store};

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("The project has folders nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("The project has more than {MAX_ENTRIES} files and folders")]
    TooMany,
    #[error("The project's files come to more than {MAX_GIB} GB")]
    TooLarge,
    #[error("The project has sparse files with more than {MAX_HOLES_GIB} GB of empty space")]
    TooSparse,
    #[error("There is no such checkpoint")]
    UnknownCheckpoint,
    #[error("Part of the checkpoint is missing or damaged")]
    Damaged,
    #[error("The project's history could not be read or written: {0}")]
    Io(#[from] io::Error),
}

type Result<T, E = HistoryError> = std::result::Result<T, E>;

/// Every call blocks. Calls on one store take turns, across threads and processes.
#[derive(Clone, Debug)]
pub struct History {
    store: PathBuf,
    workspace: PathBuf,
    left_alone: Vec<CString>,
}

impl History {
    /// Creates the store, which must lie outside the workspace. The top-level names in `left_alone` are
    /// never recorded or touched.
    pub fn open(store: &Path, workspace: &Path, left_alone: &[&str]) -> Result<History> {
        Store::create(store)?;
        let left_alone = left_alone.iter().map(|name| CString::new(*name)).collect::<Result<_, _>>();
        Ok(Self {
            store: store.into(),
            workspace: workspace.into(),
            left_alone: left_alone.map_err(io::Error::from)?,
        })
    }

    /// Records the workspace. Equal workspaces give equal checkpoints.
    pub fn checkpoint(&self) -> Result<String> {
        let store = Store::lock(&self.store)?;
        Ok(record::checkpoint(store, &Folder::root(&self.workspace)?, &self.left_alone)?.to_string())
    }

    /// Makes the workspace what it was. If this is cut short, calling it again completes it.
    pub fn restore(&self, checkpoint: &str) -> Result<()> {
        let store = Store::lock(&self.store)?;
        let id = checkpoint.parse().ok().filter(|id| store.has(id)).ok_or(HistoryError::UnknownCheckpoint)?;
        restore::restore(&store, &id, &Folder::root(&self.workspace)?, &self.left_alone)
    }
}
