//! Server functions for administrators.

use leptos::{prelude::*, server_fn::codec::Json};

use super::AdminData;
#[cfg(feature = "ssr")]
use crate::request::as_actor;
use crate::{AppError, UserId};

#[server(prefix = "/api/ui", endpoint = "load_admin", input = Json)]
pub async fn load_admin() -> Result<AdminData, AppError> {
    as_actor(|platform, actor| async move { platform.admin.overview(&actor).await }).await
}

#[server(prefix = "/api/ui", endpoint = "grant_products", input = Json)]
pub async fn grant_products(user: UserId, products: Option<Vec<String>>) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.admin.grant(&actor, &user, products).await }).await
}

#[server(prefix = "/api/ui", endpoint = "allow_hosts", input = Json)]
pub async fn allow_hosts(hosts: Vec<String>) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.admin.allow_hosts(&actor, &hosts).await }).await
}
