//! Codex's list of models, without the tools that it attaches to each. No setting removes those.

use std::{fs, io, os::unix::fs::MetadataExt, path::Path, time::Duration};

use agentworks_sandbox::Sandbox;
use serde_json::{Value, json};
use tokio::time::timeout;
use uuid::Uuid;

use crate::LaunchError;

/// Writes the list once for each build of Codex, and returns its name in the config folder.
pub async fn prepare(sandbox: &Sandbox, program: &Path, config_dir: &Path) -> Result<String, LaunchError> {
    let build = fs::metadata(program)?;
    let name = format!("models-{}-{}.json", build.len(), build.ctime());
    if !config_dir.join(&name).is_file() {
        let sandbox = sandbox.clone().empty_dir("/codex").env("CODEX_HOME", "/codex");
        let listing = sandbox.spawn(program, ["debug", "models", "--bundled"]).await?.wait_with_output();
        let listing = timeout(Duration::from_secs(20), listing).await.map_err(io::Error::from)??;
        let catalog = without_tools(&listing.stdout).ok_or(LaunchError::Unsupported {
            name: "This version of Codex",
            lacks: "list of models. Update it",
        })?;
        // Another conversation may be starting, and must not read half of it.
        let draft = config_dir.join(Uuid::new_v4().to_string());
        fs::write(&draft, catalog.to_string())?;
        fs::rename(draft, config_dir.join(&name))?;
    }
    Ok(name)
}

fn without_tools(listing: &[u8]) -> Option<Value> {
    let mut catalog: Value = serde_json::from_slice(listing).ok()?;
    for model in catalog.get_mut("models")?.as_array_mut()? {
        let model = model.as_object_mut()?;
        model.remove("multi_agent_version");
        let changes = [
            ("tool_mode", json!("direct")),
            ("apply_patch_tool_type", Value::Null),
            ("supports_search_tool", json!(false)),
            ("experimental_supported_tools", json!([])),
        ];
        model.extend(changes.map(|(name, value)| (name.to_owned(), value)));
    }
    Some(catalog)
}
