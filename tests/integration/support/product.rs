//! A product that a test writes for itself. Its id is `shop`.

use std::{fs, path::PathBuf};

use tempfile::TempDir;

use super::{Project, Server};

pub struct ProductFolder(pub TempDir);

impl ProductFolder {
    /// `lines` follow the keys that every profile has: indented they are the profile's, else the product's.
    pub fn new(tools: &str, lines: &str) -> Self {
        let this = Self(TempDir::new().unwrap());
        this.put("prompt.md", "You keep a shop.");
        this.declare(tools, lines);
        this
    }

    pub fn declare(&self, tools: &str, lines: &str) {
        let policy = if tools.is_empty() {
            String::new()
        } else {
            format!("  tool_policy: {{ mode: allowlist, enabled: [{tools}] }}\n")
        };
        let head = "schema_version: 2\nprompt: { file: prompt.md }\nprofile:\n  id: shop\n  name: Shop\n  version: 1\n";
        self.put("product.yaml", &format!("{head}{policy}{lines}\n"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("shop").join(name)
    }

    pub fn put(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub async fn serve(&self, provider: &str) -> (Server, Project) {
        self.serve_with(provider, &[]).await
    }

    /// `variables` are added to the server's environment.
    pub async fn serve_with(&self, provider: &str, variables: &[(&str, &str)]) -> (Server, Project) {
        Server::start_with(&["--products", self.0.path().to_str().unwrap()], variables)
            .await
            .set_up(provider, "shop")
            .await
    }
}
