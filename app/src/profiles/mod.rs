//! Products, and the agent profile that each one runs.

#[cfg(feature = "ssr")]
mod options;
#[cfg(feature = "ssr")]
mod registry;
#[cfg(feature = "ssr")]
mod source;

use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
pub use {
    options::ProviderOption,
    registry::{Profile, ProfileRegistry},
    source::BuiltInProduct,
};

/// A suggested action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub name: String,
    pub description: Option<String>,
    pub prompt: String,
}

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
