//! What `ui/manifest.yaml` declares.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::UiCapability;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub schema_version: u32,
    pub id: String,
    /// The author's label. The server numbers revisions itself.
    pub revision: Option<u32>,
    /// The page of each surface that names none, by its path under `ui/`.
    pub entry: String,
    pub surfaces: Vec<Surface>,
    pub requested_capabilities: BTreeSet<UiCapability>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Surface {
    pub id: String,
    pub title: String,
    pub slot: Slot,
    pub entry: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Slot {
    WorkspaceMain,
    WorkspacePanel,
}
