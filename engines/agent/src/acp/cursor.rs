//! Cursor's CLI, whose own tools cannot be switched off.

use secrecy::ExposeSecret;

use super::{Command, session};
use crate::{Launch, LaunchError, Provider, Service, cli::Cli, tools::Grant};

pub static CURSOR: Provider = Provider {
    id: "cursor",
    name: CLI.name,
    services: &[Service::Cursor],
    steers: false,
    keeps_own_tools: true,
    confines_own_tools: true,
    cli: Some(&CLI),
    start: |launch| Box::pin(session::start(launch, prepare)),
    start_in_terminal: None,
};

const CLI: Cli = Cli {
    name: "Cursor",
    // It is also installed as `agent`, but so are other programs.
    command: "cursor-agent",
    setting: "AGENTWORKS_CURSOR",
    install: "curl -fsS https://cursor.com/install | bash",
    environment: &[("NO_OPEN_BROWSER", "1")],
    sign_in: None,
    hosts: &["api2.cursor.sh", "agent.api5.cursor.sh", "agentn.api5.cursor.sh"],
};

fn prepare(launch: &Launch, _: &Grant) -> Result<Command, LaunchError> {
    let key = super::key_of(&CLI, launch)?;
    let command = Command::new(&CLI, launch)?;
    let mut sandbox = command.sandbox.env("CURSOR_API_KEY", key.secret.expose_secret());
    // The program is a script, beside the code that it runs.
    if let Some(folder) = command.program.parent().filter(|folder| folder.join("index.js").is_file()) {
        sandbox = sandbox.read_only(folder, folder);
    }
    let endpoint = key.base_url.iter().flat_map(|url| ["-e", url]);
    let model = launch.model.iter().flat_map(|model| ["--model", model]);
    let arguments = endpoint.chain(model).chain(["--approve-mcps", "acp"]).map(String::from).collect();
    Ok(Command { sandbox, arguments, ..command })
}
