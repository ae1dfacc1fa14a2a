//! Server functions for accounts.

use leptos::{prelude::*, server_fn::codec::Json};

use super::NewToken;
use crate::AppError;
#[cfg(feature = "ssr")]
use crate::request::{as_actor, as_visitor};

#[server(prefix = "/api/ui", endpoint = "create_first_account", input = Json)]
pub async fn create_first_account(token: String, username: String, password: String) -> Result<(), AppError> {
    as_visitor(|platform, visitor| async move {
        visitor.sign_in(&platform.accounts.create_first(&token, &username, password).await?).await
    })
    .await
}

#[server(prefix = "/api/ui", endpoint = "sign_in", input = Json)]
pub async fn sign_in(username: String, password: String) -> Result<(), AppError> {
    as_visitor(|platform, visitor| async move {
        visitor.sign_in(&platform.accounts.verify(&username, password, visitor.address).await?).await
    })
    .await
}

#[server(prefix = "/api/ui", endpoint = "sign_out", input = Json)]
pub async fn sign_out() -> Result<(), AppError> {
    as_visitor(|_, visitor| async move { visitor.sign_out().await }).await
}

#[server(prefix = "/api/ui", endpoint = "change_password", input = Json)]
pub async fn change_password(current: String, new: String) -> Result<(), AppError> {
    as_visitor(|platform, visitor| async move {
        let actor = visitor.actor(&platform).await?;
        visitor
            .sign_in(&platform.accounts.change_password(&actor, current, new, visitor.address).await?)
            .await
    })
    .await
}

#[server(prefix = "/api/ui", endpoint = "create_token", input = Json)]
pub async fn create_token(label: String) -> Result<NewToken, AppError> {
    as_actor(|platform, actor| async move { platform.accounts.create_token(&actor, &label).await }).await
}

#[server(prefix = "/api/ui", endpoint = "revoke_token", input = Json)]
pub async fn revoke_token(id: String) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.accounts.revoke_token(&actor, &id).await }).await
}
