//! What an administrator decides: who may use which product, and which private hosts agents may reach.

pub mod api;
#[cfg(feature = "ssr")]
mod service;

use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
pub use service::Admin;

use crate::{accounts::User, profiles::BrokenProduct};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grants {
    #[serde(flatten)]
    pub user: User,
    /// `None` is every product, those added later too.
    pub products: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdminData {
    pub users: Vec<Grants>,
    pub allowed_hosts: Vec<String>,
    pub broken_products: Vec<BrokenProduct>,
}
