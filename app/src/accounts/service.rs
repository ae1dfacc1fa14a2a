//! Creates users and proves who they are.

use std::{net::IpAddr, sync::OnceLock};

use sqlx::SqlitePool;

use super::{User, passwords, throttle::Throttle};
use crate::{
    AppError, ErrorCode, Result, Sha256, Store, UserId, ids::random_id, memo::Memo, secrets::random_token,
    store::now, words,
};

/// A user whose identity has been proved. Only [`Accounts`] makes one.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Actor {
    #[sqlx(flatten)]
    user: User,
    login_epoch: i64,
    /// As the table has them.
    products: Option<String>,
}

impl Actor {
    pub fn id(&self) -> &UserId {
        &self.user.id
    }

    pub fn user(&self) -> &User {
        &self.user
    }

    /// The products that have been granted, or `None` for all.
    pub(crate) fn grants(&self) -> Option<Vec<String>> {
        let listed = self.products.as_deref().filter(|_| !self.user.is_admin)?;
        Some(serde_json::from_str(listed).unwrap_or_default())
    }

    pub(crate) fn may_use(&self, product: &str) -> bool {
        self.grants().is_none_or(|granted| granted.iter().any(|id| id == product))
    }

    pub(crate) fn ensure_admin(&self) -> Result<()> {
        self.user
            .is_admin
            .then_some(())
            .ok_or_else(|| ErrorCode::Forbidden.because("Only an administrator may do that."))
    }

    pub(crate) fn login_epoch(&self) -> i64 {
        self.login_epoch
    }
}

pub struct Accounts {
    pub(super) db: SqlitePool,
    pub(super) actors: Memo<Actor>,
    throttle: Throttle,
    setup_token: OnceLock<Sha256>,
}

impl Accounts {
    pub fn new(store: &Store) -> Result<Self> {
        let (db, actors) = (store.db.clone(), Memo::new(&store.database())?);
        Ok(Self { db, actors, throttle: Throttle::default(), setup_token: OnceLock::new() })
    }

    pub async fn is_empty(&self) -> Result<bool> {
        Ok(sqlx::query_scalar("SELECT NOT EXISTS (SELECT 1 FROM users)").fetch_one(&self.db).await?)
    }

    /// The secret of the link that creates the first account, if there is none yet. It lasts until
    /// it is used or the server stops.
    pub async fn issue_setup_token(&self) -> Result<Option<String>> {
        let token = random_token()?;
        Ok((self.is_empty().await? && self.setup_token.set(Sha256::of(&token)).is_ok()).then_some(token))
    }

    pub async fn create_first(&self, token: &str, name: &str, password: String) -> Result<Actor> {
        let spent = || {
            ErrorCode::Forbidden
                .because("This link has been used or is out of date. Sign in, or use the link that the server printed last.")
        };
        if self.setup_token.get() != Some(&Sha256::of(token)) {
            return Err(spent());
        }
        self.insert(name, password, true, true).await?.ok_or_else(spent)
    }

    pub async fn verify(&self, name: &str, password: String, address: IpAddr) -> Result<Actor> {
        let login = login_of(name);
        self.throttle.attempt(address, &login)?;
        let hash = sqlx::query_scalar("SELECT password_hash FROM users WHERE login = ? AND NOT disabled")
            .bind(&login)
            .fetch_optional(&self.db)
            .await?;
        if !passwords::matches(password, hash).await? {
            return Err(ErrorCode::Unauthorized.because("That name and password do not match."));
        }
        self.assume(name).await
    }

    /// Signs the user out of every browser, and returns the identity to sign this one in with again.
    pub async fn change_password(
        &self,
        actor: &Actor,
        current: String,
        new: String,
        address: IpAddr,
    ) -> Result<Actor> {
        let name = &actor.user.username;
        self.verify(name, current, address).await.map_err(|error| match error.code {
            ErrorCode::Unauthorized => AppError::invalid("The current password is not right."),
            _ => error,
        })?;
        self.set_password(name, new).await?;
        self.assume(name).await
    }

    pub(crate) async fn by_login(&self, user: &UserId, epoch: i64) -> Result<Actor> {
        let query = sqlx::query_as("SELECT * FROM users WHERE id = ? AND login_epoch = ? AND NOT disabled");
        let load = async {
            query.bind(user).bind(epoch).fetch_optional(&self.db).await?.ok_or_else(AppError::signed_out)
        };
        self.actors.get(&format!("{user} {epoch}"), load).await
    }

    async fn insert(
        &self,
        name: &str,
        password: String,
        is_admin: bool,
        only_first: bool,
    ) -> Result<Option<Actor>> {
        let name = words::one_line(name, "name", 64)?;
        let inserted = sqlx::query_as(
            "INSERT INTO users (id, name, login, password_hash, is_admin, created_at)
             SELECT ?, ?, ?, ?, ?, ? WHERE NOT (? AND EXISTS (SELECT 1 FROM users))
             ON CONFLICT (login) DO NOTHING RETURNING *",
        )
        .bind(random_id())
        .bind(&name)
        .bind(login_of(&name))
        .bind(passwords::hash(password).await?)
        .bind(is_admin)
        .bind(now())
        .bind(only_first);
        // Read to the end: SQLite commits a `RETURNING` statement only then.
        Ok(inserted.fetch_all(&self.db).await?.pop())
    }
}

/// For the command line. These take no [`Actor`]: whoever can open the state folder runs the server.
impl Accounts {
    pub async fn add(&self, name: &str, password: String, is_admin: bool) -> Result<Actor> {
        let taken = || ErrorCode::Conflict.because(format!("There is already a user named {name}."));
        self.insert(name, password, is_admin, false).await?.ok_or_else(taken)
    }

    pub async fn list(&self) -> Result<Vec<User>> {
        Ok(sqlx::query_as("SELECT * FROM users ORDER BY login").fetch_all(&self.db).await?)
    }

    pub async fn assume(&self, name: &str) -> Result<Actor> {
        let query = sqlx::query_as("SELECT * FROM users WHERE login = ?").bind(login_of(name));
        let missing = || ErrorCode::NotFound.because(format!("There is no user named {name}."));
        query.fetch_optional(&self.db).await?.ok_or_else(missing)
    }

    pub async fn set_password(&self, name: &str, password: String) -> Result<()> {
        let user = self.assume(name).await?;
        sqlx::query("UPDATE users SET password_hash = ?, login_epoch = login_epoch + 1 WHERE id = ?")
            .bind(passwords::hash(password).await?)
            .bind(user.id())
            .execute(&self.db)
            .await?;
        Ok(())
    }

    pub async fn set_disabled(&self, name: &str, disabled: bool) -> Result<()> {
        let user = self.assume(name).await?;
        sqlx::query("UPDATE users SET disabled = ?1, login_epoch = login_epoch + ?1 WHERE id = ?2")
            .bind(disabled)
            .bind(user.id())
            .execute(&self.db)
            .await?;
        Ok(())
    }
}

fn login_of(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
