//! Server functions for projects.

use leptos::{prelude::*, server_fn::codec::Json};

use super::ProjectInfo;
#[cfg(feature = "ssr")]
use crate::request::as_actor;
use crate::{AppError, ProjectId};

#[server(prefix = "/api/ui", endpoint = "create_project", input = Json)]
pub async fn create_project(profile: String, title: String) -> Result<ProjectInfo, AppError> {
    as_actor(|platform, actor| async move { platform.projects.instantiate(&actor, &profile, &title).await })
        .await
}

#[server(prefix = "/api/ui", endpoint = "rename_project", input = Json)]
pub async fn rename_project(id: ProjectId, title: String) -> Result<ProjectInfo, AppError> {
    as_actor(|platform, actor| async move { platform.projects.rename(&actor, &id, &title).await }).await
}

#[server(prefix = "/api/ui", endpoint = "set_project_archived", input = Json)]
pub async fn set_project_archived(id: ProjectId, archived: bool) -> Result<ProjectInfo, AppError> {
    as_actor(|platform, actor| async move { platform.sessions.set_archived(&actor, &id, archived).await })
        .await
}

#[server(prefix = "/api/ui", endpoint = "upgrade_project", input = Json)]
pub async fn upgrade_project(id: ProjectId, version: u32) -> Result<ProjectInfo, AppError> {
    as_actor(|platform, actor| async move { platform.sessions.upgrade(&actor, &id, Some(version)).await })
        .await
}
