//! Codex's app server, with our tools and, if the policy allows, its own shell.
//!
//! The tools go over the pipe, because with any MCP server Codex adds three tools of its own.

mod catalog;
mod failure;
mod home;
mod permission;
mod wire;

use std::{
    env::consts::ARCH,
    path::{Path, PathBuf},
};

use secrecy::ExposeSecret;
use serde_json::{Value, json};

use self::{home::Home, permission::Questions, wire::Wire};
use crate::{
    Approvals, Credential, Launch, LaunchError, Provider, Service, Session,
    cli::{CONFIG, Cli, PROJECT, SignIn},
    confinement::Confinement,
    driver::drive,
    pipe::Pipe,
};

pub static PROVIDER: Provider = Provider {
    id: "codex",
    name: CLI.name,
    services: &[Service::OpenAi],
    steers: true,
    keeps_own_tools: false,
    confines_own_tools: true,
    cli: Some(&CLI),
    start: |launch| Box::pin(start(launch)),
    start_in_terminal: None,
};

const CLI: Cli = Cli {
    name: "Codex",
    command: "codex",
    setting: "AGENTWORKS_CODEX",
    install: "npm install -g @openai/codex",
    environment: &[("CODEX_HOME", CONFIG)],
    // The other way needs a browser on the server.
    sign_in: Some(SignIn { arguments: &["login", "--device-auth"], file: home::SIGN_IN }),
    hosts: &["api.openai.com", "auth.openai.com", "chatgpt.com"],
};

const CATALOG: &str = "/models.json";

async fn start(launch: Launch) -> Result<Box<dyn Session>, LaunchError> {
    let (sandbox, launcher) = CLI.sandbox(&launch.config_dir)?;
    let program = native_program(&launcher).unwrap_or(launcher);
    let catalog = catalog::prepare(&sandbox, &program, &launch.config_dir).await?;
    let tools = launch.tools.definitions.iter().map(|tool| {
        json!({"type": "function", "name": tool.name, "description": tool.description, "inputSchema": tool.input_schema})
    });
    let (mut sandbox, folder, project) = if let Some(own_tools) = &launch.policy.own_tools {
        let confinement = Confinement::new(&CLI, &launch, own_tools)?;
        let config = home::config(&launch, CATALOG, &confinement.project);
        // A rule that it wrote for itself would let a command run unasked.
        let Confinement { sandbox, folder, project, .. } =
            confinement.with_file("config.toml", &config)?.without_config("rules")?;
        (sandbox.read_only(launch.config_dir.join(catalog), CATALOG), folder, project)
    } else {
        let (folder, inside) = Home::furnish(&launch, &catalog)?;
        (sandbox.env("CODEX_HOME", inside), folder, PROJECT.into())
    };
    let home = Home::open(&launch, &folder, tools.collect::<Value>());
    if let Credential::Key(key) = &launch.credential {
        sandbox = sandbox.env(home::KEY_VARIABLE, key.secret.expose_secret());
    }
    let pipe = Pipe::new(CLI.name, sandbox.spawn(program, ["app-server"]).await?)?;

    // The last is Codex's own sandbox, which cannot start inside ours when the server is root. Without it,
    // only `untrusted` has commands reviewed.
    let (asks, reviewer, inner) = match launch.policy.approvals {
        _ if launch.policy.own_tools.is_none() => ("never", "user", "read-only"),
        Approvals::ProviderAuto => ("untrusted", "auto_review", "danger-full-access"),
        Approvals::Ask => ("untrusted", "user", "danger-full-access"),
        Approvals::ApproveAll => ("on-request", "user", "danger-full-access"),
    };
    let settings = json!({
        "cwd": project, "approvalPolicy": asks, "approvalsReviewer": reviewer, "sandbox": inner,
        "modelProvider": home.provider, "model": launch.model, "baseInstructions": launch.system_prompt,
    });
    let has_history = home.thread.is_some();
    Ok(drive(pipe, Wire::new(home, settings, launch.tools, Questions::new(launch.approve)), has_history))
}

/// The npm command only starts Node.js to find this.
fn native_program(launcher: &Path) -> Option<PathBuf> {
    let package =
        format!("node_modules/@openai/codex-linux-{}", if ARCH == "x86_64" { "x64" } else { "arm64" });
    let program = format!("{package}/vendor/{ARCH}-unknown-linux-musl/bin/codex");
    let is_script = launcher.extension().is_some_and(|extension| extension == "js");
    // The sandbox shows the outermost `node_modules`, and nothing above it.
    let shown = launcher.ancestors().filter(|folder| is_script && folder.ends_with("node_modules")).last()?;
    launcher
        .ancestors()
        .map(|folder| folder.join(&program))
        .find(|file| file.starts_with(shown) && file.is_file())
}
