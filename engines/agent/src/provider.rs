//! The providers, and what it takes to start one.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use agentworks_sandbox::{Sandbox, SandboxError};
use futures::future::BoxFuture;

use crate::{
    Approvals, Approve, Key, Policy, Security, Service, Session, ToolServer, Tools, acp, api, claude,
    cli::Cli, codex, confinement, pi,
};

pub static PROVIDERS: [&Provider; 7] = [
    &claude::PROVIDER,
    &codex::PROVIDER,
    &pi::PROVIDER,
    &api::PROVIDER,
    &acp::GEMINI,
    &acp::CURSOR,
    &acp::OTHER,
];

/// Within a user's folder, it has a config folder for each isolated conversation.
const ISOLATED: &str = "isolated";

type Start = fn(Launch) -> BoxFuture<'static, Result<Box<dyn Session>, LaunchError>>;

#[derive(Debug)]
pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    /// Those whose keys it takes.
    pub services: &'static [Service],
    /// It takes a message while it works.
    pub steers: bool,
    /// It has tools of its own that cannot be switched off.
    pub keeps_own_tools: bool,
    /// It can be given tools of its own, and held to a policy.
    pub(crate) confines_own_tools: bool,
    /// `None` for the one that runs inside the server.
    pub(crate) cli: Option<&'static Cli>,
    pub(crate) start: Start,
    pub(crate) start_in_terminal: Option<Start>,
}

#[derive(Debug)]
pub enum Credential {
    Key(Key),
    /// The CLI's own sign-in, which lives in its config folder and which we never read.
    CliLogin,
}

pub struct Launch {
    /// The user's private folder for this provider, which their conversations share.
    pub config_dir: PathBuf,
    /// A private folder of the server's, for what need not outlast the session, such as a socket.
    pub scratch_dir: PathBuf,
    /// A UUID. Launching again with the same one continues the conversation.
    pub conversation: String,
    pub credential: Credential,
    /// `None` leaves the choice to the provider.
    pub model: Option<String>,
    pub system_prompt: String,
    pub tools: Tools,
    pub tool_server: ToolServer,
    pub policy: Policy,
    pub approve: Approve,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("{name} is not installed on the server. Install it with: {install}")]
    NotInstalled { name: &'static str, install: &'static str },
    #[error("{name} {refusal}")]
    Refused { name: &'static str, refusal: &'static str },
    #[error("{name} has no {lacks}")]
    Unsupported { name: &'static str, lacks: &'static str },
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("The agent could not be prepared: {0}")]
    Io(#[from] io::Error),
}

impl Provider {
    pub fn named(id: &str) -> Option<&'static Self> {
        PROVIDERS.into_iter().find(|provider| provider.id == id)
    }

    /// Each of its sessions is a process.
    pub fn is_cli(&self) -> bool {
        self.cli.is_some()
    }

    pub fn has_terminal(&self) -> bool {
        self.start_in_terminal.is_some()
    }

    pub fn has_sign_in(&self) -> bool {
        self.cli.is_some_and(|cli| cli.sign_in.is_some())
    }

    /// Whether it can run on this machine, and how to put it right if not.
    pub async fn check(&self) -> Result<(), LaunchError> {
        let Some(cli) = self.cli else { return Ok(()) };
        cli.find()?;
        Ok(Sandbox::check().await?)
    }

    /// Why it cannot enforce these modes, as the end of a sentence that begins with its name.
    pub fn refusal(
        &self,
        has_own_tools: bool,
        _: Approvals,
        _: Security,
        in_terminal: bool,
    ) -> Option<&'static str> {
        if !has_own_tools {
            self.keeps_own_tools
                .then_some("cannot switch off its own tools, which this product does not allow")
        } else if !self.confines_own_tools {
            Some("cannot work with tools of its own")
        } else {
            in_terminal.then_some("cannot work with tools of its own in the terminal")
        }
    }

    /// Returns without waiting for the agent to be ready. What goes wrong after that is an event.
    pub async fn start(
        &self,
        mut launch: Launch,
        in_terminal: bool,
    ) -> Result<Box<dyn Session>, LaunchError> {
        let Policy { own_tools, approvals, security } = &launch.policy;
        if let Some(refusal) = self.refusal(own_tools.is_some(), *approvals, *security, in_terminal) {
            return Err(LaunchError::Refused { name: self.name, refusal });
        }
        if *security == Security::Isolated {
            if matches!(launch.credential, Credential::CliLogin) {
                let refusal = "cannot use its own sign-in in this product, which isolates it. Give it a key";
                return Err(LaunchError::Refused { name: self.name, refusal });
            }
            launch.config_dir = launch.config_dir.join(ISOLATED).join(&launch.conversation);
        }
        // Not by the CLIs' own switches, which refuse to work as root or drop other safeguards too.
        if *approvals == Approvals::ApproveAll {
            launch.approve = Arc::new(|_| Box::pin(async { true }));
        }
        let start = if in_terminal { self.start_in_terminal } else { Some(self.start) };
        start.ok_or(LaunchError::Unsupported { name: self.name, lacks: "terminal" })?(launch).await
    }

    /// Runs the CLI's own sign-in on the caller's terminal, and returns whether it succeeded.
    pub async fn sign_in(&self, config_dir: &Path) -> Result<bool, LaunchError> {
        let (cli, sign_in) =
            self.cli.and_then(|cli| Some((cli, cli.sign_in.as_ref()?))).ok_or(LaunchError::Unsupported {
                name: self.name,
                lacks: "sign-in of its own. Give it a key",
            })?;
        let (sandbox, program) = cli.sandbox(config_dir)?;
        Ok(sandbox.with_terminal().spawn(program, sign_in.arguments).await?.wait().await?.success())
    }

    /// Deletes what any provider has kept in `config_dir` of a conversation that will not be continued.
    pub fn forget_conversation(config_dir: &Path, conversation: &str) {
        for folder in [ISOLATED, confinement::FOLDER] {
            let _ = fs::remove_dir_all(config_dir.join(folder).join(conversation));
        }
        let own = config_dir.join("conversations").join(conversation);
        let _ = fs::remove_dir_all(&own);
        let files = [own.with_extension("json"), own.with_extension("jsonl")];
        for file in files.into_iter().chain(claude::files(config_dir, conversation)) {
            let _ = fs::remove_file(file);
        }
    }

    /// Deletes, unread, what the CLI's own sign-in stored. Conversations in the folder stay.
    pub fn forget_sign_in(&self, config_dir: &Path) -> io::Result<()> {
        let Some(sign_in) = self.cli.and_then(|cli| cli.sign_in.as_ref()) else { return Ok(()) };
        match fs::remove_file(config_dir.join(sign_in.file)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}
