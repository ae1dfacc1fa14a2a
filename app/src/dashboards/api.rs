//! Server functions for dashboards.

use leptos::{prelude::*, server_fn::codec::Json};

use super::{Dashboard, DashboardSettings};
#[cfg(feature = "ssr")]
use crate::request::as_actor;
use crate::{AppError, ProjectId};

#[server(prefix = "/api/ui", endpoint = "load_dashboard", input = Json)]
pub async fn load_dashboard(id: ProjectId) -> Result<Option<Dashboard>, AppError> {
    as_actor(|platform, actor| async move {
        platform.dashboards.active(&platform.projects.open(&actor, &id).await?).await
    })
    .await
}

#[server(prefix = "/api/ui", endpoint = "load_dashboard_settings", input = Json)]
pub async fn load_dashboard_settings(id: ProjectId) -> Result<DashboardSettings, AppError> {
    as_actor(|platform, actor| async move {
        platform.dashboards.settings(&platform.projects.open(&actor, &id).await?).await
    })
    .await
}

#[server(prefix = "/api/ui", endpoint = "change_dashboard", input = Json)]
pub async fn change_dashboard(
    id: ProjectId,
    revision: Option<u32>,
    denied: Vec<String>,
) -> Result<(), AppError> {
    as_actor(|platform, actor| async move {
        let project = platform.projects.open(&actor, &id).await?;
        platform.dashboards.change(&project, Some(revision), Some(denied)).await
    })
    .await
}
