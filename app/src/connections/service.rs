//! Stores each user's MCP servers.

use std::sync::Arc;

use agentworks_manifest::{McpServer, Report, SECRET_SCHEME};
use serde_json::json;
use sqlx::SqlitePool;

use super::OwnServer;
use crate::{AppError, ErrorCode, Result, accounts::Actor, profiles::ProfileRegistry, secrets};

const MAX_SERVERS: usize = 20;

pub struct Connections {
    db: SqlitePool,
    profiles: Arc<ProfileRegistry>,
}

impl Connections {
    pub fn new(db: SqlitePool, profiles: Arc<ProfileRegistry>) -> Self {
        Self { db, profiles }
    }

    pub async fn list(&self, actor: &Actor) -> Result<Vec<OwnServer>> {
        let query = sqlx::query_scalar("SELECT server FROM user_mcp_servers WHERE user_id = ? ORDER BY id");
        let rows: Vec<String> = query.bind(actor.id()).fetch_all(&self.db).await?;
        Ok(rows.iter().map(|row| serde_json::from_str(row)).collect::<Result<_, _>>()?)
    }

    pub async fn save(&self, actor: &Actor, server: OwnServer) -> Result<()> {
        if !self.profiles.lets_add_servers(actor) {
            return Err(ErrorCode::Forbidden.because("None of your products lets you add MCP servers."));
        }
        server.declaration()?;
        if self.list(actor).await?.iter().filter(|other| other.id != server.id).count() >= MAX_SERVERS {
            return Err(
                ErrorCode::TooLarge.because(format!("You have {MAX_SERVERS} servers already. Remove one."))
            );
        }
        let query = sqlx::query("REPLACE INTO user_mcp_servers VALUES (?, ?, ?)");
        query
            .bind(actor.id())
            .bind(&server.id)
            .bind(serde_json::to_string(&server)?)
            .execute(&self.db)
            .await?;
        Ok(())
    }

    pub async fn remove(&self, actor: &Actor, id: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM user_mcp_servers WHERE user_id = ? AND id = ?");
        Ok(query.bind(actor.id()).bind(id).execute(&self.db).await.map(drop)?)
    }
}

impl OwnServer {
    /// The server as a manifest would declare it.
    pub(crate) fn declaration(&self) -> Result<McpServer> {
        if !["http", "sse"].contains(&&*self.transport) {
            return Err(AppError::invalid("The transport is http or sse."));
        }
        let mut server: McpServer =
            serde_json::from_value(json!({"id": self.id, "transport": self.transport, "url": self.url}))?;
        if let Some(name) = &self.token_secret {
            secrets::check_name(name)?;
            server.headers.insert("Authorization".into(), format!("Bearer {SECRET_SCHEME}{name}"));
        }
        let mut report = Report::default();
        server.check("", &mut report);
        report.finish(Some(server)).map_err(|problems| {
            AppError::invalid(
                problems
                    .0
                    .iter()
                    .map(|problem| format!("{}: {}", problem.key, problem.message))
                    .collect::<Vec<_>>()
                    .join("\n"),
            )
        })
    }
}
