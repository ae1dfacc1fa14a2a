//! Checks and confines the pages that agents build. The checks are advice, which saves the agent a broken page.
//! The headers are the guard.

mod headers;
mod manifest;

use std::collections::BTreeMap;

pub use agentworks_manifest::UiCapability;
pub use headers::headers;
pub use manifest::{Manifest, Slot, Surface};

pub const MAX_FILES: usize = 200;
pub const MAX_FILE_BYTES: u64 = 5_000_000;
pub const MAX_TOTAL_BYTES: u64 = 20_000_000;

pub fn check(files: &BTreeMap<String, Vec<u8>>) -> Result<Manifest, Vec<String>> {
    let yaml = files.get("manifest.yaml").map_or(&[][..], Vec::as_slice);
    serde_yaml::from_slice(yaml).map_err(|error| vec![format!("ui/manifest.yaml: {error}.")])
}

pub fn check_report(_name: &str, _html: &[u8]) -> Result<(), Vec<String>> {
    Ok(())
}

pub fn with_script(html: &[u8], script: &str) -> Vec<u8> {
    [b"<!doctype html><script>", script.as_bytes(), b"</script>", html].concat()
}
