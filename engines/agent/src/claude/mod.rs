//! Claude Code, with our tools and, if the policy allows, a few of its own.

mod permission;
mod stream;
mod tmux;
mod wire;

use std::{
    fs,
    path::{Path, PathBuf},
};

use agentworks_sandbox::Sandbox;
use secrecy::ExposeSecret;
use serde_json::json;

use crate::{
    Credential, Launch, LaunchError, Provider, Service,
    cli::{CONFIG, Cli, SignIn},
    confinement::Confinement,
    tools::{CALL_SECONDS, Grant, SERVER_NAME, TOKEN_VARIABLE},
};

pub static PROVIDER: Provider = Provider {
    id: "claude-code",
    name: CLI.name,
    services: &[Service::Anthropic],
    steers: true,
    keeps_own_tools: false,
    confines_own_tools: true,
    cli: Some(&CLI),
    start: |launch| Box::pin(stream::start(launch)),
    start_in_terminal: Some(|launch| Box::pin(tmux::start(launch))),
};

const CLI: Cli = Cli {
    name: "Claude Code",
    command: "claude",
    setting: "AGENTWORKS_CLAUDE",
    install: "npm install -g @anthropic-ai/claude-code",
    environment: &[
        ("CLAUDE_CONFIG_DIR", CONFIG),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("ENABLE_TOOL_SEARCH", "false"),
        ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
        ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
        // The default retries a wrong key for three minutes.
        ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ],
    sign_in: Some(SignIn { arguments: &["auth", "login"], file: ".credentials.json" }),
    hosts: &["api.anthropic.com", "platform.claude.com"],
};

const FLAGS: &[&[&str]] = &[
    // No setting, hook, skill or MCP server but ours, wherever it is planted.
    &["--strict-mcp-config", "--setting-sources", "", "--disable-slash-commands"],
    // Otherwise a resumed conversation keeps the prompt that it began with.
    &["--system-prompt-snapshot", "off"],
];

const WITHOUT_OWN_TOOLS: [&str; 5] = ["--tools", "", "--restricted", "--permission-mode", "dontAsk"];
const OWN_TOOLS: &str = "Bash,Read,Edit,Write,Glob,Grep";

/// All that is the same on every transport.
struct Prepared {
    sandbox: Sandbox,
    program: PathBuf,
    arguments: Vec<String>,
    grant: Grant,
    has_history: bool,
}

fn prepare(launch: &Launch) -> Result<Prepared, LaunchError> {
    let Launch { config_dir, conversation, .. } = launch;
    let grant = launch.tool_server.grant(launch.tools.clone());
    // In a file, because arguments are limited in size and visible to every user of the machine.
    let (mut sandbox, program, home, prompt_file, flags) = if let Some(own_tools) = &launch.policy.own_tools {
        let Confinement { sandbox, program, home, .. } =
            Confinement::new(&CLI, launch, own_tools)?.with_file("prompt.md", &launch.system_prompt)?;
        // The end of such a task would start a turn that nobody asked for.
        let sandbox = sandbox.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        let mode = permission::mode(launch.policy.approvals, &launch.credential);
        let flags =
            vec!["--tools", OWN_TOOLS, "--permission-mode", mode, "--permission-prompt-tool", "stdio"];
        (sandbox, program, home, "prompt.md".into(), flags)
    } else {
        let (sandbox, program) = CLI.sandbox(config_dir)?;
        let prompt_file = prompt_file(conversation);
        fs::create_dir_all(config_dir.join("prompts"))?;
        fs::write(config_dir.join(&prompt_file), &launch.system_prompt)?;
        (sandbox, program, config_dir.clone(), prompt_file, WITHOUT_OWN_TOOLS.into())
    };
    sandbox = sandbox.env(TOKEN_VARIABLE, &grant.token);
    if let Credential::Key(key) = &launch.credential {
        sandbox = sandbox.env("ANTHROPIC_API_KEY", key.secret.expose_secret());
        if let Some(url) = &key.base_url {
            sandbox = sandbox.env("ANTHROPIC_BASE_URL", url);
        }
    }

    let headers = json!({"Authorization": format!("Bearer ${{{TOKEN_VARIABLE}}}")});
    let tools =
        json!({"type": "http", "url": grant.url(), "timeout": CALL_SECONDS * 1000, "headers": headers});
    // The CLI refuses to resume a conversation that it has not saved, and to start one that it has.
    let has_history = transcript(&home, conversation).is_some();
    let options = [
        Some(("--system-prompt-file", format!("{CONFIG}/{prompt_file}"))),
        Some(("--mcp-config", json!({"mcpServers": {SERVER_NAME: tools}}).to_string())),
        Some(("--allowedTools", format!("mcp__{SERVER_NAME}"))),
        Some((if has_history { "--resume" } else { "--session-id" }, conversation.clone())),
        launch.model.clone().map(|model| ("--model", model)),
    ];
    let mut arguments: Vec<String> = FLAGS.concat().into_iter().chain(flags).map(String::from).collect();
    arguments.extend(options.into_iter().flatten().flat_map(|(flag, value)| [flag.into(), value]));
    Ok(Prepared { sandbox, program, arguments, grant, has_history })
}

pub fn files(config_dir: &Path, conversation: &str) -> impl Iterator<Item = PathBuf> {
    transcript(config_dir, conversation).into_iter().chain([config_dir.join(prompt_file(conversation))])
}

fn prompt_file(conversation: &str) -> String {
    format!("prompts/{conversation}.md")
}

fn transcript(config_dir: &Path, conversation: &str) -> Option<PathBuf> {
    let folders = fs::read_dir(config_dir.join("projects")).ok()?.flatten();
    folders.map(|folder| folder.path().join(format!("{conversation}.jsonl"))).find(|file| file.is_file())
}
