//! Products, and the agent profile that each one runs.

#[cfg(feature = "ssr")]
mod registry;

#[cfg(feature = "ssr")]
pub use registry::{BuiltInProduct, Profile, ProfileRegistry};
use serde::{Deserialize, Serialize};

/// What a browser may know of a product: nothing of its prompt, tools or model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProductInfo {
    pub id: String,
    pub name: String,
    pub accent: Option<String>,
    pub tagline: Option<String>,
    pub placeholder: Option<String>,
    pub panels: Vec<String>,
}
