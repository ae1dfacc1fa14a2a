//! Installs with the real git and npm, and talks to a real MCP server. Everything is on this machine.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod cli;
mod mcp;
mod registry;
mod skills;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use axum::Router;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::net::TcpListener;

fn declared<T: DeserializeOwned>(keys: Value) -> T {
    serde_json::from_value(keys).unwrap()
}

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (path, content) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

fn node_modules() -> PathBuf {
    fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules")).unwrap()
}

fn git(repository: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.env("GIT_CONFIG_GLOBAL", "/dev/null").args([
        "-c",
        "user.name=A",
        "-c",
        "user.email=a@example.com",
    ]);
    let output = command.current_dir(repository).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Returns the commit.
fn commit(repository: &Path, files: &[(&str, &str)]) -> String {
    write(repository, files);
    for arguments in
        [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Change"], &["update-server-info"]]
    {
        git(repository, arguments);
    }
    git(repository, &["rev-parse", "HEAD"])
}

/// Returns the origin.
async fn serve(routes: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    origin
}

#[track_caller]
fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in: {text}");
}
