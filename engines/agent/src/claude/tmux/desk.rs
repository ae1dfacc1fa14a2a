//! The folder that one session shares with its CLI, and the settings that make the CLI's screen drivable.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use agentworks_sandbox::Sandbox;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Credential, cli::CONFIG};

/// The folder has a short name inside, so the socket's path fits however long the server's is.
const INSIDE: &str = "/terminal";
pub const SOCKET: &str = "/terminal/socket";

// Keys that we bind. Unlike Enter and Escape, they mean one thing whatever has been typed, and can be repeated.
pub const SUBMIT: &[u8] = b"\x18\x14";
pub const CANCEL: &[u8] = b"\x18\x19";
/// Escape is bound again so that it stays the key which the screen suggests.
const KEYS: &str = r#"{"bindings": [{"context": "Chat", "bindings":
    {"ctrl+x ctrl+t": "chat:submit", "ctrl+x ctrl+y": "chat:cancel", "escape": "chat:cancel"}}]}"#;

/// A message goes in through the CLI's external editor, which is this. Pasted, its tabs would be lost, and
/// a long one would be shown to the model as somebody else's words.
const EDITOR: &str =
    "#!/bin/sh\n[ -e /terminal/message ] || exit 0\ncat /terminal/message > \"$1\" && rm /terminal/message\n";
const KEY_VARIABLE: &str = "MODEL_KEY";

const ENVIRONMENT: &[(&str, &str)] = &[
    ("VISUAL", "/terminal/editor"),
    // No onboarding and no question of trust, without writing to a file that other sessions share.
    ("IS_DEMO", "1"),
    ("CLAUDE_CODE_SANDBOXED", "1"),
    // A viewer's `!command` runs this in place of the command, and cannot start other agents.
    ("CLAUDE_CODE_SHELL_PREFIX", "/bin/false"),
    ("CLAUDE_CODE_DISABLE_AGENT_VIEW", "1"),
    // Otherwise a long call is put in the background, and the turn ends without it.
    ("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"),
    // Each of these would be a request to the model that nobody made.
    ("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1"),
    ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "false"),
    ("CLAUDE_CODE_ENABLE_AWAY_SUMMARY", "0"),
    // So the viewer's own scrolling and selection work.
    ("CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN", "1"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Idle,
    Busy,
    /// It shows a dialog.
    Waiting,
}

pub struct Desk(TempDir);

impl Desk {
    pub fn new(scratch_dir: &Path) -> io::Result<Self> {
        fs::create_dir_all(scratch_dir)?;
        let private = Permissions::from_mode(0o700);
        let desk = Self(
            tempfile::Builder::new()
                .prefix("terminal-")
                .permissions(private.clone())
                .tempdir_in(scratch_dir)?,
        );
        fs::write(desk.path("keybindings.json"), KEYS)?;
        fs::write(desk.path("history.jsonl"), "")?;
        fs::create_dir(desk.path("sessions"))?;
        fs::write(desk.path("editor"), EDITOR)?;
        fs::set_permissions(desk.path("editor"), private)?;
        Ok(desk)
    }

    /// Also gives the value for `--settings`.
    pub fn furnish(&self, sandbox: Sandbox, credential: &Credential) -> (Sandbox, String) {
        let mut sandbox = sandbox.writable(self.0.path(), INSIDE);
        // Shared, the history would show a viewer other conversations. And a status file is named by a
        // process id, which is the same in every sandbox.
        for name in ["keybindings.json", "history.jsonl", "sessions"] {
            sandbox = sandbox.writable(self.path(name), format!("{CONFIG}/{name}"));
        }
        sandbox = ENVIRONMENT.iter().fold(sandbox, |sandbox, (name, value)| sandbox.env(name, value));
        let mut settings = json!({"respondToBashCommands": false, "spinnerTipsEnabled": false});
        if let Credential::Key(key) = credential {
            // A key in the usual variable must be approved on screen, which stores a part of it.
            sandbox = sandbox.env("ANTHROPIC_API_KEY", "").env(KEY_VARIABLE, key.secret.expose_secret());
            settings["apiKeyHelper"] = format!("printenv {KEY_VARIABLE}").into();
        }
        (sandbox, settings.to_string())
    }

    /// `None` until the CLI has started, and for a moment whenever it rewrites the file.
    pub fn status(&self) -> Option<Status> {
        fs::read_dir(self.path("sessions")).ok()?.flatten().find_map(|entry| {
            let session: Value = serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?;
            Some(match session["status"].as_str()? {
                "idle" => Status::Idle,
                "waiting" => Status::Waiting,
                _ => Status::Busy,
            })
        })
    }

    /// Leaves text for the editor, which puts it in place of whatever is on the CLI's line.
    pub fn offer(&self, text: &str) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(self.0.path())?;
        io::Write::write_all(&mut draft, text.as_bytes())?;
        // Renamed into place, because the CLI could have left a link there.
        Ok(draft.persist(self.path("message")).map(drop)?)
    }

    pub fn is_taken(&self) -> bool {
        !self.path("message").exists()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
