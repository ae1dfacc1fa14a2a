//! Runs a program under bubblewrap.
//!
//! Each sandbox has its own PID namespace and dies with its parent, so dropping the child, or
//! killing the server, ends the whole tree, detached processes included.

use std::{
    ffi::{OsStr, OsString},
    fs::Permissions,
    io,
    os::{fd::OwnedFd, unix::fs::PermissionsExt},
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, PidfdFlags, pidfd_open};
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, Interest, unix::AsyncFd},
    process::{Child, Command},
    sync::OnceCell,
    task::JoinSet,
};

use crate::{
    Captured, Egress, Limits,
    doors::{Doors, PROXY_PORT},
    environment::{self, Environment},
    read_bounded,
};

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
const NETWORK: &[&str] = &["/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"];
const CERTIFICATES: &[&str] =
    &["/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust/extracted"];
const CONFINEMENT: &[&str] = &[
    "--unshare-all",
    "--unshare-user",
    // Started by root, the program would otherwise keep the right to remount a read-only folder.
    "--cap-drop",
    "ALL",
    "--die-with-parent",
    // Our shell is the first process. Bubblewrap's own would tie its life to its parent's only after it has
    // started the program, and so could outlive a kill that came in between.
    "--as-pid-1",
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
const HANDSHAKE: &str = "echo && read -r _ || exit 125\n";

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("The sandbox is not installed. Install it with: sudo apt-get install bubblewrap")]
    Missing,
    #[error(
        "The sandbox cannot start ({0}). Allow bubblewrap to make user namespaces; see docs/operating.md"
    )]
    Unusable(String),
    #[error(
        "The sandbox cannot reach the network without socat. Install it with: sudo apt-get install socat"
    )]
    NoForwarder,
    #[error("A program could not be started: {0}")]
    Spawn(#[from] io::Error),
}

/// What a program may see. It starts with the system's programs, an empty `/tmp`, a minimal
/// environment and no network.
#[derive(Clone, Debug)]
pub struct Sandbox {
    options: Vec<OsString>,
    environment: Environment,
    host_network: bool,
    egress: Option<Egress>,
    host_ports: Vec<u16>,
    limits: Option<Limits>,
    terminal: bool,
    folders: Vec<Arc<OwnedFd>>,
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
        Self {
            options,
            environment: Environment::default(),
            host_network: false,
            egress: None,
            host_ports: Vec::new(),
            limits: None,
            terminal: false,
            folders: Vec::new(),
        }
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

    /// For a folder that another sandbox could replace with a link before this one starts.
    pub fn writable_folder(mut self, folder: OwnedFd, inside: impl AsRef<Path>) -> Self {
        self.folders.push(Arc::new(folder));
        let descriptor = environment::DESCRIPTOR as usize + self.folders.len();
        self.option("--bind-fd", [descriptor.to_string().as_ref(), inside.as_ref()])
    }

    pub fn empty_dir(self, inside: impl AsRef<Path>) -> Self {
        self.option("--dir", [inside.as_ref()])
    }

    pub fn working_dir(self, inside: impl AsRef<Path>) -> Self {
        self.option("--chdir", [inside.as_ref()])
    }

