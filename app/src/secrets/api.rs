//! Server functions for secrets. With no project, they are about those for all of the user's projects.

use leptos::{prelude::*, server_fn::codec::Json};

use super::SecretInfo;
#[cfg(feature = "ssr")]
use crate::request::as_actor;
use crate::{AppError, ProjectId};

#[server(prefix = "/api/ui", endpoint = "list_secrets", input = Json)]
pub async fn list_secrets(project: Option<ProjectId>) -> Result<Vec<SecretInfo>, AppError> {
    as_actor(|platform, actor| async move {
        platform.secrets.list(&actor, platform.projects.open_any(&actor, project).await?.as_ref()).await
    })
    .await
}

#[server(prefix = "/api/ui", endpoint = "set_secret", input = Json)]
pub async fn set_secret(
    project: Option<ProjectId>,
    name: String,
    value: Option<String>,
) -> Result<(), AppError> {
    as_actor(|platform, actor| async move {
        let project = platform.projects.open_any(&actor, project).await?;
        platform.secrets.set(&actor, project.as_ref(), &name, value.map(Into::into)).await
    })
    .await
}
