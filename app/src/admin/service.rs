//! Stores an administrator's decisions.

use std::sync::Arc;

use agentworks_sandbox::{Egress, HostPattern};
use sqlx::SqlitePool;

use super::{AdminData, Grants};
use crate::{
    AppError, ErrorCode, Result, UserId,
    accounts::Actor,
    profiles::{Profile, ProfileRegistry},
    store::now,
};

const MAX_HOSTS: usize = 200;

pub struct Admin {
    db: SqlitePool,
    profiles: Arc<ProfileRegistry>,
    /// From the command line.
    always_allowed: Vec<HostPattern>,
}

impl Admin {
    pub fn new(db: SqlitePool, profiles: Arc<ProfileRegistry>, always_allowed: Vec<HostPattern>) -> Self {
        Self { db, profiles, always_allowed }
    }

    pub async fn overview(&self, actor: &Actor) -> Result<AdminData> {
        let broken_products = self.profiles.broken(actor).await?;
        let users: Vec<Actor> =
            sqlx::query_as("SELECT * FROM users ORDER BY login").fetch_all(&self.db).await?;
        let users =
            users.iter().map(|user| Grants { user: user.user().clone(), products: user.grants() }).collect();
        Ok(AdminData { users, allowed_hosts: self.hosts().await?, broken_products })
    }

    /// A user keeps the projects of a product that is taken away, and has them again with it.
    pub async fn grant(&self, actor: &Actor, user: &UserId, products: Option<Vec<String>>) -> Result<()> {
        actor.ensure_admin()?;
        products.iter().flatten().try_for_each(|id| self.profiles.product(actor, id).map(drop))?;
        let query = sqlx::query("UPDATE users SET products = ? WHERE id = ?");
        let changed = query
            .bind(products.as_ref().map(serde_json::to_string).transpose()?)
            .bind(user)
            .execute(&self.db)
            .await?;
        if changed.rows_affected() == 0 { Err(AppError::not_found("user")) } else { Ok(()) }
    }

    pub async fn allow_hosts(&self, actor: &Actor, hosts: &[String]) -> Result<()> {
        actor.ensure_admin()?;
        if hosts.len() > MAX_HOSTS {
            return Err(AppError::invalid(format!(
                "At most {MAX_HOSTS} hosts can be allowed. Use *.example.com for many."
            )));
        }
        let mut transaction = self.db.begin_with("BEGIN IMMEDIATE").await?;
        sqlx::query("DELETE FROM allowed_hosts").execute(&mut *transaction).await?;
        for host in hosts {
            let host: HostPattern = host.parse().map_err(AppError::invalid)?;
            sqlx::query("REPLACE INTO allowed_hosts VALUES (?)")
                .bind(host.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The public internet, and the hosts that have been allowed.
    pub(crate) async fn egress(&self) -> Result<Egress> {
        let stored = self.hosts().await?.into_iter().filter_map(|host| host.parse().ok());
        Ok(Egress::public(&stored.chain(self.always_allowed.iter().cloned()).collect::<Vec<_>>()))
    }

    /// Whether the actor has agreed to let this version's agent see the whole machine. Nobody can once
    /// the machine holds another person's data.
    pub(crate) async fn has_accepted(&self, actor: &Actor, profile: &Profile) -> Result<bool> {
        let accounts: i64 = sqlx::query_scalar("SELECT count(*) FROM users").fetch_one(&self.db).await?;
        if accounts > 1 || !actor.user().is_admin {
            return Err(ErrorCode::Forbidden.because(
                "This product lets its assistant see the whole server, which is allowed only while the administrator's is the only account. Its maker can change security.mode to verified.",
            ));
        }
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM risk_acceptances WHERE user_id = ? AND profile_id = ? AND version = ?",
        );
        Ok(query.bind(actor.id()).bind(profile.id()).bind(profile.version()).fetch_one(&self.db).await?)
    }

    pub(crate) async fn record_acceptance(&self, actor: &Actor, profile: &Profile) -> Result<()> {
        let query = sqlx::query("REPLACE INTO risk_acceptances VALUES (?, ?, ?, ?)");
        query
            .bind(actor.id())
            .bind(profile.id())
            .bind(profile.version())
            .bind(now())
            .execute(&self.db)
            .await?;
        Ok(())
    }

    async fn hosts(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT host FROM allowed_hosts ORDER BY host").fetch_all(&self.db).await?)
    }
}
