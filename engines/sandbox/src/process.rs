//! Runs a program under bubblewrap.
//!
//! Each sandbox has its own PID namespace and dies with its parent, so dropping the child, or
//! killing the server, ends the whole tree, detached processes included.

use std::{
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
    sync::OnceCell,
};

use crate::{Captured, read_bounded};

const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/var/cache/fontconfig",
];
const NETWORK: &[&str] =
    &["/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs"];
const CONFINEMENT: &[&str] = &[
    "--unshare-all",
    "--unshare-user",
    // Started by root, the program would otherwise keep the right to remount a read-only folder.
    "--cap-drop",
    "ALL",
    "--die-with-parent",
    "--hostname",
    "sandbox",
    "--proc",
    "/proc",
    "--dev",
    "/dev",
    "--tmpfs",
    "/tmp",
];

/// While bubblewrap sets up, the sandbox does not yet die with its parent. So the program starts only
/// on our answer to a sign of life from inside; if we are gone by then, it never starts.
const HANDSHAKE: &str = r#"echo && read -r _ && exec "$@""#;

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("The sandbox is not installed. Install it with: sudo apt-get install bubblewrap")]
    Missing,
    #[error(
        "The sandbox cannot start ({0}). Allow bubblewrap to make user namespaces; see docs/operating.md"
    )]
    Unusable(String),
    #[error("A program could not be started: {0}")]
    Spawn(#[from] io::Error),
}

/// What a program may see. It starts with the system's programs, an empty `/tmp`, a minimal
/// environment and no network.
#[derive(Clone, Debug)]
pub struct Sandbox {
    options: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    terminal: bool,
}

#[derive(Debug)]
pub struct Finished {
    /// `None` when the program was ended for running past its time.
    pub exit_code: Option<i32>,
    pub stdout: Captured,
    pub stderr: Captured,
}

impl Default for Sandbox {
    fn default() -> Self {
        let options = CONFINEMENT.iter().map(OsString::from).collect();
        Self { options, environment: Vec::new(), terminal: false }
            .expose_if_present(SYSTEM)
            .env("PATH", "/usr/local/bin:/usr/bin:/bin")
            .env("HOME", "/tmp")
            .env("LANG", "C.UTF-8")
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether every sandbox can read `path`, which makes it unfit for private data.
    pub fn always_exposes(path: &Path) -> bool {
        SYSTEM.iter().any(|system| path.starts_with(system))
    }

    pub fn read_only(self, host: impl AsRef<Path>, inside: impl AsRef<Path>) -> Self {
        self.option("--ro-bind", [host.as_ref(), inside.as_ref()])
    }

    pub fn writable(self, host: impl AsRef<Path>, inside: impl AsRef<Path>) -> Self {
        self.option("--bind", [host.as_ref(), inside.as_ref()])
    }

    pub fn empty_dir(self, inside: impl AsRef<Path>) -> Self {
        self.option("--dir", [inside.as_ref()])
    }

    pub fn working_dir(self, inside: impl AsRef<Path>) -> Self {
        self.option("--chdir", [inside.as_ref()])
    }

    /// Sets a variable. It travels in the environment, never in an argument, so it may be a secret.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Shares the host's network.
    pub fn with_network(self) -> Self {
        self.option("--share-net", []).expose_if_present(NETWORK)
    }

    /// Lets the program talk to the caller's terminal. Only for a person's own interactive command.
    pub fn with_terminal(mut self) -> Self {
        self.terminal = true;
        self
    }

    /// Starts `program`, a path or name as seen inside, with piped standard streams. Dropping the
    /// child ends it.
    pub async fn spawn(
        &self,
        program: impl AsRef<OsStr>,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Child, SandboxError> {
        let mut command = self.command(bubblewrap().await?);
        if !self.terminal {
            command.args(["/bin/sh", "-c", HANDSHAKE, "sh"]);
        }
        command.arg(program).args(arguments);
        // In a task, so that the start is never abandoned half way, and so that the thread whose end
        // would end the sandbox is one of the runtime's own.
        Ok(tokio::spawn(start(command)).await.map_err(io::Error::from)??)
    }

    /// Runs `program` to its end or to `timeout`, keeping `output_limit` bytes of each stream.
    pub async fn run(
        &self,
        program: impl AsRef<OsStr>,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        timeout: Duration,
        output_limit: usize,
    ) -> Result<Finished, SandboxError> {
        let mut child = self.spawn(program, arguments).await?;
        drop(child.stdin.take());
        let stdout = read_bounded(child.stdout.take(), output_limit);
        let stderr = read_bounded(child.stderr.take(), output_limit);
        let exit = async {
            match tokio::time::timeout(timeout, child.wait()).await {
                Ok(status) => status.map(|status| Some(status.code().unwrap_or(-1))),
                Err(_) => child.kill().await.map(|()| None),
            }
        };
        let (exit_code, stdout, stderr) = tokio::join!(exit, stdout, stderr);
        Ok(Finished { exit_code: exit_code?, stdout, stderr })
    }

    /// Whether a sandbox can be started on this machine, and how to put it right if not.
    pub async fn check() -> Result<(), SandboxError> {
        bubblewrap().await.map(drop)
    }

    fn command(&self, bubblewrap: &Path) -> Command {
        let mut command = Command::new(bubblewrap);
        command.env_clear().envs(self.environment.iter().cloned()).kill_on_drop(true).args(&self.options);
        if !self.terminal {
            command.arg("--new-session").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        }
        command.arg("--");
        command
    }

    fn expose_if_present(self, paths: &[&str]) -> Self {
        paths.iter().map(Path::new).fold(self, |sandbox, path| sandbox.option("--ro-bind-try", [path, path]))
    }

    fn option<const N: usize>(mut self, name: &str, values: [&Path; N]) -> Self {
        self.options.push(name.into());
        self.options.extend(values.map(OsString::from));
        self
    }
}

async fn start(mut command: Command) -> io::Result<Child> {
    let mut child = command.spawn()?;
    // If the sandbox fails to start, the caller finds the cause in its exit status and its output.
    if let (Some(stdin), Some(stdout)) = (&mut child.stdin, &mut child.stdout)
        && stdout.read_u8().await.is_ok()
    {
        stdin.write_u8(b'\n').await?;
    }
    Ok(child)
}

/// Finds bubblewrap and proves that it works. Only success is remembered, so a repair needs no restart.
async fn bubblewrap() -> Result<&'static PathBuf, SandboxError> {
    static WORKING: OnceCell<PathBuf> = OnceCell::const_new();
    WORKING
        .get_or_try_init(async || {
            // Whatever started us may have left files open, and each sandbox would inherit them.
            close_fds::set_fds_cloexec_threadsafe(3, &[]);
            let program = which::which("bwrap").map_err(|_| SandboxError::Missing)?;
            let trial = Sandbox::new().command(&program).arg("true").output().await?;
            if trial.status.success() {
                Ok(program)
            } else {
                Err(SandboxError::Unusable(String::from_utf8_lossy(&trial.stderr).trim().to_owned()))
            }
        })
        .await
}
