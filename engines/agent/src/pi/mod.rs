//! Pi in RPC mode, locked down to our tools.
//!
//! The tools go over the pipe, through an extension. Pi's own MCP client carries on without a server that
//! is slow to answer, and takes a message that begins with `/mcp` for a command.

mod failure;
mod wire;

use std::fs;

use secrecy::ExposeSecret;
use serde_json::{Value, json};

use self::wire::Wire;
use crate::{
    Credential, Key, Launch, LaunchError, Provider, Service, Session,
    cli::{CONFIG, Cli},
    driver::drive,
    pipe::Pipe,
};

pub static PROVIDER: Provider = Provider {
    id: "pi",
    name: CLI.name,
    services: &[Service::Anthropic, Service::OpenAi, Service::Compatible],
    steers: true,
    keeps_own_tools: false,
    confines_own_tools: false,
    cli: Some(&CLI),
    start: |launch| Box::pin(start(launch)),
    start_in_terminal: None,
};

const CLI: Cli = Cli {
    name: "Pi",
    command: "pi",
    setting: "AGENTWORKS_PI",
    install: "npm install -g @earendil-works/pi-coding-agent",
    environment: &[("PI_TELEMETRY", "0")],
    // Pi can borrow a Claude subscription, which Anthropic's terms do not allow.
    sign_in: None,
    hosts: &[],
};

const FLAGS: &str = "--mode rpc --offline --no-builtin-tools --no-extensions --no-skills \
    --no-prompt-templates --no-themes --no-context-files --no-approve";
const KEY_VARIABLE: &str = "MODEL_KEY";
/// Pi moves any session that it finds at the top of its folder.
const SESSION: &str = "sessions/conversation.jsonl";
const EXTENSION: &str = "tools.mjs";

async fn start(launch: Launch) -> Result<Box<dyn Session>, LaunchError> {
    let Credential::Key(key) = &launch.credential else {
        return Err(LaunchError::Unsupported { name: CLI.name, lacks: "sign-in of its own. Give it a key" });
    };
    let (sandbox, program) = CLI.sandbox(&launch.config_dir)?;
    let model = launch.model;
    if model.is_none() && key.service == Service::Compatible {
        return Err(LaunchError::Unsupported { name: CLI.name, lacks: "default model for this server" });
    }

    // Pi reads all of these from one folder, so conversations cannot share it.
    let name = format!("conversations/{}", launch.conversation);
    let (folder, inside) = (launch.config_dir.join(&name), format!("{CONFIG}/{name}"));
    let tools = launch.tools.definitions.iter();
    let tools = tools.map(
        |tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema}),
    );
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("SYSTEM.md"), &launch.system_prompt)?;
    fs::write(folder.join("settings.json"), settings(key).to_string())?;
    fs::write(folder.join("models.json"), models(key, model.as_deref()).to_string())?;
    fs::write(folder.join("tools.json"), tools.collect::<Value>().to_string())?;
    fs::write(folder.join(EXTENSION), include_str!("tools.mjs"))?;
    let has_history = fs::metadata(folder.join(SESSION)).is_ok_and(|file| file.len() > 0);

    let options = [
        Some(("--session", format!("{inside}/{SESSION}"))),
        Some(("--extension", format!("{inside}/{EXTENSION}"))),
        Some(("--agent-dir", inside)),
        model.map(|model| ("--model", format!("{}/{model}", key.service.id()))),
    ];
    let options = options.into_iter().flatten().flat_map(|(flag, value)| [flag.into(), value]);
    let arguments: Vec<String> = FLAGS.split(' ').map(String::from).chain(options).collect();
    // Pi will not use a server without a key, even one that asks for none.
    let secret = Some(key.secret.expose_secret()).filter(|secret| !secret.is_empty()).unwrap_or("none");
    let pipe = Pipe::new(CLI.name, sandbox.env(KEY_VARIABLE, secret).spawn(program, arguments).await?)?;
    Ok(drive(pipe, Wire::new(launch.tools, key.service != Service::Compatible), has_history))
}

fn settings(key: &Key) -> Value {
    json!({
        "defaultProvider": key.service.id(),
        "steeringMode": "all",
        // It would spend the user's money between turns.
        "cacheWarming": "off",
        // The default takes a quarter of a minute to report a failure.
        "retry": {"maxRetries": 2, "baseDelayMs": 400},
    })
}

/// Pi knows Anthropic and OpenAI by the same ids as we do, with their models and prices.
fn models(key: &Key, model: Option<&str>) -> Value {
    let mut provider = json!({"baseUrl": key.url(), "apiKey": format!("${KEY_VARIABLE}")});
    // Otherwise Pi adds a tool of its own, and keeps a resumed conversation's old prompt and tools.
    provider["compat"] = json!({"supportsMidConvoSystemMessages": false});
    if key.service == Service::Compatible {
        provider["api"] = "openai-completions".into();
        provider["compat"] = json!({"supportsDeveloperRole": false, "supportsStore": false});
        provider["models"] = json!([{"id": model, "input": ["text", "image"]}]);
    }
    json!({"providers": {key.service.id(): provider}})
}
