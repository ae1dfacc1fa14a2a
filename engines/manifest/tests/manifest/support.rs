//! A product's folder, to change and load.

use std::collections::BTreeMap;

use agentworks_manifest::{FILE, Problems, Product, load};

/// Seven lines that end inside `profile`.
pub const SMALLEST: &str = "schema_version: 2
prompt: { file: prompts/system.md }
profile:
  id: recipes
  name: Recipes
  version: 1
  tool_policy: { mode: allowlist, enabled: [read_file] }
";
pub const PROMPT: &str = "prompts/system.md";
pub const SKILL: &str = "skills/baking/SKILL.md";
pub const BAKING: &str = "---\nname: baking\ndescription: Bread.\n---\n\nKnead.\n";

pub struct Folder(BTreeMap<&'static str, Vec<u8>>);

impl Folder {
    pub fn of(manifest: &str) -> Self {
        Self(BTreeMap::new()).with(FILE, manifest).with(PROMPT, "Cook.\n").with(SKILL, BAKING)
    }

    /// The smallest product, with more from line 8 on.
    pub fn adding(lines: &str) -> Self {
        Self::of(&format!("{SMALLEST}{lines}\n"))
    }

    pub fn with(mut self, path: &'static str, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path, bytes.into());
        self
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.get(path).cloned()
    }

    pub fn load(&self) -> Result<Product, Problems> {
        load(|path| self.read(path), |_, _| {})
    }

    /// As `product validate` prints them.
    #[track_caller]
    pub fn problems(&self) -> Vec<String> {
        self.load().unwrap_err().0.iter().map(ToString::to_string).collect()
    }
}
