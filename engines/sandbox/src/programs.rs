//! Finds programs on the host, and makes them visible in a sandbox.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::Sandbox;

#[derive(Debug, thiserror::Error)]
#[error(
    "{name} was not found. Install it with: sudo apt-get install {package}, or set {setting} to its path"
)]
pub struct MissingProgram {
    pub name: &'static str,
    pub package: &'static str,
    pub setting: &'static str,
}

pub fn chromium() -> Result<PathBuf, MissingProgram> {
    let (package, setting) = ("chromium-headless-shell", "AGENTWORKS_CHROMIUM");
    let found = find_program(setting, &[package, "chrome-headless-shell"]);
    found.ok_or(MissingProgram { name: "Chromium's headless shell", package, setting })
}

/// The program that the variable `setting` names or, if it is not set, the first of `names` on the path.
pub fn find_program(setting: &str, names: &[&str]) -> Option<PathBuf> {
    match env::var_os(setting).filter(|value| !value.is_empty()) {
        Some(path) => locate_program(path),
        None => names.iter().find_map(locate_program),
    }
}

/// Follows links, because their targets are what a sandbox has to see.
pub fn locate_program(program: impl AsRef<Path>) -> Option<PathBuf> {
    which::which(program.as_ref()).ok()?.canonicalize().ok()
}

impl Sandbox {
    /// Mounts the folder of `program`, where its libraries and data lie, unless every sandbox has it.
    pub fn with_program(self, program: &Path) -> Self {
        match program.parent() {
            Some(folder) if !Self::always_exposes(folder) => self.read_only(folder, folder),
            _ => self,
        }
    }
}
