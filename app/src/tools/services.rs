//! What the tools of every conversation share.

use std::sync::Arc;

use agentworks_manifest::SandboxNetwork;
use agentworks_sandbox::Egress;

use super::Questions;
use crate::{
    Result, admin::Admin, connections::Connections, dashboards::Dashboards, presentations::PresentationStore,
    projects::Project, secrets::Secrets, tables::Tables,
};

pub struct Services {
    pub presentations: Arc<PresentationStore>,
    pub tables: Arc<Tables>,
    pub dashboards: Arc<Dashboards>,
    pub secrets: Arc<Secrets>,
    pub admin: Arc<Admin>,
    pub connections: Arc<Connections>,
    pub dependencies: agentworks_dependencies::Store,
    pub questions: Questions,
}

impl Services {
    /// `None` for a project that has no network.
    pub async fn egress(&self, project: &Project) -> Result<Option<Egress>> {
        match project.profile.runtime().sandbox.network {
            SandboxNetwork::Allowed => self.admin.egress().await.map(Some),
            SandboxNetwork::Disabled => Ok(None),
        }
    }
}
