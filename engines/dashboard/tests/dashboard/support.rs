//! A sound dashboard that each test spoils in its own way.

use std::collections::BTreeMap;

use agentworks_dashboard::check;

pub const MANIFEST: &str = "\
schema_version: 1
id: studio
surfaces:
  - id: overview
    title: Overview
    slot: workspace-main
";
pub const HEAD: &str = "<!doctype html><html lang=en><title>Studio</title>";
pub const NONE: [&str; 0] = [];

pub struct Ui(pub BTreeMap<String, Vec<u8>>);

impl Ui {
    /// `body` starts on line 1.
    pub fn of(body: &str) -> Self {
        Self(BTreeMap::new()).with("manifest.yaml", MANIFEST).with("index.html", format!("{HEAD}{body}"))
    }

    pub fn with(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path.into(), bytes.into());
        self
    }

    pub fn problems(&self) -> Vec<String> {
        check(&self.0).err().inspect(|problems| assert!(!problems.is_empty())).unwrap_or_default()
    }
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
