//! Agents that speak the Agent Client Protocol. No other module knows its library.

mod cursor;
mod driver;
mod gemini;
mod memory;
mod opening;
mod other;
mod permission;
mod report;
mod session;

use std::path::PathBuf;

use agentworks_sandbox::Sandbox;

pub use self::{cursor::CURSOR, gemini::GEMINI, other::OTHER};
use crate::{
    Launch, LaunchError,
    cli::{CONFIG, Cli, PROJECT},
    confinement::Confinement,
    tools::Grant,
};

/// Where agents look in a project for settings, hooks and servers. The protocol has no switch for that.
const PROJECT_SETTINGS: [&str; 4] = [".claude", ".codex", ".cursor", ".gemini"];

/// What sets one agent apart: how its process is to be started.
type Prepare = fn(&Launch, &Grant) -> Result<Command, LaunchError>;

struct Command {
    name: &'static str,
    sandbox: Sandbox,
    program: PathBuf,
    arguments: Vec<String>,
    /// Where it sees the project.
    project: String,
    memory_file: PathBuf,
    /// It has been given our prompt, tools and model already, so the protocol need not carry them.
    is_configured: bool,
}

fn key_of<'a>(cli: &Cli, launch: &'a Launch) -> Result<&'a crate::Key, LaunchError> {
    match &launch.credential {
        crate::Credential::Key(key) => Ok(key),
        crate::Credential::CliLogin => {
            Err(LaunchError::Unsupported { name: cli.name, lacks: "sign-in here. Give it a key" })
        }
    }
}

impl Command {
    fn new(cli: &Cli, launch: &Launch) -> Result<Self, LaunchError> {
        let (sandbox, program, project, memory_file) = if let Some(own_tools) = &launch.policy.own_tools {
            let confinement = Confinement::new(cli, launch, own_tools)?;
            let Confinement { sandbox, program, project, folder, .. } =
                PROJECT_SETTINGS.into_iter().try_fold(confinement, Confinement::without_in_project)?;
            (sandbox, program, project, folder.join("memory.json"))
        } else {
            let (sandbox, program) = cli.sandbox(&home(launch))?;
            (sandbox, program, PROJECT.into(), home(launch).with_extension("json"))
        };
        let sandbox = sandbox.env("HOME", CONFIG);
        Ok(Self {
            name: cli.name,
            sandbox,
            program,
            arguments: Vec::new(),
            project,
            memory_file,
            is_configured: false,
        })
    }
}

/// One for each conversation. Agents rewrite their settings without locks.
fn home(launch: &Launch) -> PathBuf {
    launch.config_dir.join("conversations").join(&launch.conversation)
}
