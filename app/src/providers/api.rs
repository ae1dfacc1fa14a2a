//! Server functions for providers.

use leptos::{prelude::*, server_fn::codec::Json};

use super::{KeyForm, ProviderStatus};
use crate::AppError;
#[cfg(feature = "ssr")]
use crate::request::as_actor;

#[server(prefix = "/api/ui", endpoint = "save_provider_key", input = Json)]
pub async fn save_provider_key(id: String, form: KeyForm) -> Result<ProviderStatus, AppError> {
    as_actor(|platform, actor| async move { platform.providers.save_key(&actor, &id, form).await }).await
}

#[server(prefix = "/api/ui", endpoint = "disconnect_provider", input = Json)]
pub async fn disconnect_provider(id: String) -> Result<ProviderStatus, AppError> {
    as_actor(|platform, actor| async move { platform.providers.disconnect(&actor, &id).await }).await
}
