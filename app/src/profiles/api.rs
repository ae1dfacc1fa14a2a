//! Server functions for profiles.

use leptos::{prelude::*, server_fn::codec::Json};

use super::{ChangedLine, ProfileForm, ProfileView};
use crate::AppError;
#[cfg(feature = "ssr")]
use crate::request::as_actor;

#[server(prefix = "/api/ui", endpoint = "list_profiles", input = Json)]
pub async fn list_profiles() -> Result<Vec<ProfileView>, AppError> {
    as_actor(|platform, actor| async move { platform.profiles.list(&actor).await }).await
}

#[server(prefix = "/api/ui", endpoint = "save_profile", input = Json)]
pub async fn save_profile(id: Option<String>, form: ProfileForm) -> Result<ProfileView, AppError> {
    as_actor(|platform, actor| async move { platform.profiles.save(&actor, id.as_deref(), form).await }).await
}

#[server(prefix = "/api/ui", endpoint = "delete_profile", input = Json)]
pub async fn delete_profile(id: String) -> Result<(), AppError> {
    as_actor(|platform, actor| async move { platform.profiles.delete(&actor, &id).await }).await
}

#[server(prefix = "/api/ui", endpoint = "compare_versions", input = Json)]
pub async fn compare_versions(id: String, from: u32, to: u32) -> Result<Vec<ChangedLine>, AppError> {
    as_actor(|platform, actor| async move { platform.profiles.compare(&actor, &id, from, to).await }).await
}
