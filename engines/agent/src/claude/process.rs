//! One running Claude Code process, locked down to our tools.

use std::{fs, path::Path};

use agentworks_sandbox::read_bounded;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout},
    sync::mpsc,
};

use super::{
    CONFIG, PROGRAM, sandbox,
    wire::{TOOL_SERVER, Wire},
};
use crate::{Credential, Event, Failure, FailureKind, Launch, LaunchError};

const FLAGS: &[&[&str]] = &[
    &["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
    &["--include-partial-messages", "--replay-user-messages"],
    // No native tool, setting, hook, skill or MCP server but ours.
    &[
        "--tools",
        "",
        "--strict-mcp-config",
        "--setting-sources",
        "",
        "--disable-slash-commands",
        "--restricted",
    ],
    &["--permission-mode", "dontAsk"],
    // Otherwise a resumed conversation keeps the prompt that it began with.
    &["--system-prompt-snapshot", "off"],
];
const SWITCHES: &[(&str, &str)] = &[
    ("ENABLE_TOOL_SEARCH", "false"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    // The default retries a wrong key for three minutes.
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
];
const TOOL_TIMEOUT_MS: u32 = 4 * 3_600_000;

/// Dropping it ends the process and all that it started.
#[derive(Debug)]
pub struct Session {
    child: Child,
    input: mpsc::UnboundedSender<Value>,
    output: Lines<BufReader<ChildStdout>>,
    wire: Wire,
}

impl Session {
    pub async fn start(launch: Launch) -> Result<Self, LaunchError> {
        let Launch { config_dir, conversation, credential, model, system_prompt, tools_url, tools_token } =
            launch;
        // The CLI tells the model its working folder, so it has the name that the shell gives the project.
        let mut sandbox = sandbox(&config_dir)?
            .empty_dir("/project")
            .working_dir("/project")
            .env("TOOLS_TOKEN", tools_token.expose_secret());
        for (name, value) in SWITCHES {
            sandbox = sandbox.env(name, value);
        }
        if let Credential::ApiKey { key, base_url } = credential {
            sandbox = sandbox.env("ANTHROPIC_API_KEY", key.expose_secret());
            if let Some(url) = base_url {
                sandbox = sandbox.env("ANTHROPIC_BASE_URL", url);
            }
        }

        // In a file, because arguments are limited in size and visible to every user of the machine.
        let prompt_file = format!("prompts/{conversation}.md");
        fs::create_dir_all(config_dir.join("prompts"))?;
        fs::write(config_dir.join(&prompt_file), system_prompt)?;

        let headers = json!({"Authorization": "Bearer ${TOOLS_TOKEN}"});
        let tools = json!({"type": "http", "url": tools_url, "timeout": TOOL_TIMEOUT_MS, "headers": headers});
        let start_or_resume =
            if has_transcript(&config_dir, &conversation) { "--resume" } else { "--session-id" };
        let options = [
            Some(("--system-prompt-file", format!("{CONFIG}/{prompt_file}"))),
            Some(("--mcp-config", json!({"mcpServers": {TOOL_SERVER: tools}}).to_string())),
            Some(("--allowedTools", format!("mcp__{TOOL_SERVER}"))),
            Some((start_or_resume, conversation)),
            model.map(|model| ("--model", model)),
        ];
        let mut arguments = FLAGS.concat();
        arguments.extend(options.iter().flatten().flat_map(|(flag, value)| [*flag, value]));

        let mut child = sandbox.spawn(PROGRAM, arguments).await?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (stdin, stdout) = pipes.ok_or_else(|| std::io::Error::other("the agent has no pipes"))?;
        let stderr = read_bounded(child.stderr.take(), 4096);
        tokio::spawn(async move {
            let stderr = stderr.await;
            if !stderr.is_empty() {
                tracing::warn!(%stderr, "Claude Code reported a problem");
            }
        });
        let (input, lines) = mpsc::unbounded_channel();
        tokio::spawn(write_lines(stdin, lines));
        Ok(Self { child, input, output: BufReader::new(stdout).lines(), wire: Wire::default() })
    }

    /// Queues a message. [`Event::Delivered`] says when the model has it.
    pub fn send(&mut self, id: &str, text: &str) {
        // If the process has gone, `next` reports it.
        let _ = self.input.send(self.wire.message(id, text));
    }

    /// Ends the running turn and discards queued messages.
    pub fn interrupt(&self) {
        let _ = self.input.send(Wire::interrupt());
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Safe to cancel: no event is lost.
    pub async fn next(&mut self) -> Event {
        while let Ok(Some(line)) = self.output.next_line().await {
            if let Some(event) = self.wire.read(&line) {
                return event;
            }
        }
        let _ = self.child.start_kill();
        let detail =
            self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        Event::Finished(Err(Failure { kind: FailureKind::Crashed, detail }))
    }
}

async fn write_lines(mut stdin: ChildStdin, mut lines: mpsc::UnboundedReceiver<Value>) {
    while let Some(line) = lines.recv().await {
        if stdin.write_all(format!("{line}\n").as_bytes()).await.is_err() {
            break;
        }
    }
}

/// The CLI refuses to resume a conversation that it has not saved, and to start one that it has.
fn has_transcript(config_dir: &Path, conversation: &str) -> bool {
    let folders = fs::read_dir(config_dir.join("projects")).into_iter().flatten().flatten();
    folders.into_iter().any(|folder| folder.path().join(format!("{conversation}.jsonl")).is_file())
}
