//! Connecting a provider.

use std::{fs, path::Path};

use scripted_model::{INPUT_TOKENS, KEY, MODEL, OUTPUT_TOKENS};
use serde_json::json;

use crate::support::{Project, Server, call, say};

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
        json!({"api_key": {"ends_with": "-key", "service": "anthropic", "base_url": model, "model": null, "prices": null, "untested": null}})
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
async fn a_key_is_in_no_file_page_event_tool_or_process_argument() {
    for provider in ["claude-code", "codex", "pi", "api"] {
        let (server, project) = Server::on(provider, "video-studio", &[]).await;
        let look = call("execute_shell_command", json!({"command": "env; cat /proc/*/environ"}));
        assert_eq!(project.turn("Hello", [look, say("Hi.")]).await["outcome"], "completed", "{provider}");

        assert!(project.history().contains("PATH=") && !project.history().contains(KEY), "{provider}");
        assert!(
            any_file_holds(server.state(), "Hello") && !any_file_holds(server.state(), KEY),
            "{provider}"
        );
        assert!(!project.owner.get("/settings").await.text().contains(KEY));
        let processes = server.descendants();
        assert_eq!(processes.is_empty(), provider == "api");
        assert!(!processes.iter().any(|process| any_file_holds(&process.join("cmdline"), KEY)), "{provider}");
    }
}

#[tokio::test]
async fn changing_provider_carries_the_conversation_over() {
    let (server, project) = Server::with_project().await;
    let providers = ["claude-code", "codex", "pi", "api", "claude-code"];
    for (number, provider) in providers.into_iter().enumerate() {
        server.connect(&project.owner, provider).await;
        let status =
            project.owner.put(&project.session_url("provider"), json!({"provider": provider})).await.ok();
        assert_eq!(status["provider"], provider);
        let ending = project.turn(&format!("Question {number}."), [say(&format!("Answer {number}."))]).await;
        assert_eq!(ending["outcome"], "completed", "{provider}: {ending}");
        for words in
            (0..number).flat_map(|earlier| [format!("Question {earlier}."), format!("Answer {earlier}.")])
        {
            assert_eq!(project.history().matches(&words).count(), 1, "{provider}: {words}");
        }
    }
    let kept_by = |provider| {
        any_file_holds(
            &fs::read_dir(server.state().join("users"))
                .unwrap()
                .next()
                .unwrap()
                .unwrap()
                .path()
                .join(provider),
            "Question 0",
        )
    };
    assert_eq!(providers.map(kept_by), [true, false, false, false, true]);
    let usage = project.owner.get(&project.session_url("usage")).await.ok();
    let used = usage
        .as_array()
        .unwrap()
        .iter()
        .map(|turn| json!([turn["provider"], turn["input_tokens"], turn["output_tokens"]]));
    assert_eq!(
        used.collect::<Vec<_>>(),
        providers.map(|provider| json!([provider, INPUT_TOKENS, OUTPUT_TOKENS]))
    );
    assert!(usage[0]["cost_usd"].as_f64().unwrap() > 0.0);

    let refused = project.owner.put(&project.session_url("provider"), json!({"provider": "cursor"})).await;
    assert_eq!(refused.refusal(), "400 invalid: This product runs on one of: claude-code, codex, pi, api.");
}

#[tokio::test]
async fn retry_gives_the_model_each_message_once_whether_or_not_it_had_been_delivered() {
    for provider in ["claude-code", "codex", "pi", "api", "gemini"] {
        let (server, project) = Server::on(provider, "queued", &[]).await;
        project.owner.send(reqwest::Method::DELETE, &format!("/api/providers/{provider}"), "").await.ok();
        for text in ["The brief.", "Anyone?"] {
            project.turn(text, []).await;
        }
        server.connect(&project.owner, provider).await;
        server.model.queue(vec![scripted_model::Reply { status: Some(401), ..Default::default() }; 9]);
        project.retry().await;
        assert_eq!(project.ending().await["outcome"], "failed", "{provider}");

        server.model.clear();
        server.model.queue([say("Here.")]);
        project.retry().await;
        assert_eq!(project.ending().await["outcome"], "completed", "{provider}");
        assert_eq!(
            ["The brief.", "Anyone?"].map(|text| project.history().matches(text).count()),
            [1, 1],
            "{provider}: {}",
            project.history()
        );
    }
}

#[tokio::test]
async fn one_long_message_does_not_crowd_the_others_out_of_a_recap() {
    let (server, project) = Server::on("api", "video-studio", &[]).await;
    for text in ["The brief.".to_owned(), format!("Begins{}ends.", "é".repeat(40_000))] {
        project.turn(&text, [say("Noted.")]).await;
    }
    server.connect(&project.owner, "claude-code").await;
    project.owner.put(&project.session_url("provider"), json!({"provider": "claude-code"})).await.ok();
    project.turn("Go on.", [say("Yes.")]).await;
    assert!(["The brief.", "Begins", "ends."].iter().all(|words| project.history().contains(words)));
}

#[tokio::test]
async fn a_chosen_provider_is_never_swapped_for_another() {
    let (server, project) = Server::with_project().await;
    project.owner.put(&project.session_url("provider"), json!({"provider": "pi"})).await.ok();
    let failure = &project.turn("Hello", []).await["failure"];
    assert_eq!(
        failure["message"],
        "Pi is not connected. Connect it in Settings or choose another, then retry."
    );
    assert!(server.model.requests().is_empty());
}

#[tokio::test]
async fn a_compatible_server_gives_its_model_and_the_users_prices_give_the_cost() {
    let (server, project) = Server::on("api", "video-studio", &[]).await;
    let save = async |form| project.owner.put("/api/providers/api", form).await;
    assert!(
        save(json!({"service": "openai-compatible"})).await.refusal().contains("Give the server's address")
    );
    let mut form = json!({"api_key": KEY, "service": "openai-compatible", "base_url": server.model.url});
    assert_eq!(save(form.clone()).await.ok()["connection"]["api_key"]["model"], MODEL);

    (form["api_key"], form["prices"]) = (json!(""), json!({"input": 1e6, "output": 2e6}));
    save(form.clone()).await.ok();
    assert_eq!(project.turn("Hello", [say("Hi.")]).await["outcome"], "completed");
    assert_eq!(server.model.requests()[0]["model"], MODEL);
    assert_eq!(
        project.owner.get("/api/usage").await.ok()[0]["cost_usd"],
        (INPUT_TOKENS + 2 * OUTPUT_TOKENS) as f64
    );

    // The stored key goes only to the address that it was given for.
    form["base_url"] = json!(format!("{}/elsewhere", server.model.url));
    assert_eq!(save(form).await.ok()["connection"]["api_key"]["ends_with"], "");
}

#[tokio::test]
async fn a_missing_program_is_named_with_its_fix() {
    let server = Server::start().await;
    let providers = server.user("one", false).get("/api/providers").await.ok();
    let problem =
        |id| providers.as_array().unwrap().iter().find(|one| one["id"] == id).unwrap()["problem"].clone();
    assert_eq!([problem("codex"), problem("api")], [json!(null), json!(null)]);
    assert!(
        problem("cursor")
            .as_str()
            .unwrap()
            .starts_with("Cursor is not installed on the server. Install it with:")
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
