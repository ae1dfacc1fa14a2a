//! Users, their passwords and their API tokens.

pub mod api;
#[cfg(feature = "ssr")]
mod passwords;
#[cfg(feature = "ssr")]
mod service;
#[cfg(feature = "ssr")]
mod throttle;
#[cfg(feature = "ssr")]
mod tokens;

use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
pub use service::{Accounts, Actor};

use crate::UserId;

pub const MIN_PASSWORD_CHARS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(sqlx::FromRow))]
pub struct User {
    pub id: UserId,
    #[cfg_attr(feature = "ssr", sqlx(rename = "name"))]
    pub username: String,
    pub is_admin: bool,
    pub disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TokenInfo {
    pub id: String,
    pub label: String,
    pub created: String,
}

/// A token as it is shown once, when it is made. Only its hash is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewToken {
    pub info: TokenInfo,
    pub secret: String,
}