    /// Sets a variable. Only the program gets it, so it may be a secret and have any name.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.environment.set(name.into(), value.into());
        self
    }

    /// Shares the host's network, unless there is a proxy.
    pub fn with_network(mut self) -> Self {
        self.host_network = true;
        self.expose_if_present(NETWORK).expose_if_present(CERTIFICATES)
    }

    /// Lets the program reach what `egress` allows, through an HTTP proxy and in no other way.
    pub fn with_proxy(mut self, egress: Egress) -> Self {
        self.egress = Some(egress);
        ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]
            .into_iter()
            .fold(self, |sandbox, name| sandbox.env(name, Self::proxy_url()))
            .env("NODE_USE_ENV_PROXY", "1")
            .expose_if_present(CERTIFICATES)
    }

    /// The proxy as seen inside, for a program that does not read `http_proxy`.
    pub fn proxy_url() -> String {
        format!("http://127.0.0.1:{PROXY_PORT}")
    }

    /// Makes this one port of the host's loopback appear at `127.0.0.1:port` inside.
    pub fn with_loopback_port(mut self, port: u16) -> Self {
        self.host_ports.push(port);
        self
    }

    /// Applies the usual [`Limits`]. A program that is ended by one says so on its stderr.
    pub fn limited(self) -> Self {
        self.limited_to(Limits::default())
    }

    pub fn limited_to(mut self, limits: Limits) -> Self {
        self.limits = Some(limits);
        self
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
        let mut script = String::new();
        let mut companions = JoinSet::new();
        let mut sockets = None;
        let doors = Doors::new(self.egress.as_ref(), &self.host_ports);
        if self.host_network && self.egress.is_none() {
            command.arg("--share-net");
        } else if !doors.is_empty() {
            script += &doors.script();
            doors.open(sockets.insert(private_folder()?).path(), &mut command, &mut companions)?;
        }
        script.extend(self.limits.as_ref().map(Limits::script));
        if !self.terminal {
            script += HANDSHAKE;
        }
        script += &Environment::script();
        let files =
            [self.environment.file()].into_iter().chain(self.folders.iter().map(|one| one.try_clone()));
        let mappings = files
            .zip(environment::DESCRIPTOR..)
            .map(|(file, child_fd)| Ok(FdMapping { parent_fd: file?, child_fd }));
        command.as_std_mut().fd_mappings(mappings.collect::<io::Result<_>>()?).map_err(io::Error::other)?;
        command.args(["--", "/bin/sh", "-c", &script, "sh"]).arg(program).args(arguments);
        let starting = start(command, companions, sockets, self.limits);
        // In a task, so that the start is never abandoned half way, and so that the thread whose end
        // would end the sandbox is one of the runtime's own.
        Ok(tokio::spawn(starting).await.map_err(io::Error::from)??)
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
        let (exit_code, stdout, mut stderr) = tokio::join!(exit, stdout, stderr);
        let exit_code = exit_code?;
        if let Some(notice) = self.limits.zip(exit_code).and_then(|(limits, code)| limits.explain(code)) {
            stderr.append(&notice);
        }
        Ok(Finished { exit_code, stdout, stderr })
    }

    /// Whether a sandbox can be started on this machine, and how to put it right if not.
    pub async fn check() -> Result<(), SandboxError> {
        bubblewrap().await.map(drop)
    }

    fn command(&self, bubblewrap: &Path) -> Command {
        let mut command = Command::new(bubblewrap);
        command.env_clear().env("PATH", "/usr/bin:/bin").kill_on_drop(true).args(&self.options);
        if !self.terminal {
            command.arg("--new-session").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        }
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

fn private_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("agentworks-").permissions(Permissions::from_mode(0o700)).tempdir()
}

/// Starts the sandbox. Its `companions` run for as long as it does.
async fn start(
    mut command: Command,
    mut companions: JoinSet<()>,
    mut sockets: Option<TempDir>,
    limits: Option<Limits>,
) -> io::Result<Child> {
    let mut child = command.spawn()?;
    // If the sandbox fails to start, the caller finds the cause in its exit status and its output.
    if let (Some(stdin), Some(stdout)) = (&mut child.stdin, &mut child.stdout)
        && stdout.read_u8().await.is_ok()
    {
        // They are mounted now, and a server that is killed could not clear them away later.
        sockets = None;
        stdin.write_u8(b'\n').await?;
    }
    if let Some(id) = child.id().filter(|_| limits.is_some() || !companions.is_empty()) {
        let handle = Arc::new(handle_of(id)?);
        if let Some(limits) = limits {
            companions.spawn(limits.enforce(id, handle.clone()));
        }
        #[expect(
            deprecated,
            reason = "its successor is unsafe, and the danger does not arise for an owned descriptor"
        )]
        let ended = AsyncFd::with_interest(handle, Interest::READABLE)?;
        tokio::spawn(async move {
            let _ = ended.readable().await;
            drop((companions, sockets));
        });
    }
    Ok(child)
}

/// Unlike the number, this never comes to mean another process. It turns readable when the process ends.
fn handle_of(id: u32) -> io::Result<OwnedFd> {
    let id = Pid::from_raw(id.cast_signed()).ok_or(io::ErrorKind::NotFound)?;
    Ok(pidfd_open(id, PidfdFlags::empty())?)
}

/// Finds bubblewrap and proves that it works. Only success is remembered, so a repair needs no restart.
async fn bubblewrap() -> Result<&'static PathBuf, SandboxError> {
    static WORKING: OnceCell<PathBuf> = OnceCell::const_new();
    WORKING
        .get_or_try_init(async || {
            // Whatever started us may have left files open, and each sandbox would inherit them.
            close_fds::set_fds_cloexec_threadsafe(3, &[]);
            let program = which::which("bwrap").map_err(|_| SandboxError::Missing)?;
            let trial = Sandbox::new().command(&program).args(["--", "true"]).output().await?;
            if trial.status.success() {
                Ok(program)
            } else {
                Err(SandboxError::Unusable(String::from_utf8_lossy(&trial.stderr).trim().to_owned()))
            }
        })
        .await
}
