//! Codex's folder for one conversation.
//!
//! Codex loads whatever servers and instructions its folder holds, and no switch stops that. So each
//! conversation has a folder that only we write to, and shares nothing but the sign-in.

use std::{
    fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::{
    Credential, Launch,
    cli::{CONFIG, PROJECT},
};

pub const SIGN_IN: &str = "auth.json";
pub const KEY_VARIABLE: &str = "MODEL_KEY";

pub struct Home {
    /// The name of the model service in Codex's settings.
    pub provider: &'static str,
    pub lacks_sign_in: bool,
    /// The thread that holds the conversation so far.
    pub thread: Option<String>,
    pub tools: Value,
    pub record: PathBuf,
}

impl Home {
    /// For a Codex without tools of its own. Returns the folder on the machine, and its path in the sandbox.
    pub fn furnish(launch: &Launch, catalog: &str) -> io::Result<(PathBuf, String)> {
        let name = format!("conversations/{}", launch.conversation);
        let folder = launch.config_dir.join(&name);
        fs::create_dir_all(&folder)?;
        let _ = fs::remove_file(folder.join(SIGN_IN));
        if matches!(launch.credential, Credential::CliLogin) {
            symlink(format!("../../{SIGN_IN}"), folder.join(SIGN_IN))?;
        }
        fs::write(folder.join("config.toml"), config(launch, &format!("{CONFIG}/{catalog}"), PROJECT))?;
        Ok((folder, format!("{CONFIG}/{name}")))
    }

    /// The agent must be unable to write to `folder`.
    pub fn open(launch: &Launch, folder: &Path, tools: Value) -> Self {
        let lacks_sign_in =
            matches!(launch.credential, Credential::CliLogin) && !launch.config_dir.join(SIGN_IN).exists();
        let record = folder.join("thread.json");
        let saved: Option<Value> =
            fs::read(&record).ok().and_then(|saved| serde_json::from_slice(&saved).ok());
        // A thread keeps the tools that it began with, so other tools need a new one.
        let saved = saved.filter(|saved| saved["tools"] == tools);
        let thread = saved.and_then(|saved| Some(saved["id"].as_str()?.to_owned()));
        Self { provider: provider(launch), lacks_sign_in, thread, tools, record }
    }

    /// Not before the thread has a message, for Codex does not save an empty one.
    pub fn remember(&mut self, thread: &str) {
        if self.thread.is_none() {
            self.thread = Some(thread.into());
            if let Err(error) =
                fs::write(&self.record, json!({"id": thread, "tools": self.tools}).to_string())
            {
                tracing::warn!(%error, "Codex's thread was not recorded, so it will not be resumed");
            }
        }
    }

    /// So that a thread which cannot be resumed fails only once.
    pub fn forget(&self) {
        let _ = fs::remove_file(&self.record);
    }
}

/// The paths are as Codex sees them.
pub fn config(launch: &Launch, catalog: &str, project: &str) -> String {
    // A JSON string is a TOML string too.
    let mut config =
        format!("model_provider = \"{}\"\nmodel_catalog_json = {}\n", provider(launch), json!(catalog));
    config += include_str!("config.toml");
    for feature in ["shell_tool", "unified_exec", "view_image"] {
        config += &format!("{feature} = {}\n", launch.policy.own_tools.is_some());
    }
    // Otherwise it loads the settings and servers that the project holds.
    config += &format!("[projects.{}]\ntrust_level = \"untrusted\"\n", json!(project));
    if let Credential::Key(key) = &launch.credential {
        // The two kinds of retry multiply, by default to half a minute.
        config += &format!(
            "[model_providers.keyed]\nname = \"keyed\"\nbase_url = {}\nenv_key = \"{KEY_VARIABLE}\"\n\
             request_max_retries = 0\nstream_max_retries = 2\n",
            json!(key.url())
        );
    }
    config
}

fn provider(launch: &Launch) -> &'static str {
    if matches!(launch.credential, Credential::CliLogin) { "openai" } else { "keyed" }
}
