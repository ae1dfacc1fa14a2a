//! Creates, finds and lists projects. This is the one place that decides who may open one.

use std::{fs, path::PathBuf, sync::Arc};

use agentworks_sql::Table;

use super::{MAX_TITLE_CHARS, ProjectInfo, files::FOLDERS};
use crate::{
    AppError, ErrorCode, ProjectId, Result, SessionId, Sha256, Store, UserId,
    accounts::Actor,
    blocking,
    ids::random_id,
    paths,
    presentations::create_table,
    profiles::{Profile, ProfileRegistry},
    store::{ago, now},
    words,
};

/// A project that an actor has been allowed to open. Holding one is the proof of access.
#[derive(Clone)]
pub struct Project {
    pub info: ProjectInfo,
    pub profile: Arc<Profile>,
    pub(crate) actor: Actor,
    pub(super) store: Store,
}

impl Project {
    /// The folder that the agent works in.
    pub fn workspace(&self) -> PathBuf {
        self.store.project_dir(&self.info.id).join("workspace")
    }

    /// The checkpoints of the workspace, out of the agent's reach.
    pub(crate) fn history_dir(&self) -> PathBuf {
        self.store.project_dir(&self.info.id).join("history")
    }

    pub fn scratch_dir(&self) -> PathBuf {
        self.store.scratch_dir()
    }

    pub fn cache_dir(&self) -> PathBuf {
        Store::cache_dir(self.store.root())
    }

    /// Who opened it.
    pub fn user(&self) -> &UserId {
        self.actor.id()
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.workspace().join("db/db.sqlite")
    }

    pub async fn query(&self, sql: String) -> Result<Table> {
        let file = self.database();
        blocking(move || Ok(agentworks_sql::query(&file, &sql)?)).await
    }

    pub(crate) async fn mutate(&self, sql: String) -> Result<u64> {
        let file = self.database();
        blocking(move || Ok(agentworks_sql::mutate(&file, &sql)?)).await
    }

    pub(crate) fn ensure_active(&self) -> Result<()> {
        if self.info.archived {
            return Err(ErrorCode::Conflict.because("This project is archived. Restore it to carry on."));
        }
        Ok(())
    }

    /// Moves the project to the front of the grid, with a new picture if one is given.
    pub(crate) async fn touch(&self, thumbnail: Option<&Sha256>) -> Result<()> {
        sqlx::query("UPDATE projects SET updated_at = ?, thumbnail_sha256 = coalesce(?, thumbnail_sha256) WHERE id = ?")
            .bind(now())
            .bind(thumbnail)
            .bind(&self.info.id)
            .execute(&self.store.db)
            .await?;
        Ok(())
    }
}

#[derive(sqlx::FromRow)]
struct Row {
    id: ProjectId,
    product: String,
    title: String,
    thumbnail_sha256: Option<Sha256>,
    archived: bool,
    updated_at: String,
}

impl From<Row> for ProjectInfo {
    fn from(Row { id, product, title, thumbnail_sha256, archived, updated_at }: Row) -> Self {
        Self {
            session_id: SessionId::of_project(&product, &id),
            thumbnail_url: thumbnail_sha256.map(|hash| paths::snapshot(&id, &hash, "poster.jpg")),
            updated: ago(&updated_at),
            id,
            product,
            title,
            archived,
            updated_at,
        }
    }
}

pub struct Projects {
    store: Store,
    profiles: Arc<ProfileRegistry>,
}

impl Projects {
    pub fn new(store: Store, profiles: Arc<ProfileRegistry>) -> Self {
        Self { store, profiles }
    }

    pub async fn create(&self, actor: &Actor, product: &str, title: &str) -> Result<ProjectInfo> {
        let profile = self.profiles.get(actor, product)?;
        let title = words::one_line(title, "title", MAX_TITLE_CHARS)?;
        let (id, updated_at) = (ProjectId(random_id()), now());
        let row =
            Row { id, product: product.into(), title, thumbnail_sha256: None, archived: false, updated_at };
        let project = Project { info: row.into(), profile, actor: actor.clone(), store: self.store.clone() };

        // The folder comes first: a folder with no row is harmless, and a row with no folder is not.
        let new = project.clone();
        blocking(move || {
            FOLDERS.iter().try_for_each(|name| fs::create_dir_all(new.workspace().join(name)))?;
            fs::create_dir(new.snapshot_dir())?;
            create_table(&new.database())
        })
        .await?;

        let Project { info, profile, .. } = project;
        let mut transaction = self.store.db.begin().await?;
        sqlx::query(
            "INSERT INTO projects (id, owner_id, product, profile_version, title, created_at, updated_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)",
        )
        .bind(&info.id)
        .bind(actor.id())
        .bind(product)
        .bind(profile.version)
        .bind(&info.title)
        .bind(&info.updated_at)
        .execute(&mut *transaction)
        .await?;
        sqlx::query("INSERT INTO conversations (id, project_id, provider_handle) VALUES (?, ?, ?)")
            .bind(&info.session_id)
            .bind(&info.id)
            .bind(uuid::Uuid::new_v4().to_string())
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(info)
    }

    /// The actor's projects, archived ones included, the latest first.
    pub async fn list(&self, actor: &Actor, product: Option<&str>) -> Result<Vec<ProjectInfo>> {
        product.map(|product| self.profiles.get(actor, product)).transpose()?;
        let rows: Vec<Row> = sqlx::query_as(
            "SELECT * FROM projects WHERE owner_id = ? AND product = coalesce(?, product) ORDER BY updated_at DESC",
        )
        .bind(actor.id())
        .bind(product)
        .fetch_all(&self.store.db)
        .await?;
        Ok(rows.into_iter().map(ProjectInfo::from).collect())
    }

    /// Another user's project does not exist, as far as the caller can tell.
    pub async fn open(&self, actor: &Actor, id: &ProjectId) -> Result<Project> {
        let query =
            sqlx::query_as("SELECT * FROM projects WHERE id = ? AND owner_id = ?").bind(id).bind(actor.id());
        let row: Row =
            query.fetch_optional(&self.store.db).await?.ok_or_else(|| AppError::not_found("project"))?;
        let profile = self.profiles.get(actor, &row.product)?;
        Ok(Project { info: row.into(), profile, actor: actor.clone(), store: self.store.clone() })
    }

    pub async fn open_conversation(&self, actor: &Actor, session: &SessionId) -> Result<Project> {
        let missing = || AppError::not_found("conversation");
        let project = self.open(actor, &session.project().ok_or_else(missing)?).await?;
        if project.info.session_id == *session { Ok(project) } else { Err(missing()) }
    }

    pub async fn rename(&self, actor: &Actor, id: &ProjectId, title: &str) -> Result<ProjectInfo> {
        let info = self.open(actor, id).await?.info;
        let title = words::one_line(title, "title", MAX_TITLE_CHARS)?;
        sqlx::query("UPDATE projects SET title = ? WHERE id = ?")
            .bind(&title)
            .bind(id)
            .execute(&self.store.db)
            .await?;
        Ok(ProjectInfo { title, ..info })
    }

    pub(crate) async fn set_archived(
        &self,
        actor: &Actor,
        id: &ProjectId,
        archived: bool,
    ) -> Result<ProjectInfo> {
        let info = self.open(actor, id).await?.info;
        let query = sqlx::query("UPDATE projects SET archived = ? WHERE id = ?").bind(archived).bind(id);
        query.execute(&self.store.db).await?;
        Ok(ProjectInfo { archived, ..info })
    }
}
