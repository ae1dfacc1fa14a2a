//! The sandbox of a CLI whose own tools are switched on.
//!
//! Such an agent can change all that its config folder holds. So that folder is for one conversation,
//! and what we hand the agent lies beside it, where the agent cannot leave a link for us to follow.

mod files;
mod network;
#[cfg(test)]
mod tests;

use std::{
    fs::{self, DirBuilder},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use agentworks_sandbox::Sandbox;

use crate::{
    Credential, Launch, LaunchError, OwnTools, Security,
    cli::{CONFIG, Cli, PROJECT},
};

pub const FOLDER: &str = "own-tools";

pub struct Confinement {
    pub sandbox: Sandbox,
    pub program: PathBuf,
    /// Where the agent sees the project.
    pub project: String,
    /// Ours, which the agent does not see.
    pub folder: PathBuf,
    /// The agent's, which it sees as its config folder.
    pub home: PathBuf,
    workspace: PathBuf,
    empty: PathBuf,
}

impl Confinement {
    pub fn new(cli: &Cli, launch: &Launch, own_tools: &OwnTools) -> Result<Self, LaunchError> {
        let folder = launch.config_dir.join(FOLDER).join(&launch.conversation);
        let [home, empty] = ["home", "empty"].map(|name| folder.join(name));
        for folder in [&home, &empty] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        let workspace = fs::canonicalize(&own_tools.workspace)?;
        let (sandbox, program) = cli.bare_sandbox()?;
        let (sandbox, project) = if launch.policy.security == Security::Compatibility {
            (files::with_machine(sandbox.with_network(), &empty)?, workspace.to_string_lossy().into_owned())
        } else {
            (network::through_proxy(sandbox, cli, launch, own_tools)?, PROJECT.into())
        };
        let sandbox = files::with_project(sandbox, &workspace, own_tools, Path::new(&project))?;
        let mut sandbox = sandbox.writable(&home, CONFIG).working_dir(&project);
        if let Some(sign_in) = &cli.sign_in {
            clear(&home.join(sign_in.file))?;
            let file = launch.config_dir.join(sign_in.file);
            if matches!(launch.credential, Credential::CliLogin) && file.is_file() {
                // Writable, because the CLI renews it.
                sandbox = sandbox.writable(file, Path::new(CONFIG).join(sign_in.file));
            }
        }
        Ok(Self { sandbox, program, project, folder, home, workspace, empty })
    }

    /// Puts a file of ours in the agent's config folder, where the agent cannot change it.
    pub fn with_file(mut self, name: &str, content: &str) -> io::Result<Self> {
        fs::write(self.folder.join(name), content)?;
        clear(&self.home.join(name))?;
        self.sandbox = self.sandbox.read_only(self.folder.join(name), Path::new(CONFIG).join(name));
        Ok(self)
    }

    /// Keeps a folder of the agent's config folder empty.
    pub fn without_config(mut self, name: &str) -> io::Result<Self> {
        files::ensure_folder(&self.home.join(name))?;
        self.sandbox = self.sandbox.read_only(&self.empty, Path::new(CONFIG).join(name));
        Ok(self)
    }

    /// Keeps a top-level folder of the project empty, as the agent sees it.
    pub fn without_in_project(mut self, name: &str) -> io::Result<Self> {
        files::ensure_folder(&self.workspace.join(name))?;
        self.sandbox = self.sandbox.read_only(&self.empty, Path::new(&self.project).join(name));
        Ok(self)
    }
}

/// Makes way for a mount, which would follow a link.
fn clear(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
