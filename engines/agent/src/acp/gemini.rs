//! Gemini CLI, locked down to our tools.

use std::fs;

use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::{Command, home, session};
use crate::{
    Launch, LaunchError, Provider, Service,
    cli::{CONFIG, Cli},
    tools::{CALL_SECONDS, Grant, SERVER_NAME, TOKEN_VARIABLE},
};

pub static GEMINI: Provider = Provider {
    id: "gemini",
    name: CLI.name,
    services: &[Service::Google],
    steers: false,
    keeps_own_tools: false,
    confines_own_tools: false,
    cli: Some(&CLI),
    start: |launch| Box::pin(session::start(launch, prepare)),
    start_in_terminal: None,
};

const CLI: Cli = Cli {
    name: "Gemini CLI",
    command: "gemini",
    setting: "AGENTWORKS_GEMINI",
    install: "npm install -g @google/gemini-cli",
    environment: &[
        // It would start a second copy of itself, only to raise Node's memory limit.
        ("GEMINI_CLI_NO_RELAUNCH", "1"),
        // In a folder that it does not trust, it connects to no MCP server. This one is empty.
        ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
    ],
    sign_in: None,
    hosts: &[],
};

fn prepare(launch: &Launch, grant: &Grant) -> Result<Command, LaunchError> {
    let key = super::key_of(&CLI, launch)?;
    let command = Command::new(&CLI, launch)?;
    let folder = home(launch).join(".gemini");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("settings.json"), settings(grant).to_string())?;
    fs::write(folder.join("system.md"), &launch.system_prompt)?;
    let sandbox = command
        .sandbox
        .env("GEMINI_SYSTEM_MD", format!("{CONFIG}/.gemini/system.md"))
        .env("GEMINI_API_KEY", key.secret.expose_secret())
        .env("GOOGLE_GEMINI_BASE_URL", key.url())
        // Its own default asks a second model, before each message, which model to use.
        .env("GEMINI_MODEL", launch.model.as_deref().unwrap_or("pro"))
        .env(TOKEN_VARIABLE, &grant.token);
    let arguments = ["--acp", "--extensions", "none"].map(String::from).into();
    Ok(Command { sandbox, arguments, is_configured: true, ..command })
}

fn settings(grant: &Grant) -> Value {
    let headers = json!({"Authorization": format!("Bearer ${{{TOKEN_VARIABLE}}}")});
    json!({
        // Here and not over the protocol, which cannot raise the limit of ten minutes to a call.
        "mcpServers": {SERVER_NAME: {"httpUrl": grant.url(), "headers": headers, "timeout": CALL_SECONDS * 1000}},
        // An empty `core` denies our tools too. A rule that names our server fails to match under ACP.
        "tools": {"core": [], "allowed": ["mcp_*"], "useRipgrep": false},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {
            "enableAutoUpdate": false,
            "enableAutoUpdateNotification": false,
            "maxAttempts": 2,
            "plan": {"enabled": false},
            // It would delete a conversation that has rested for a month.
            "sessionRetention": {"enabled": false},
        },
        "privacy": {"usageStatisticsEnabled": false},
        "telemetry": {"enabled": false},
        "context": {"includeDirectoryTree": false},
        // It takes repeated calls, such as waiting for a render, for a loop.
        "model": {"disableLoopDetection": true},
        "skills": {"enabled": false},
        "hooksConfig": {"enabled": false},
        "experimental": {"enableAgents": false, "autoMemory": false},
    })
}
