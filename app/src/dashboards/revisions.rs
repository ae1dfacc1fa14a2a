//! Checks a project's `ui/` folder, keeps each revision of it, and says which one is active.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
    sync::Arc,
};

use agentworks_dashboard::{MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES, Manifest, Slot, UiCapability};
use agentworks_sandbox::{Folder, FolderError};
use sqlx::SqlitePool;

use super::{Dashboard, DashboardSettings, DashboardSurface};
use crate::{
    AppError, Result, Sha256, blocking,
    projects::Project,
    secrets::Keyring,
    sessions::{Event, EventLog},
    store::{ago, now},
    words::file_size,
};

const FOLDER: &str = "ui/";

/// A folder that has passed the check, as it was when it was read.
pub struct Checked {
    pub manifest: Manifest,
    files: BTreeMap<String, Vec<u8>>,
}

pub(super) struct Revision {
    pub number: u32,
    pub manifest: Manifest,
    pub files: BTreeMap<String, Sha256>,
}

pub struct Dashboards {
    db: SqlitePool,
    log: Arc<EventLog>,
}

impl Dashboards {
    pub fn new(db: SqlitePool, log: Arc<EventLog>) -> Self {
        Self { db, log }
    }

    pub(crate) async fn check(&self, project: &Project, keyring: Keyring) -> Result<Checked> {
        let files = project.in_folder(read).await?;
        blocking(move || {
            files.iter().try_for_each(|(path, bytes)| {
                keyring.refuse_in(&String::from_utf8_lossy(bytes), &format!("{FOLDER}{path}"))
            })?;
            let manifest = agentworks_dashboard::check(&files)
                .map_err(|problems| AppError::invalid(problems.join("\n")))?;
            Ok(Checked { manifest, files })
        })
        .await
    }

    /// Returns its number, which is an earlier one's if the files are the same.
    pub(crate) async fn activate(
        &self,
        project: &Project,
        Checked { manifest, files }: Checked,
    ) -> Result<u32> {
        let mut hashes = BTreeMap::new();
        for (path, bytes) in files {
            hashes.insert(path, project.keep_bytes(bytes).await?);
        }
        let (id, hashes) = (&project.info.id, serde_json::to_string(&hashes)?);
        sqlx::query(
            "INSERT INTO ui_revisions SELECT ?1, (SELECT count(*) + 1 FROM ui_revisions WHERE project_id = ?1), ?2, ?3, ?4
             WHERE NOT EXISTS (SELECT 1 FROM ui_revisions WHERE project_id = ?1 AND files = ?3)",
        )
        .bind(id)
        .bind(serde_json::to_string(&manifest)?)
        .bind(&hashes)
        .bind(now())
        .execute(&self.db)
        .await?;
        let query = sqlx::query_scalar("SELECT number FROM ui_revisions WHERE project_id = ? AND files = ?");
        let number = query.bind(id).bind(&hashes).fetch_one(&self.db).await?;
        self.change(project, Some(Some(number)), None).await.map(|()| number)
    }

    /// Makes a revision the active one, or none; and says which capabilities the owner denies.
    pub async fn change(
        &self,
        project: &Project,
        revision: Option<Option<u32>>,
        denied: Option<Vec<String>>,
    ) -> Result<()> {
        project.ensure_active()?;
        let denied = denied
            .map(|names| serde_json::from_value::<BTreeSet<UiCapability>>(names.into()))
            .transpose()
            .map_err(AppError::invalid)?;
        let query = sqlx::query_scalar(
            "UPDATE projects SET ui_revision = iif(?2, ?3, ui_revision), ui_denied = coalesce(?4, ui_denied)
             WHERE id = ?1 AND (?3 IS NULL OR EXISTS (SELECT 1 FROM ui_revisions WHERE project_id = ?1 AND number = ?3))
             RETURNING ui_revision",
        );
        let query = query.bind(&project.info.id).bind(revision.is_some()).bind(revision.flatten());
        let changed = query
            .bind(denied.as_ref().map(serde_json::to_string).transpose()?)
            .fetch_all(&self.db)
            .await?
            .pop();
        let revision = changed.ok_or_else(|| AppError::not_found("revision"))?;
        self.log
            .append(&project.info.session_id, vec![Event::WorkspaceUiUpdated { revision }])
            .await
            .map(drop)
    }

