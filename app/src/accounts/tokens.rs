//! API tokens, which let a program act as a user.

use super::{Accounts, Actor, NewToken, TokenInfo};
use crate::{
    AppError, ErrorCode, Result, Sha256,
    ids::random_id,
    secrets::random_token,
    store::{ago, now},
    words,
};

impl Accounts {
    pub async fn create_token(&self, actor: &Actor, label: &str) -> Result<NewToken> {
        let (secret, created_at) = (format!("aw_{}", random_token()?), now());
        let info = TokenInfo {
            id: random_id(),
            label: words::one_line(label, "label", 80)?,
            created: ago(&created_at),
        };
        sqlx::query("INSERT INTO api_tokens (id, user_id, label, sha256, created_at) VALUES (?, ?, ?, ?, ?)")
            .bind(&info.id)
            .bind(actor.id())
            .bind(&info.label)
            .bind(Sha256::of(&secret))
            .bind(created_at)
            .execute(&self.db)
            .await?;
        Ok(NewToken { info, secret })
    }

    pub async fn tokens(&self, actor: &Actor) -> Result<Vec<TokenInfo>> {
        let rows: Vec<(String, String, String)> = sqlx::query_as(
            "SELECT id, label, created_at FROM api_tokens WHERE user_id = ? ORDER BY created_at",
        )
        .bind(actor.id())
        .fetch_all(&self.db)
        .await?;
        Ok(rows.into_iter().map(|(id, label, at)| TokenInfo { id, label, created: ago(&at) }).collect())
    }

    pub async fn revoke_token(&self, actor: &Actor, id: &str) -> Result<()> {
        let query =
            sqlx::query("DELETE FROM api_tokens WHERE id = ? AND user_id = ?").bind(id).bind(actor.id());
        match query.execute(&self.db).await?.rows_affected() {
            0 => Err(AppError::not_found("token")),
            _ => Ok(()),
        }
    }

    pub(crate) async fn by_token(&self, token: &str) -> Result<Actor> {
        let hash = Sha256::of(token);
        let query = sqlx::query_as(
            "SELECT users.* FROM api_tokens JOIN users ON users.id = user_id WHERE sha256 = ? AND NOT disabled",
        );
        let load = async {
            query
                .bind(&hash)
                .fetch_optional(&self.db)
                .await?
                .ok_or_else(|| ErrorCode::Unauthorized.because("That token is not valid."))
        };
        self.actors.get(&hash.0, load).await
    }
}
