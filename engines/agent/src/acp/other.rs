//! Whichever agent the administrator names. We cannot know how to switch its tools off.

use std::env;

use secrecy::ExposeSecret;

use super::{Command, session};
use crate::{Launch, LaunchError, Provider, Service, cli::Cli, tools::Grant};

pub static OTHER: Provider = Provider {
    id: "acp",
    name: CLI.name,
    services: &[Service::Anthropic, Service::OpenAi, Service::Compatible, Service::Google],
    steers: false,
    keeps_own_tools: true,
    confines_own_tools: true,
    cli: Some(&CLI),
    start: |launch| Box::pin(session::start(launch, prepare)),
    start_in_terminal: None,
};

const CLI: Cli = Cli {
    name: "Another ACP agent",
    command: "",
    setting: "AGENTWORKS_ACP",
    install: "its own installer, then set AGENTWORKS_ACP and AGENTWORKS_ACP_ARGS",
    environment: &[],
    sign_in: None,
    hosts: &[],
};

fn prepare(launch: &Launch, _: &Grant) -> Result<Command, LaunchError> {
    let key = super::key_of(&CLI, launch)?;
    let (prefix, address) = match key.service {
        Service::Anthropic => ("ANTHROPIC", "ANTHROPIC_BASE_URL"),
        Service::OpenAi | Service::Compatible => ("OPENAI", "OPENAI_BASE_URL"),
        Service::Google => ("GEMINI", "GOOGLE_GEMINI_BASE_URL"),
        Service::Cursor => ("CURSOR", "CURSOR_API_ENDPOINT"),
    };
    let command = Command::new(&CLI, launch)?;
    let mut sandbox = command.sandbox.env(format!("{prefix}_API_KEY"), key.secret.expose_secret());
    if let Some(url) = &key.base_url {
        sandbox = sandbox.env(address, url);
    }
    if let Some(model) = &launch.model {
        sandbox = sandbox.env(format!("{prefix}_MODEL"), model);
    }
    let arguments = env::var("AGENTWORKS_ACP_ARGS").unwrap_or_default();
    Ok(Command { sandbox, arguments: arguments.split_whitespace().map(String::from).collect(), ..command })
}