    pub async fn active(&self, project: &Project) -> Result<Option<Dashboard>> {
        let Some(Revision { number, manifest, .. }) = self.revision(project).await? else { return Ok(None) };
        let capabilities = names(&self.granted(project, &manifest.requested_capabilities).await?);
        let surfaces = manifest.surfaces.into_iter().map(|one| DashboardSurface {
            id: one.id,
            title: one.title,
            is_main: one.slot == Slot::WorkspaceMain,
        });
        Ok(Some(Dashboard { revision: number, surfaces: surfaces.collect(), capabilities }))
    }

    pub async fn settings(&self, project: &Project) -> Result<DashboardSettings> {
        let query = sqlx::query_as(
            "SELECT number, created_at FROM ui_revisions WHERE project_id = ? ORDER BY number DESC",
        );
        let revisions: Vec<(u32, String)> = query.bind(&project.info.id).fetch_all(&self.db).await?;
        Ok(DashboardSettings {
            active: self.active(project).await?,
            revisions: revisions.into_iter().map(|(number, time)| (number, ago(&time))).collect(),
            offered: names(&project.profile.runtime().workspace.ui_capabilities),
            denied: names(&self.denied(project).await?),
        })
    }

    /// What is asked for, the profile allows and the owner has not switched off.
    pub(crate) async fn granted(
        &self,
        project: &Project,
        requested: &BTreeSet<UiCapability>,
    ) -> Result<BTreeSet<UiCapability>> {
        Ok(&(requested & &project.profile.runtime().workspace.ui_capabilities)
            - &self.denied(project).await?)
    }

    /// The active one.
    pub(super) async fn revision(&self, project: &Project) -> Result<Option<Revision>> {
        let query = sqlx::query_as(
            "SELECT number, manifest, files FROM ui_revisions JOIN projects ON id = project_id AND number = ui_revision WHERE id = ?",
        );
        let Some((number, manifest, files)): Option<(u32, String, String)> =
            query.bind(&project.info.id).fetch_optional(&self.db).await?
        else {
            return Ok(None);
        };
        Ok(Some(Revision {
            number,
            manifest: serde_json::from_str(&manifest)?,
            files: serde_json::from_str(&files)?,
        }))
    }

    async fn denied(&self, project: &Project) -> Result<BTreeSet<UiCapability>> {
        let query = sqlx::query_scalar("SELECT ui_denied FROM projects WHERE id = ?");
        let denied: String = query.bind(&project.info.id).fetch_one(&self.db).await?;
        Ok(serde_json::from_str(&denied)?)
    }
}

pub(super) fn names(capabilities: &BTreeSet<UiCapability>) -> Vec<String> {
    capabilities.iter().map(ToString::to_string).collect()
}

/// Hidden files, such as an editor's, are left out.
fn read(folder: &Folder) -> Result<BTreeMap<String, Vec<u8>>> {
    let top = FOLDER.trim_end_matches('/').parse()?;
    let entries = folder.walk(Some(&top)).map_err(|error| match error {
        FolderError::NotFound(_) => {
            AppError::invalid("There is no ui/ folder. Write ui/manifest.yaml and ui/index.html first.")
        }
        other => other.into(),
    })?;
    let (mut files, mut total) = (BTreeMap::new(), 0);
    for next in entries {
        let (path, entry) = next?;
        if entry.is_folder || path.names().any(|name| name.starts_with('.')) {
            continue;
        } else if entry.is_link {
            return Err(AppError::invalid(format!("{path} is a link. Put a copy there.")));
        }
        let mut bytes = Vec::new();
        total += folder.open_file(&path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
        files.insert(path.as_str()[FOLDER.len()..].to_owned(), bytes);
        if files.len() > MAX_FILES || total > MAX_TOTAL_BYTES {
            return Err(AppError::invalid(format!(
                "ui/ may have {MAX_FILES} files of {} in all. Leave data and media in the project.",
                file_size(MAX_TOTAL_BYTES)
            )));
        }
    }
    Ok(files)
}
