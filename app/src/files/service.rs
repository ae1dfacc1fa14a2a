//! Changes a project's files for its user, and tells the pages that show them.

use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use agentworks_sandbox::{Folder, ProjectPath};

use super::MAX_FOUND;
use crate::{
    AppError, Result, Store,
    ids::random_id,
    projects::{FileEntry, Project, Writer},
    sessions::{Event, EventLog},
};

const KEPT_IN_TRASH: Duration = Duration::from_secs(86_400);
const MAX_SEARCHED: usize = 200_000;

pub struct Files {
    log: Arc<EventLog>,
    /// Has a folder for each deletion, named for its project and its receipt.
    trash: PathBuf,
}

impl Files {
    pub fn new(store: &Store, log: Arc<EventLog>) -> Self {
        let trash = store.trash_dir();
        let emptied = trash.clone();
        tokio::spawn(async move {
            loop {
                let trash = emptied.clone();
                let _ = tokio::task::spawn_blocking(move || empty(trash)).await;
                tokio::time::sleep(KEPT_IN_TRASH / 24).await;
            }
        });
        Self { log, trash }
    }

    /// Those whose path has every one of `words`, the shallowest first.
    pub async fn find(&self, project: &Project, words: &str) -> Result<Vec<FileEntry>> {
        let words = words.to_lowercase();
        let search = move |folder: &Folder| {
            let mut found = Vec::new();
            for (seen, (path, entry)) in folder.walk(None)?.flatten().enumerate() {
                let lower = path.as_str().to_lowercase();
                if found.len() == MAX_FOUND || (seen == MAX_SEARCHED && !found.is_empty()) {
                    break;
                } else if seen == MAX_SEARCHED {
                    return Err(AppError::invalid(format!(
                        "It is not among the first {MAX_SEARCHED} files, and no more are searched."
                    )));
                } else if !path.is_under("db") && words.split_whitespace().all(|word| lower.contains(word)) {
                    found.push(FileEntry {
                        name: entry.name,
                        path: path.to_string(),
                        is_folder: entry.is_folder,
                        size: entry.size,
                    });
                }
            }
            Ok(found)
        };
        project.in_folder(search).await
    }

    /// It never replaces anything.
    pub async fn rename(&self, project: &Project, from: ProjectPath, to: ProjectPath) -> Result<()> {
        let (from, to) = (project.changeable(Writer::User, &from)?, project.changeable(Writer::User, &to)?);
        if to.as_str().starts_with(&format!("{from}/")) {
            return Err(AppError::invalid("A folder cannot be moved into itself."));
        } else if from != to {
            project.in_folder(move |folder| Ok(folder.move_to(&from, folder, [to])?)).await?;
        }
        self.announce(project).await
    }

    /// Returns the receipt with which it can be restored.
    pub async fn delete(&self, project: &Project, path: ProjectPath) -> Result<String> {
        let (path, receipt) = (project.changeable(Writer::User, &path)?, random_id());
        let bin = self.bin(project, &receipt)?;
        let discard = move |folder: &Folder| {
            fs::create_dir(&bin)?;
            Ok(folder.move_to(&path, &Folder::open(&bin)?, [path.clone()])?)
        };
        project.in_folder(discard).await?;
        self.announce(project).await.map(|()| receipt)
    }

    /// Returns where it is now, which is under another name if its own has been taken since.
    pub async fn restore(&self, project: &Project, path: ProjectPath, receipt: &str) -> Result<String> {
        let (path, bin) = (project.changeable(Writer::User, &path)?, self.bin(project, receipt)?);
        let restore = move |folder: &Folder| {
            let bin = Folder::open(&bin).map_err(|_| AppError::not_found("deleted file"))?;
            Ok(bin.move_to(&path, folder, path.numbered())?.to_string())
        };
        let path = project.in_folder(restore).await?;
        self.announce(project).await.map(|()| path)
    }

    /// A page that opens later reads the files anyway, so with none open the log is spared.
    pub async fn announce(&self, project: &Project) -> Result<()> {
        if self.log.is_followed(&project.info.session_id) {
            self.log.append(&project.info.session_id, vec![Event::FilesChanged]).await?;
        }
        Ok(())
    }

    fn bin(&self, project: &Project, receipt: &str) -> Result<PathBuf> {
        match receipt.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            true => Ok(self.trash.join(format!("{}-{receipt}", project.info.id))),
            false => Err(AppError::not_found("deleted file")),
        }
    }
}

fn empty(trash: PathBuf) {
    for bin in fs::read_dir(trash).into_iter().flatten().flatten() {
        let age =
            bin.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_IN_TRASH) {
            let _ = fs::remove_dir_all(bin.path());
        }
    }
}
