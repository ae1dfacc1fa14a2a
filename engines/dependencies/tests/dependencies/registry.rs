//! A private npm registry.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
};

use agentworks_dependencies::Store;
use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
    response::IntoResponse,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use crate::{serve, write};

pub const TOKEN: &str = "the-registry-token";

#[derive(Default)]
pub struct State {
    files: HashMap<String, Vec<u8>>,
    pub requests: Vec<String>,
    pub down: bool,
}

pub struct Registry {
    pub origin: String,
    pub state: Arc<Mutex<State>>,
}

impl Registry {
    pub async fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let answer = move |uri: Uri, headers: HeaderMap| async move {
            let mut state = shared.lock().unwrap();
            let path = uri.path().replace("%2f", "/");
            state.requests.push(path.clone());
            let kind = if path.ends_with(".tgz") { "application/octet-stream" } else { "application/json" };
            let known = headers.get("authorization").is_some_and(|it| *it == format!("Bearer {TOKEN}"));
            match state.files.get(&path) {
                _ if state.down => StatusCode::SERVICE_UNAVAILABLE.into_response(),
                _ if !known => StatusCode::UNAUTHORIZED.into_response(),
                Some(file) => ([("content-type", kind)], file.clone()).into_response(),
                None => StatusCode::NOT_FOUND.into_response(),
            }
        };
        Self { origin: serve(Router::new().fallback(answer)).await, state }
    }

    /// A store whose npm settings name this registry, then say `more`.
    pub fn store(&self, folder: &Path, more: &str) -> Store {
        let npmrc = format!("registry={}/npm/\n{}{more}", self.origin, self.credentials());
        write(folder, &[("npmrc", &npmrc)]);
        Store::new(folder.join("store")).with_npmrc(folder.join("npmrc"))
    }

    pub fn credentials(&self) -> String {
        format!("{}/npm/:_authToken={TOKEN}\n", self.origin.trim_start_matches("http:"))
    }

    pub fn publish(&self, manifest: Value, files: &[(&str, &str)]) -> String {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), files);
        write(folder.path(), &[("package.json", &manifest.to_string())]);
        self.publish_folder(folder.path())
    }

    /// Makes it the latest version, and returns the lock that it should get.
    pub fn publish_folder(&self, folder: &Path) -> String {
        let mut manifest: Value =
            serde_json::from_slice(&fs::read(folder.join("package.json")).unwrap()).unwrap();
        let [name, version] = ["name", "version"].map(|key| manifest[key].as_str().unwrap().to_owned());
        let mut tar = Command::new("tar");
        let archive =
            tar.args(["-cz", "--transform", "s/^./package/", "."]).current_dir(folder).output().unwrap();
        let integrity = format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(&archive.stdout)));
        let path = format!("/npm/{name}/-/{version}.tgz");
        manifest["dist"] = json!({"tarball": format!("{}{path}", self.origin), "integrity": integrity});
        let listing =
            json!({"name": name, "dist-tags": {"latest": version}, "versions": {&version: manifest}});
        let files = [(path, archive.stdout), (format!("/npm/{name}"), listing.to_string().into())];
        self.state.lock().unwrap().files.extend(files);
        format!("{name}@{version} {integrity}")
    }

    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}
