//! Agents that speak the Agent Client Protocol. No other module knows its library.

mod cursor;
mod driver;
mod gemini;
mod memory;
mod opening;
mod other;
mod report;
mod session;

use std::path::PathBuf;

use agentworks_sandbox::Sandbox;

pub use self::{cursor::CURSOR, gemini::GEMINI, other::OTHER};
use crate::{
    Launch, LaunchError,
    cli::{CONFIG, Cli},
    tools::Grant,
};

/// What sets one agent apart: how its process is to be started.
type Prepare = fn(&Launch, &Grant) -> Result<Command, LaunchError>;

struct Command {
    name: &'static str,
    sandbox: Sandbox,
    program: PathBuf,
    arguments: Vec<String>,
    /// It has been given our prompt, tools and model already, so the protocol need not carry them.
    is_configured: bool,
}

impl Command {
    fn new(cli: &Cli, launch: &Launch) -> Result<Self, LaunchError> {
        let (sandbox, program) = cli.sandbox(&home(launch))?;
        let sandbox = sandbox.env("HOME", CONFIG);
        Ok(Self { name: cli.name, sandbox, program, arguments: Vec::new(), is_configured: false })
    }
}

/// One for each conversation. Agents rewrite their settings without locks, and one with tools of its own
/// could otherwise read the conversations of the user's other projects.
fn home(launch: &Launch) -> PathBuf {
    launch.config_dir.join("conversations").join(&launch.conversation)
}
