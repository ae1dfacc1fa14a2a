//! Keeps presentations in each project's `ui_presentations` table, and announces them after the commit.

use std::{collections::HashMap, path::Path, sync::Arc};

use agentworks_sql::{
    open_trusted,
    rusqlite::{self, Row, params, types::Type},
};
use jsonschema::Validator;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{POSTER_ROLE, Presentation, Resource, video};
use crate::{
    AppError, ProjectId, Result, Sha256,
    accounts::Actor,
    blocking, paths,
    projects::{MAX_TITLE_CHARS, Project, Projects},
    sessions::{Event, EventLog, Presented},
    store::now,
    words,
};

const MAX_PAYLOAD_BYTES: usize = 256 * 1024;
const SCHEMA_VERSION: u32 = 1;

pub struct NewPresentation {
    pub kind: &'static str,
    /// Presenting the same kind and key again makes a new revision of the same presentation.
    pub key: String,
    pub title: String,
    pub payload: Value,
    pub resources: Vec<NewResource>,
}

/// A kept snapshot, and the file name that it downloads under.
pub struct NewResource {
    pub role: &'static str,
    pub name: String,
    pub sha256: Sha256,
}

pub struct PresentationStore {
    projects: Arc<Projects>,
    log: Arc<EventLog>,
    schemas: HashMap<&'static str, Validator>,
}

impl PresentationStore {
    pub fn new(projects: Arc<Projects>, log: Arc<EventLog>) -> Result<Self> {
        let video = jsonschema::validator_for(schemars::schema_for!(video::Video).as_value());
        Ok(Self {
            projects,
            log,
            schemas: HashMap::from([(video::KIND, video.map_err(AppError::internal)?)]),
        })
    }

    /// The latest first.
    pub async fn list(&self, actor: &Actor, id: &ProjectId) -> Result<Vec<Presentation>> {
        let project = self.projects.open(actor, id).await?;
        blocking(move || {
            let connection = open_trusted(&project.database())?;
            let mut statement =
                connection.prepare("SELECT * FROM ui_presentations ORDER BY updated_at DESC")?;
            let rows = statement.query_map([], |row| from_row(&project.info.id, row))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })
        .await
    }

    pub(crate) async fn present(&self, project: &Project, mut new: NewPresentation) -> Result<()> {
        new.title = words::one_line(&new.title, "title", MAX_TITLE_CHARS)?;
        self.validate(&new)?;
        let (project, log) = (project.clone(), self.log.clone());
        // Its own task, so that stopping the turn cannot come between the commit and its event.
        let task = tokio::spawn(async move {
            let poster = new.resources.iter().find(|resource| resource.role == POSTER_ROLE);
            let poster = poster.map(|resource| resource.sha256.clone());
            let target = project.clone();
            let presented = blocking(move || upsert(&target, new)).await?;
            project.touch(poster.as_ref()).await?;
            let event = match presented.revision {
                1 => Event::PresentationCreated(presented),
                _ => Event::PresentationUpdated(presented),
            };
            log.append(&project.info.session_id, vec![event]).await.map(drop)
        });
        task.await.map_err(AppError::internal)?
    }

    fn validate(&self, new: &NewPresentation) -> Result<()> {
        let schema = self.schemas.get(new.kind).ok_or_else(|| AppError::not_found("kind of presentation"))?;
        if new.payload.to_string().len() > MAX_PAYLOAD_BYTES {
            return Err(AppError::invalid(format!("The presentation is over {MAX_PAYLOAD_BYTES} bytes.")));
        }
        schema.validate(&new.payload).map_err(|error| {
            AppError::invalid(format!(
                "The presentation's {} is not valid: {}",
                error.instance_path(),
                error.masked()
            ))
        })
    }
}

/// Makes a new project's database. `user_version` counts the changes made to the platform's tables.
pub fn create_table(database: &Path) -> Result<()> {
    Ok(open_trusted(database)?.execute_batch(
        "BEGIN;
         CREATE TABLE ui_presentations (
           id TEXT PRIMARY KEY,
           kind TEXT NOT NULL,
           schema_version INTEGER NOT NULL,
           session_id TEXT,
           title TEXT,
           payload_json TEXT NOT NULL,
           resources_json TEXT NOT NULL,
           actions_json TEXT NOT NULL,
           status TEXT NOT NULL,
           revision INTEGER NOT NULL,
           created_at TEXT NOT NULL,
           updated_at TEXT NOT NULL
         );
         PRAGMA user_version = 1;
         COMMIT;",
    )?)
}

fn upsert(project: &Project, new: NewPresentation) -> Result<Presented> {
    let NewPresentation { kind, key, title, payload, resources } = new;
    let id = Sha256::of(format!("{}\n{kind}\n{key}", project.info.id)).0[..32].to_owned();
    let resources: Vec<Resource> = resources
        .into_iter()
        .map(|NewResource { role, name, sha256 }| Resource {
            role: role.into(),
            name,
            sha256,
            url: String::new(),
        })
        .collect();

    let mut connection = open_trusted(&project.database())?;
    let transaction = connection.transaction()?;
    let revision = transaction.query_row(
        "INSERT INTO ui_presentations VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, '[]', 'ready', 1, ?8, ?8)
         ON CONFLICT (id) DO UPDATE SET schema_version = ?3, title = ?5, payload_json = ?6, resources_json = ?7,
           revision = revision + 1, updated_at = ?8
         RETURNING revision",
        params![
            id,
            kind,
            SCHEMA_VERSION,
            project.info.session_id.0,
            title,
            payload.to_string(),
            serde_json::to_string(&resources)?,
            now()
        ],
        |row| row.get(0),
    )?;
    transaction.commit()?;
    Ok(Presented { presentation_id: id, kind: kind.into(), title, revision })
}

fn from_row(project: &ProjectId, row: &Row<'_>) -> rusqlite::Result<Presentation> {
    let mut resources: Vec<Resource> = json_column(row, "resources_json")?;
    for resource in &mut resources {
        resource.url = paths::snapshot(project, &resource.sha256, &resource.name);
    }
    Ok(Presentation {
        id: row.get("id")?,
        kind: row.get("kind")?,
        schema_version: row.get("schema_version")?,
        title: row.get("title")?,
        revision: row.get("revision")?,
        status: row.get("status")?,
        payload: json_column(row, "payload_json")?,
        resources,
        actions: json_column(row, "actions_json")?,
        updated_at: row.get("updated_at")?,
    })
}

fn json_column<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}
