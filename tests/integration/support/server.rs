//! A running `agentworks serve`, and the binary's other commands.

use std::{
    env, fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
};

use scripted_model::{KEY, ScriptedModel};
use serde_json::json;
use tempfile::TempDir;

use super::{Client, Project};

pub const PASSWORD: &str = "correct horse";

/// The binary, with nothing of this machine's environment but where its programs are.
pub fn agentworks(state: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agentworks"));
    command.env_clear().env("HOME", state).env("AGENTWORKS_STATE_ROOT", state);
    for name in ["claude", "codex", "pi", "gemini"] {
        let pinned = Path::new(env!("CARGO_MANIFEST_DIR")).join("../node_modules/.bin").join(name);
        assert!(pinned.exists(), "{name} is missing: run npm ci");
        command.env(format!("AGENTWORKS_{}", name.to_uppercase()), pinned);
    }
    command.env("AGENTWORKS_CURSOR", state.join("no-such-program"));
    command.envs(env::vars().filter(|(name, _)| name == "PATH" || name == "AGENTWORKS_CHROMIUM"));
    command
}

pub struct Server {
    pub url: String,
    /// The secret of the one-time link, if the server printed one.
    pub setup_token: Option<String>,
    pub model: ScriptedModel,
    process: Child,
    state: TempDir,
    options: Vec<String>,
}

impl Server {
    pub async fn start() -> Self {
        Self::start_with(&[], &[]).await
    }

    pub async fn start_with(options: &[&str], variables: &[(&str, &str)]) -> Self {
        let options: Vec<String> = options.iter().map(ToString::to_string).collect();
        let state = TempDir::new().unwrap();
        let (process, url, setup_token) = serve(state.path(), "0", &options, variables);
        Self { url, setup_token, model: ScriptedModel::start().await.unwrap(), process, state, options }
    }

    /// A server with an administrator who has connected the scripted model and made a project.
    pub async fn with_project() -> (Self, Project) {
        Self::on("claude-code", "video-studio", &[]).await
    }

    /// The same with any provider, any product of `tests/products` too, and further options of `serve`.
    pub async fn on(provider: &str, product: &str, options: &[&str]) -> (Self, Project) {
        let products = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/products");
        Self::start_with(&[options, &["--products", products]].concat(), &[])
            .await
            .set_up(provider, product)
            .await
    }

    pub async fn set_up(self, provider: &str, product: &str) -> (Self, Project) {
        let admin = self.user("admin", true);
        self.connect(&admin, provider).await;
        let project = Project::of(product, &admin, &self.model).await;
        (self, project)
    }

    pub async fn connect(&self, admin: &Client, provider: &str) {
        admin
            .put(&format!("/api/providers/{provider}"), json!({"api_key": KEY, "base_url": self.model.url}))
            .await
            .ok();
    }

    pub fn state(&self) -> &Path {
        self.state.path()
    }

    pub fn workspace(&self, project: &Project) -> PathBuf {
        self.state().join("projects").join(&project.id).join("workspace")
    }

    pub fn visitor(&self) -> Client {
        Client::new(&self.url)
    }

    pub fn user(&self, name: &str, admin: bool) -> Client {
        let add = ["user", "add", name, "--password-stdin", "--admin"];
        assert!(self.run(&add[..4 + usize::from(admin)], PASSWORD).status.success());
        let token = String::from_utf8(self.run(&["token", "create", name], "").stdout).unwrap();
        self.visitor().with("authorization", &format!("Bearer {}", token.trim_end()))
    }

    pub fn run(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = agentworks(self.state());
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command that takes no input may have ended already.
        let _ = writeln!(child.stdin.take().unwrap(), "{input}");
        child.wait_with_output().unwrap()
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    pub fn restart(&mut self) {
        (self.process, self.url, self.setup_token) =
            serve(self.state.path(), self.url.rsplit(':').next().unwrap(), &self.options, &[]);
    }

    /// The `/proc` folder of every process that descends from the server.
    pub fn descendants(&self) -> Vec<PathBuf> {
        fn children(process: &Path) -> Vec<PathBuf> {
            let threads = fs::read_dir(process.join("task")).into_iter().flatten().flatten();
            let ids: String = threads
                .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
                .collect();
            let direct = ids.split_whitespace().map(|id| Path::new("/proc").join(id));
            direct.flat_map(|child| [children(&child), vec![child]].concat()).collect()
        }
        children(&Path::new("/proc").join(self.process.id().to_string()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn serve(
    state: &Path,
    port: &str,
    options: &[String],
    variables: &[(&str, &str)],
) -> (Child, String, Option<String>) {
    let mut process = agentworks(state)
        .args(["serve", "--port", port])
        .args(options)
        .envs(variables.iter().copied())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let url = lines.next().unwrap().rsplit(' ').next().unwrap().to_owned();
    let is_new = agentworks(state).args(["user", "list"]).output().unwrap().stdout.is_empty();
    let token = is_new.then(|| lines.nth(1).unwrap().rsplit('=').next().unwrap().to_owned());
    (process, url, token)
}
