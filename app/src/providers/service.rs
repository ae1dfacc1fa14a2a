//! Tests, stores and hands out each user's provider credentials.

use std::path::PathBuf;

use agentworks_agent::{
    Credential, LaunchError,
    claude::{self, KeyTest},
};
use agentworks_sandbox::Sandbox;
use axum::http::Uri;
use secrecy::{ExposeSecret, SecretString};

use super::{CLAUDE_CODE, Connection, ProviderStatus};
use crate::{AppError, ErrorCode, Result, Store, accounts::Actor, secrets::Vault, store::now};

const MAX_KEY_CHARS: usize = 1024;

/// What a conversation needs to start a provider for a user.
pub struct Connected {
    pub credential: Credential,
    pub config_dir: PathBuf,
    /// Changes whenever the credential does.
    pub revision: String,
    untested: Option<String>,
}

#[derive(Default, sqlx::FromRow)]
struct Row {
    sealed_key: Option<Vec<u8>>,
    base_url: Option<String>,
    untested: Option<String>,
    updated_at: String,
}

pub struct Providers {
    store: Store,
    vault: Vault,
}

impl Providers {
    pub fn open(store: Store) -> Result<Self> {
        Ok(Self { vault: Vault::open(store.root())?, store })
    }

    pub async fn list(&self, actor: &Actor) -> Result<Vec<ProviderStatus>> {
        Ok(vec![self.status(actor, CLAUDE_CODE).await?])
    }

    /// Tests the key and stores it. Only a key that the service turns down is refused.
    pub async fn save_key(
        &self,
        actor: &Actor,
        id: &str,
        key: &str,
        base_url: &str,
    ) -> Result<ProviderStatus> {
        known(id)?;
        let base_url = checked_base_url(actor, base_url)?;
        let key = checked_key(key)?;
        let untested = match claude::test_key(&key, base_url.as_deref()).await {
            KeyTest::Accepted => None,
            KeyTest::Inconclusive(reason) => Some(reason),
            KeyTest::Rejected => {
                return Err(AppError::invalid(
                    "The service rejected this key. Check that you copied all of it.",
                ));
            }
        };
        let sealed_key = Some(self.vault.seal(&key, &owner(actor, id))?);
        self.save(actor, id, Row { sealed_key, base_url, untested, updated_at: now() }).await?;
        self.status(actor, id).await
    }

    /// Runs the CLI's own sign-in on this process's terminal, in the user's private config folder.
    pub async fn sign_in_on_terminal(&self, actor: &Actor, id: &str) -> Result<()> {
        known(id)?;
        let signed_in = claude::sign_in(&self.store.provider_dir(actor.id(), id)).await;
        if !signed_in.map_err(|error| ErrorCode::Unavailable.because(error))? {
            return Err(AppError::invalid("The sign-in did not finish. Nothing was changed."));
        }
        self.save(actor, id, Row { updated_at: now(), ..Row::default() }).await
    }

    pub async fn disconnect(&self, actor: &Actor, id: &str) -> Result<ProviderStatus> {
        known(id)?;
        let query = sqlx::query("DELETE FROM provider_connections WHERE user_id = ? AND provider = ?");
        query.bind(actor.id()).bind(id).execute(&self.store.db).await?;
        claude::forget_sign_in(&self.store.provider_dir(actor.id(), id))?;
        self.status(actor, id).await
    }

    /// `None` when nothing is connected, or the stored key is from another master key.
    pub(crate) async fn connected(&self, actor: &Actor, id: &str) -> Result<Option<Connected>> {
        let query = sqlx::query_as("SELECT * FROM provider_connections WHERE user_id = ? AND provider = ?");
        let row: Option<Row> = query.bind(actor.id()).bind(id).fetch_optional(&self.store.db).await?;
        Ok(row.and_then(|Row { sealed_key, base_url, untested, updated_at }| {
            let credential = match sealed_key {
                Some(sealed) => {
                    Credential::ApiKey { key: self.vault.unseal(&sealed, &owner(actor, id))?, base_url }
                }
                None => Credential::CliLogin,
            };
            let config_dir = self.store.provider_dir(actor.id(), id);
            Some(Connected { credential, config_dir, revision: updated_at, untested })
        }))
    }

    async fn status(&self, actor: &Actor, id: &str) -> Result<ProviderStatus> {
        let connection = self.connected(actor, id).await?.map(|connected| match connected.credential {
            Credential::CliLogin => Connection::CliLogin,
            Credential::ApiKey { key, base_url } => {
                let key = key.expose_secret();
                let ends_with = key[key.len() - (key.len() / 6).min(4)..].into();
                Connection::ApiKey { ends_with, base_url, untested: connected.untested }
            }
        });
        let problem = match claude::installed() {
            None => Some(LaunchError::NotInstalled.to_string()),
            Some(_) => Sandbox::check().await.err().map(|error| error.to_string()),
        };
        Ok(ProviderStatus { id: id.into(), name: "Claude Code".into(), problem, connection })
    }

    async fn save(&self, actor: &Actor, id: &str, row: Row) -> Result<()> {
        sqlx::query(
            "REPLACE INTO provider_connections (user_id, provider, sealed_key, base_url, untested, updated_at)
             VALUES (?, ?, ?, ?, ?, ?)",
        )
        .bind(actor.id())
        .bind(id)
        .bind(row.sealed_key)
        .bind(row.base_url)
        .bind(row.untested)
        .bind(row.updated_at)
        .execute(&self.store.db)
        .await?;
        Ok(())
    }
}

fn known(id: &str) -> Result<()> {
    if id == CLAUDE_CODE {
        return Ok(());
    }
    Err(ErrorCode::NotFound
        .because(format!("There is no provider named {id}. The providers are: {CLAUDE_CODE}.")))
}

fn owner(actor: &Actor, id: &str) -> String {
    format!("{}/{id}", actor.id())
}

fn checked_key(key: &str) -> Result<SecretString> {
    let key = key.trim();
    if key.is_empty() || key.len() > MAX_KEY_CHARS || !key.chars().all(|c| c.is_ascii_graphic()) {
        return Err(AppError::invalid("That does not look like an API key. Paste the key alone."));
    }
    let key = SecretString::from(key);
    if claude::is_subscription_token(&key) {
        return Err(AppError::invalid(
            "That is a subscription token, which may not be stored here. Use an API key, or Claude Code's own sign-in.",
        ));
    }
    Ok(key)
}

/// The server sends requests to this address, so only an administrator may choose it.
fn checked_base_url(actor: &Actor, url: &str) -> Result<Option<String>> {
    let url = url.trim().trim_end_matches('/');
    if url.is_empty() {
        return Ok(None);
    }
    if !actor.user().is_admin {
        return Err(ErrorCode::Forbidden.because("Only an administrator may set the service address."));
    }
    match url.parse::<Uri>() {
        // The CLI adds `/v1` itself, and gateways' own docs often include it.
        Ok(uri) if matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none() => {
            Ok(Some(url.trim_end_matches("/v1").into()))
        }
        _ => {
            Err(AppError::invalid("The service address must be a URL that starts with https:// or http://."))
        }
    }
}
