//! Claude Code, as a warm process on two-way stream-json.

mod account;
mod process;
mod wire;

use std::{
    env,
    fs::DirBuilder,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

pub use account::{KeyTest, forget_sign_in, is_subscription_token, sign_in, test_key};
use agentworks_sandbox::Sandbox;
pub use process::Session;

use crate::LaunchError;

const PROGRAM: &str = "/opt/claude";
const CONFIG: &str = "/config";

/// The CLI's executable: the one that `AGENTWORKS_CLAUDE` names, or `claude` on `PATH`.
pub fn installed() -> Option<PathBuf> {
    which::which(env::var_os("AGENTWORKS_CLAUDE").unwrap_or_else(|| "claude".into())).ok()
}

/// The CLI sees itself, its config folder and the network. It reaches a project only through our tools.
fn sandbox(config_dir: &Path) -> Result<Sandbox, LaunchError> {
    DirBuilder::new().recursive(true).mode(0o700).create(config_dir)?;
    Ok(Sandbox::new()
        .with_network()
        .read_only(installed().ok_or(LaunchError::NotInstalled)?, PROGRAM)
        .writable(config_dir, CONFIG)
        .env("CLAUDE_CONFIG_DIR", CONFIG)
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"))
}
