//! What the tools of every conversation share.

use std::sync::Arc;

use super::Questions;
use crate::{admin::Admin, connections::Connections, presentations::PresentationStore, secrets::Secrets};

pub struct Services {
    pub presentations: Arc<PresentationStore>,
    pub secrets: Arc<Secrets>,
    pub admin: Arc<Admin>,
    pub connections: Arc<Connections>,
    pub dependencies: agentworks_dependencies::Store,
    pub questions: Questions,
}
