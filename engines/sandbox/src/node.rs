//! Shows Node.js to a sandbox.

use std::fs;

use crate::Sandbox;

impl Sandbox {
    /// Adds Node.js, wherever it is installed, and nothing else of that place but its libraries.
    pub fn with_node(self) -> Self {
        let Some(node) = which::which("node").ok().and_then(|node| fs::canonicalize(node).ok()) else {
            return self;
        };
        let Some(folder) = node.parent() else { return self };
        let sandbox = self.env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", folder.display()));
        if Self::always_exposes(&node) {
            return sandbox;
        }
        let libraries = Some(folder.with_file_name("lib")).filter(|libraries| libraries.is_dir());
        libraries.iter().chain([&node]).fold(sandbox, |sandbox, path| sandbox.read_only(path, path))
    }
}
