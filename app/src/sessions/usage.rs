//! The tokens and the cost of each turn. They are kept out of the log, so a rewind leaves them and a
//! creator's conversation never shows them.

use agentworks_agent::Usage;
use agentworks_sql::rusqlite::params;
use serde::Serialize;

use super::{EventLog, ProjectUsage, writer::Keep};
use crate::{Result, SessionId, accounts::Actor, store::now};

#[derive(Debug, Serialize, sqlx::FromRow)]
pub struct TurnUsage {
    /// That of its `turn_started` event.
    seq: i64,
    provider: String,
    input_tokens: i64,
    cached_tokens: i64,
    output_tokens: i64,
    cost_usd: Option<f64>,
    created_at: String,
}

impl EventLog {
    pub(super) async fn add_usage(
        &self,
        session: &SessionId,
        turn: i64,
        provider: &'static str,
        usage: Usage,
    ) -> Result<()> {
        let session = session.0.clone();
        let [input, cached, output] =
            [usage.input_tokens, usage.cached_tokens, usage.output_tokens].map(|count| count as i64);
        let statement = "INSERT INTO turn_usage VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            input_tokens = input_tokens + excluded.input_tokens, cached_tokens = cached_tokens + excluded.cached_tokens,
            output_tokens = output_tokens + excluded.output_tokens,
            cost_usd = coalesce(cost_usd + excluded.cost_usd, cost_usd, excluded.cost_usd)";
        let write = self.writer.write(
            Keep::Written,
            move |db| {
                db.prepare_cached(statement)?.execute(params![
                    session,
                    turn,
                    provider,
                    input,
                    cached,
                    output,
                    usage.cost_usd,
                    now()
                ])
            },
            |_| (),
        );
        write.await.map(drop)
    }

    pub(super) async fn usage_by_turn(&self, session: &SessionId) -> Result<Vec<TurnUsage>> {
        let query = sqlx::query_as("SELECT * FROM turn_usage WHERE conversation_id = ? ORDER BY seq");
        Ok(query.bind(session).fetch_all(&self.db).await?)
    }

    /// The latest project first.
    pub(super) async fn usage_by_project(&self, actor: &Actor) -> Result<Vec<ProjectUsage>> {
        let query = sqlx::query_as(
            "SELECT project_id, product, title, count(*) AS turns, sum(input_tokens) AS input_tokens,
               sum(output_tokens) AS output_tokens, total(cost_usd) AS cost_usd, sum(cost_usd IS NULL) AS turns_without_cost
             FROM turn_usage JOIN conversations ON conversations.id = conversation_id JOIN projects ON projects.id = project_id
             WHERE owner_id = ? GROUP BY project_id ORDER BY projects.updated_at DESC",
        );
        Ok(query.bind(actor.id()).fetch_all(&self.db).await?)
    }
}
