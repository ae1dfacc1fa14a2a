//! Stores users' secrets. Nothing gives a value back but to a command or an MCP server.

use agentworks_manifest::{Need, is_secret_name};
use secrecy::{ExposeSecret, SecretString};
use sqlx::SqlitePool;

use super::{
    SecretInfo, Vault,
    redaction::{self, MIN_BYTES},
};
use crate::{AppError, ErrorCode, Result, Store, accounts::Actor, projects::Project, store::now};

const MAX_BYTES: usize = 32_000;
const MAX_SECRETS: i64 = 200;

pub struct Secrets {
    db: SqlitePool,
    vault: Vault,
}

/// The secrets that bear on one project.
#[derive(Default)]
pub struct Keyring {
    /// The project's own come first. The flag says whether its commands get it.
    entries: Vec<(String, SecretString, bool)>,
    is_disabled: bool,
    /// Changes whenever any of them does.
    pub revision: String,
}

#[derive(sqlx::FromRow)]
struct Row {
    project_id: String,
    name: String,
    sealed: Vec<u8>,
    updated_at: String,
}

impl Secrets {
    pub fn open(store: &Store) -> Result<Self> {
        Ok(Self { db: store.db.clone(), vault: Vault::open(store.root())? })
    }

    /// Those of `project` and those that its profile declares or, with none, those for all of the actor's projects.
    pub async fn list(&self, actor: &Actor, project: Option<&Project>) -> Result<Vec<SecretInfo>> {
        let (scope, rows) = (scope(project)?, self.rows(actor, project).await?);
        let is_set =
            |name: &str, scope: &str| rows.iter().any(|row| row.name == name && row.project_id == scope);
        let declared = project.map(|project| project.profile.wanted_secrets()).unwrap_or_default();
        let mut infos: Vec<SecretInfo> = declared
            .iter()
            .map(|one| SecretInfo {
                name: one.name.clone(),
                description: one.description.clone(),
                group: one.group.clone(),
                required: one.required,
                is_set: is_set(&one.name, scope),
                is_inherited: is_set(&one.name, ""),
            })
            .collect();
        infos.sort_by(|one, other| one.group.cmp(&other.group));
        let others = rows
            .iter()
            .filter(|row| row.project_id == scope && declared.iter().all(|one| one.name != row.name));
        infos.extend(others.map(|row| SecretInfo {
            name: row.name.clone(),
            is_set: true,
            ..Default::default()
        }));
        Ok(infos)
    }

    /// With no value, it removes the secret.
    pub async fn set(
        &self,
        actor: &Actor,
        project: Option<&Project>,
        name: &str,
        value: Option<SecretString>,
    ) -> Result<()> {
        let scope = scope(project)?;
        let Some(value) = value else {
            let query = sqlx::query("DELETE FROM secrets WHERE user_id = ? AND project_id = ? AND name = ?");
            return Ok(query.bind(actor.id()).bind(scope).bind(name).execute(&self.db).await.map(drop)?);
        };
        check_name(name)?;
        let value = SecretString::from(value.expose_secret().trim());
        if !(MIN_BYTES..=MAX_BYTES).contains(&value.expose_secret().len())
            || value.expose_secret().contains('\0')
        {
            return Err(AppError::invalid(format!("A secret is text of {MIN_BYTES} to {MAX_BYTES} bytes.")));
        }
        let stored = sqlx::query(
            "REPLACE INTO secrets SELECT ?1, ?2, ?3, ?4, ?5
             WHERE (SELECT count(*) FROM secrets WHERE user_id = ?1 AND project_id = ?2 AND name != ?3) < ?6",
        )
        .bind(actor.id())
        .bind(scope)
        .bind(name)
        .bind(self.vault.seal(&value, &owner(actor, scope, name))?)
        .bind(now())
        .bind(MAX_SECRETS)
        .execute(&self.db)
        .await?;
        match stored.rows_affected() {
            0 => Err(ErrorCode::TooLarge
                .because(format!("There are {MAX_SECRETS} secrets here already. Remove one."))),
            _ => Ok(()),
        }
    }

    pub(crate) async fn keyring(&self, project: &Project) -> Result<Keyring> {
        let (profile, rows) =
            (&project.profile.definition.profile, self.rows(&project.actor, Some(project)).await?);
        let revision = rows.iter().map(|row| format!("{} {} ", row.name, row.updated_at)).collect();
        let entry = |Row { project_id, name, sealed, .. }| {
            let value = self.vault.unseal(&sealed, &owner(&project.actor, &project_id, &name))?;
            let is_for_server =
                project.profile.servers().any(|server| server.secret_names().any(|named| named == name));
            let is_declared = profile.secrets.iter().any(|declared| declared.name == name);
            let is_given = is_declared || !(project_id.is_empty() || is_for_server);
            Some((name, value, is_given))
        };
        let is_disabled = profile.runtime.capabilities.secrets == Need::Disabled;
        Ok(Keyring { entries: rows.into_iter().filter_map(entry).collect(), is_disabled, revision })
    }

    async fn rows(&self, actor: &Actor, project: Option<&Project>) -> Result<Vec<Row>> {
        let query = sqlx::query_as(
            "SELECT * FROM secrets WHERE user_id = ? AND project_id IN ('', ?) ORDER BY project_id DESC, name",
        );
        Ok(query
            .bind(actor.id())
            .bind(project.map_or("", |project| &project.info.id.0))
            .fetch_all(&self.db)
            .await?)
    }
}

impl Keyring {
    /// Any of the user's, for an MCP server that names it.
    pub fn get(&self, wanted: &str) -> Option<&str> {
        let entry = self.entries.iter().find(|(name, ..)| name == wanted && !self.is_disabled)?;
        Some(entry.1.expose_secret())
    }

    /// What a command gets: those that the profile declares, and the project's own that are not an MCP server's.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let names: std::collections::BTreeSet<&str> =
            self.entries.iter().filter(|entry| entry.2).map(|entry| &*entry.0).collect();
        names.into_iter().filter_map(|name| Some((name, self.get(name)?)))
    }

    /// `what` names the text in the refusal.
    pub fn refuse_in(&self, text: &str, what: &str) -> Result<()> {
        match self.entries.is_empty() || self.redact(text.into()) == text {
            true => Ok(()),
            false => {
                Err(AppError::invalid(format!("{what} holds one of the user's secrets. Leave that out.")))
            }
        }
    }

    pub fn redact(&self, text: String) -> String {
        redaction::redact(text, self.entries.iter().map(|(name, value, _)| (&**name, value.expose_secret())))
    }
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    match is_secret_name(name) {
        true => Ok(()),
        false => Err(AppError::invalid(
            "A secret's name has capital letters, digits and underscores, such as SHOP_TOKEN, and is not one of the system's.",
        )),
    }
}

fn scope(project: Option<&Project>) -> Result<&str> {
    match project {
        Some(project) if project.profile.runtime().capabilities.secrets == Need::Disabled => {
            Err(ErrorCode::Forbidden.because("This project takes no secrets."))
        }
        project => Ok(project.map_or("", |project| &project.info.id.0)),
    }
}

fn owner(actor: &Actor, scope: &str, name: &str) -> String {
    format!("secret/{}/{scope}/{name}", actor.id())
}
