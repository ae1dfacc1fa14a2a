//! The server's side of a page's remote files: each is fetched once, and its frozen copy serves from then on.
//!
//! A copy is one file, named by the hash of its address: a line of [`Label`], then the content. The driver
//! is sent the same bytes, so its sandbox needs neither the network nor the folder.

use std::{
    fs::{self, DirBuilder},
    io::{self, ErrorKind, Write},
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
    time::{Duration, Instant},
};

use agentworks_sandbox::{Egress, FetchError, Fetched};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::protocol::Label;

const MAX_FILE_MB: u64 = 32;
const MAX_RENDER_MB: u64 = 256;
const MAX_FOLDER_MB: u64 = 1024;
const MAX_ADDRESSES: usize = 500;

#[derive(Clone, Debug)]
pub struct Remote {
    pub egress: Egress,
    /// Holds the frozen copies, and is made when needed. No agent may be able to write to it.
    pub folder: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    #[error(transparent)]
    Fetch(#[from] FetchError),
    #[error("a render may use at most {MAX_ADDRESSES} remote files, of {MAX_RENDER_MB} MB in all")]
    TooMany,
    #[error("the frozen copies of remote files have reached their limit of {MAX_FOLDER_MB} MB")]
    Full,
    #[error("its frozen copy cannot be read or written: {0}")]
    Io(#[from] io::Error),
}

/// Supplies one run of the driver.
pub(crate) struct Supplier<'a> {
    remote: &'a Remote,
    addresses: usize,
    bytes: u64,
    /// How long the page has been kept waiting for the network.
    pub waited: Duration,
}

impl<'a> Supplier<'a> {
    pub fn new(remote: &'a Remote) -> Self {
        Self { remote, addresses: 0, bytes: 0, waited: Duration::ZERO }
    }

    pub async fn supply(&mut self, url: &str) -> Result<Vec<u8>, RemoteError> {
        let file = self.remote.file_of(url);
        if !tokio::fs::try_exists(&file).await? {
            let started = Instant::now();
            let fetched = self.remote.egress.fetch(url, MAX_FILE_MB << 20).await?;
            let (remote, url) = (self.remote.clone(), url.to_owned());
            tokio::task::spawn_blocking(move || remote.freeze(&url, fetched))
                .await
                .map_err(io::Error::from)??;
            self.waited += started.elapsed();
        }
        let copy = tokio::fs::read(file).await?;
        self.addresses += 1;
        self.bytes += copy.len() as u64;
        if self.addresses > MAX_ADDRESSES || self.bytes > MAX_RENDER_MB << 20 {
            return Err(RemoteError::TooMany);
        }
        Ok(copy)
    }
}

impl Remote {
    fn file_of(&self, url: &str) -> PathBuf {
        self.folder.join(hex::encode(Sha256::digest(url)))
    }

    fn freeze(&self, asked: &str, fetched: Fetched) -> Result<(), RemoteError> {
        let Fetched { url, content_type, bytes } = fetched;
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let sizes = fs::read_dir(&self.folder)?.filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len()));
        if sizes.sum::<u64>() + bytes.len() as u64 > MAX_FOLDER_MB << 20 {
            return Err(RemoteError::Full);
        }
        // The browser does not send a fragment, so it would ask for the end of a redirect without one.
        let end = url.split('#').next().unwrap_or(&url);
        self.keep(end, &Label::Content { content_type, length: bytes.len() }, &bytes)?;
        // The page is redirected too, since the addresses in a style or a module count from where it ended.
        if end != asked {
            self.keep(asked, &Label::Moved(end.to_owned()), &[])?;
        }
        Ok(())
    }

    fn keep(&self, url: &str, label: &Label, content: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        writeln!(file, "{}", serde_json::to_string(label)?)?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        // Of two renders at once, the first to arrive decides for both.
        match file.persist_noclobber(self.file_of(url)) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        }
    }
}
