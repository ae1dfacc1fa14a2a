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
    /// Those that it needs when it is given no address, with a key or with its own sign-in.
    pub hosts: &'static [&'static str],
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
        let (sandbox, program) = self.bare_sandbox()?;
        Ok((
            sandbox.with_network().writable(config_dir, CONFIG).empty_dir(PROJECT).working_dir(PROJECT),
            program,
        ))
    }

    /// The same with only the CLI.
    pub fn bare_sandbox(&self) -> Result<(Sandbox, PathBuf), LaunchError> {
        let program = self.find()?;
        // An npm package loads its neighbours.
        let packages = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
        let files = packages.unwrap_or(&program);
        let mut sandbox = Sandbox::new().read_only(files, files);
        if packages.is_some() {
            sandbox = sandbox.with_node();
        }
        let sandbox =
            self.environment.iter().fold(sandbox, |sandbox, (name, value)| sandbox.env(name, value));
        Ok((sandbox, program))
    }
}
