//! Checks and confines the pages that agents build. The checks are advice, which saves the agent a broken page.
//! The headers are the guard.

mod accessibility;
mod check;
mod css;
mod declaration;
mod folder;
mod headers;
mod html;
mod imports;
mod inject;
mod manifest;
mod problems;
mod reference;
mod text;
mod yaml;

pub use agentworks_manifest::UiCapability;
pub use check::{check, check_report};
pub use folder::{MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES};
pub use headers::headers;
pub use inject::with_script;
pub use manifest::{Manifest, Slot, Surface};
