//! Connecting a provider.

use std::{fs, path::Path};

use scripted_model::KEY;
use serde_json::json;

use crate::support::{Project, Server, say};

const PATH: &str = "/api/providers/claude-code";

fn any_file_holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| any_file_holds(&entry.path(), text)),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).contains(text),
    }
}

#[tokio::test]
async fn a_key_is_tested_when_it_is_saved() {
    let server = Server::start().await;
    let admin = server.user("admin", true);
    let save = async |key: &str, url: &str| admin.put(PATH, json!({"api_key": key, "base_url": url})).await;
    let model = &server.model.url;

    assert!(save("sk-ant-api03-wrong", model).await.refusal().contains("rejected this key"));
    assert!(save("sk-ant-oat01-plan", model).await.refusal().contains("subscription token"));
    assert_eq!(admin.get("/api/providers").await.ok()[0]["connection"], json!(null));

    let saved = save(&format!(" {KEY}\n"), &format!("{model}/v1/")).await.ok();
    assert_eq!(
        saved["connection"],
        json!({"api_key": {"ends_with": "-key", "base_url": model, "untested": null}})
    );
    let unsure = save(KEY, &format!("{model}/elsewhere")).await.ok();
    assert_eq!(unsure["connection"]["api_key"]["untested"], "the service answered 404 Not Found");
}

#[tokio::test]
async fn only_an_administrator_chooses_where_requests_go() {
    let server = Server::start().await;
    let reply =
        server.user("one", false).put(PATH, json!({"api_key": KEY, "base_url": server.model.url})).await;
    assert_eq!(reply.refusal(), "403 forbidden: Only an administrator may set the service address.");
}

#[tokio::test]
async fn a_key_is_in_no_file_page_or_process_argument() {
    let (server, project) = Server::with_project().await;
    project.turn("Hello", [say("Hi.")]).await;

    assert!(any_file_holds(server.state(), "Hello") && !any_file_holds(server.state(), KEY));
    assert!(!project.owner.get("/settings").await.text().contains(KEY));
    let processes = server.descendants();
    assert!(
        !processes.is_empty()
            && !processes.iter().any(|process| any_file_holds(&process.join("cmdline"), KEY))
    );
}

#[tokio::test]
async fn one_users_key_never_serves_another_and_a_disconnected_one_stops_at_once() {
    let (server, project) = Server::with_project().await;
    let others = Project::create(&server.user("other", false), &server.model).await;
    project.turn("Hello", [say("Hi.")]).await;
    project.owner.send(reqwest::Method::DELETE, PATH, "").await.ok();

    for project in [others, project] {
        let failure = &project.turn("Hello", []).await["failure"];
        assert!(failure["message"].as_str().unwrap().starts_with("No AI provider is connected"), "{failure}");
    }
    assert_eq!(server.model.requests().len(), 1);
}
