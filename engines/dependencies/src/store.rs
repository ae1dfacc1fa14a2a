//! Keeps installed copies. Each dependency has a shelf: its copies, which never change, and a record of
//! the one that serves. A copy is built aside, and replacing the record is what publishes it.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::{
    error::{Failure, failure},
    tree::{self, blocking},
};

const HOUR: Duration = Duration::from_secs(3600);
const TIME_LIMIT: Duration = Duration::from_secs(10 * 60);
const SIZE_LIMIT_GIB: u64 = 2;
/// A conversation may still be using a copy that has been replaced.
const KEEP_REPLACED: Duration = Duration::from_secs(30 * 24 * 3600);
const RECORD: &str = "current.json";
const UNFINISHED: &str = "unfinished-";
const COPY: &str = "copy-";

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    pub(crate) npmrc: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Installed {
    pub folder: PathBuf,
    /// The commit, the version with its integrity, or the hash of the content.
    pub lock: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    copy: String,
    lock: String,
    checked: SystemTime,
    failed: bool,
}

/// Where a copy is built.
pub(crate) struct Workshop {
    /// Becomes the copy.
    pub output: PathBuf,
    pub scratch: PathBuf,
    /// The lock of the copy that serves now. A build that arrives at the same lock may stop there.
    pub known: Option<String>,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder: std::path::absolute(&folder).unwrap_or(folder), npmrc: None }
    }

    /// Takes npm's settings from this file alone, instead of the host's.
    pub fn with_npmrc(self, file: PathBuf) -> Self {
        Self { npmrc: Some(file), ..self }
    }

    /// The copy of the thing that `identity` describes. `build` fills a workshop and returns the lock.
    pub(crate) async fn provide<F: Future<Output = Result<String, Failure>>>(
        &self,
        identity: serde_json::Value,
        refresh_hours: Option<u32>,
        build: impl FnOnce(Workshop) -> F,
    ) -> Result<Installed, Failure> {
        let shelf = Shelf(self.folder.join(hex::encode(&Sha256::digest(identity.to_string())[..12])));
        if let Some(record) = shelf.record().filter(|record| record.is_fresh(refresh_hours)) {
            return Ok(shelf.installed(record));
        }
        fs::create_dir_all(&shelf.0)?;
        let turn = File::create(shelf.0.join("turn"))?;
        loop {
            match (turn.try_lock(), shelf.record()) {
                (Ok(()), _) => break,
                // Nobody waits for another's refresh.
                (Err(TryLockError::WouldBlock), Some(record)) => return Ok(shelf.installed(record)),
                (Err(TryLockError::WouldBlock), None) => tokio::time::sleep(Duration::from_millis(50)).await,
                (Err(TryLockError::Error(error)), _) => return Err(error.into()),
            }
        }
        let last = match shelf.record() {
            Some(record) if record.is_fresh(refresh_hours) => return Ok(shelf.installed(record)),
            last => last,
        };
        let record = match (shelf.renew(last.as_ref(), build).await, last) {
            (Ok(record), _) => record,
            (Err(failure), None) => return Err(failure),
            (Err(Failure(cause)), Some(last)) => {
                tracing::warn!(
                    lock = last.lock,
                    cause,
                    "a dependency was not refreshed; its last copy serves"
                );
                let record = Record { checked: SystemTime::now(), failed: true, ..last };
                // On a full disk the copy still serves, and the next call tries again.
                let _ = shelf.write(&record);
                record
            }
        };
        Ok(shelf.installed(record))
    }
}

impl Record {
    fn is_fresh(&self, refresh_hours: Option<u32>) -> bool {
        refresh_hours.is_none_or(|hours| {
            let hours = if self.failed { hours.min(1) } else { hours };
            self.checked.elapsed().is_ok_and(|age| age < HOUR * hours)
        })
    }
}

#[derive(Clone)]
struct Shelf(PathBuf);

impl Shelf {
    fn record(&self) -> Option<Record> {
        let record: Record = serde_json::from_slice(&fs::read(self.0.join(RECORD)).ok()?).ok()?;
        self.0.join(&record.copy).is_dir().then_some(record)
    }

    fn installed(&self, record: Record) -> Installed {
        Installed { folder: self.0.join(record.copy), lock: record.lock }
    }

    fn write(&self, record: &Record) -> io::Result<()> {
        let file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(&self.0)?;
        serde_json::to_writer(&file, record)?;
        file.as_file().sync_all()?;
        file.persist(self.0.join(RECORD))?;
        Ok(())
    }

    async fn renew<F: Future<Output = Result<String, Failure>>>(
        &self,
        last: Option<&Record>,
        build: impl FnOnce(Workshop) -> F,
    ) -> Result<Record, Failure> {
        let (shelf, serving) = (self.clone(), last.map(|last| last.copy.clone()));
        blocking(move || Ok(shelf.sweep(serving.as_deref())?)).await?;
        let unfinished = || tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&self.0);
        let (output, scratch) = (unfinished()?, unfinished()?);
        let known = last.map(|last| last.lock.clone());
        let workshop = Workshop { output: output.path().into(), scratch: scratch.path().into(), known };
        let folders = [output.path(), scratch.path()];
        let lock = tokio::select! {
            lock = build(workshop) => lock?,
            failure = watch_size(folders) => return Err(failure),
            () = tokio::time::sleep(TIME_LIMIT) => {
                let minutes = TIME_LIMIT.as_secs() / 60;
                return Err(failure!("It took over {minutes} minutes. Check the network, then try again."));
            }
        };
        check_size(folders).await?;
        let (shelf, last) = (self.clone(), last.map(|last| (last.copy.clone(), last.lock == lock)));
        let copy = blocking(move || {
            drop(scratch);
            if let Some((copy, unchanged)) = last {
                if unchanged {
                    return Ok(copy);
                }
                File::open(shelf.0.join(copy))?.set_modified(SystemTime::now())?;
            }
            let copy = format!("{COPY}{}", Uuid::new_v4().simple());
            fs::rename(output.path(), shelf.0.join(&copy))?;
            // One flush for thousands of files, so that no record outlives its copy in a power cut.
            rustix::fs::syncfs(File::open(&shelf.0)?).map_err(io::Error::from)?;
            Ok(copy)
        });
        let record = Record { copy: copy.await?, lock, checked: SystemTime::now(), failed: false };
        self.write(&record)?;
        Ok(record)
    }

    /// Removes what a crash left, and copies that were replaced long ago.
    fn sweep(&self, serving: Option<&str>) -> io::Result<()> {
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_old = entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEEP_REPLACED);
            if name.starts_with(UNFINISHED) || (name.starts_with(COPY) && is_old && Some(&*name) != serving) {
                // What cannot be removed is in nobody's way.
                let _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
            }
        }
        Ok(())
    }
}

async fn watch_size(folders: [&Path; 2]) -> Failure {
    loop {
        tokio::time::sleep(Duration::from_secs(3)).await;
        if let Err(failure) = check_size(folders).await {
            return failure;
        }
    }
}

async fn check_size(folders: [&Path; 2]) -> Result<(), Failure> {
    let folders = folders.map(Path::to_owned);
    if blocking(move || Ok(tree::size(folders.into()))).await? > SIZE_LIMIT_GIB << 30 {
        return Err(failure!("It needs over {SIZE_LIMIT_GIB} GiB of disk. Choose a smaller source."));
    }
    Ok(())
}
