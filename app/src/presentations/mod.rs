//! Presentations: durable, validated records of what a tool wants the user to see.

pub mod api;
#[cfg(feature = "ssr")]
mod store;
pub mod video;

use serde::{Deserialize, Serialize};
use serde_json::Value;
#[cfg(feature = "ssr")]
pub use store::{NewPresentation, NewResource, PresentationStore, create_table};

/// The resource that a project's card shows.
pub const POSTER_ROLE: &str = "poster";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Presentation {
    pub id: String,
    pub kind: String,
    pub schema_version: u32,
    pub title: String,
    pub revision: i64,
    pub status: String,
    pub payload: Value,
    /// The first is the thing itself.
    pub resources: Vec<Resource>,
    pub actions: Vec<Value>,
    pub updated_at: String,
}

impl Presentation {
    pub fn resource(&self, role: &str) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.role == role)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    pub role: String,
    pub name: String,
    pub sha256: crate::Sha256,
    /// A path from the host's root. It is not stored, so that it can follow the server's address.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub url: String,
}
