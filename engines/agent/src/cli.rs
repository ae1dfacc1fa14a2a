//! Finds an agent's program, and builds the sandbox that it runs in.

use std::{
    env,
    fs::{self, DirBuilder},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use agentworks_sandbox::Sandbox;

use crate::LaunchError;

/// Where a CLI sees its config folder.
pub const CONFIG: &str = "/config";
/// A CLI tells the model its working folder, so that has the name which the shell gives the project.
pub const PROJECT: &str = "/project";

#[derive(Debug)]
pub struct Cli {
    pub name: &'static str,
    /// Its name on `PATH`.
    pub command: &'static str,
    /// The setting that names another copy.
    pub setting: &'static str,
    /// The command that installs it.
    pub install: &'static str,
    /// Set whenever it runs.
    pub environment: &'static [(&'static str, &'static str)],
    pub sign_in: Option<SignIn>,
}

#[derive(Debug)]
pub struct SignIn {
    pub arguments: &'static [&'static str],
    /// Where in the config folder it is kept.
    pub file: &'static str,
}

impl Cli {
    pub fn find(&self) -> Result<PathBuf, LaunchError> {
        let missing = LaunchError::NotInstalled { name: self.name, install: self.install };
        let program = which::which(env::var_os(self.setting).unwrap_or_else(|| self.command.into()));
        Ok(fs::canonicalize(program.map_err(|_| missing)?)?)
    }

    /// A sandbox that holds the CLI, its config folder and the network, and the CLI's path in it.
    pub fn sandbox(&self, config_dir: &Path) -> Result<(Sandbox, PathBuf), LaunchError> {
        DirBuilder::new().recursive(true).mode(0o700).create(config_dir)?;
        let program = self.find()?;
        // An npm package loads its neighbours.
        let packages = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
        let files = packages.unwrap_or(&program);
        let mut sandbox = Sandbox::new().with_network().read_only(files, files);
        if packages.is_some() {
            sandbox = with_node(sandbox);
        }
        let sandbox = sandbox.writable(config_dir, CONFIG).empty_dir(PROJECT).working_dir(PROJECT);
        let sandbox =
            self.environment.iter().fold(sandbox, |sandbox, (name, value)| sandbox.env(name, value));
        Ok((sandbox, program))
    }
}

/// Adds Node.js, wherever it is installed, and nothing else of that place but its libraries.
fn with_node(sandbox: Sandbox) -> Sandbox {
    let Some(node) = which::which("node").ok().and_then(|node| fs::canonicalize(node).ok()) else {
        return sandbox;
    };
    let Some(folder) = node.parent() else { return sandbox };
    let sandbox = sandbox.env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", folder.display()));
    if Sandbox::always_exposes(&node) {
        return sandbox;
    }
    let libraries = Some(folder.with_file_name("lib")).filter(|libraries| libraries.is_dir());
    libraries.iter().chain([&node]).fold(sandbox, |sandbox, path| sandbox.read_only(path, path))
}
