//! Turns: streaming, steering, stopping, failing and surviving a crash.

use std::fs;

use reqwest::Method;
use scripted_model::Reply;
use serde_json::{Value, json};

use crate::support::{Project, Server, call, eventually, say};

/// Starts a turn whose command detaches a process, and returns when that is running.
async fn start_long_command(server: &Server, project: &Project) -> std::path::PathBuf {
    server.model.queue([call("execute_shell_command", json!({"command": "setsid sleep 4321 & sleep 600"}))]);
    project.send("Take your time.").await.ok();
    let is_detached = |process: &std::path::PathBuf| {
        fs::read(process.join("cmdline")).is_ok_and(|line| line == b"sleep\x004321\0")
    };
    eventually("the command to start", async || server.descendants().into_iter().find(is_detached)).await
}

async fn ends(process: &std::path::Path) {
    // A process that nobody has reaped yet has no command line.
    let has_ended = || fs::read(process.join("cmdline")).unwrap_or_default().is_empty();
    eventually("a process to end", async || has_ended().then_some(())).await;
}

fn types(events: &[Value]) -> Vec<&str> {
    let mut types: Vec<&str> = events.iter().map(|event| event["type"].as_str().unwrap()).collect();
    types.dedup();
    types
}

#[tokio::test]
async fn a_turn_streams_in_order_and_hides_tools_and_the_model() {
    let (server, project) = Server::with_project().await;
    let path = format!("/api/sessions/{}/events", project.session);
    let mut stream = project.owner.with("accept", "text/event-stream").open(Method::GET, &path, vec![]).await;
    project.send("Make it.").await.ok();
    assert_eq!(project.status().await, "running");
    server.model.queue([
        Reply {
            text: Some("On it.".into()),
            ..call("execute_shell_command", json!({"command": "echo raw-$((6*7))"}))
        },
        Reply { word_delay_ms: 150, ..say("It is **ready** now.") },
    ]);

    let mut live = String::new();
    while !live.contains("turn_ended") {
        live += std::str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
    }
    let events = project.events().await;
    let streamed = live.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok());
    assert_eq!(streamed.collect::<Vec<Value>>(), events);
    assert!(events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));

    let whole: Vec<Value> = events.iter().filter(|event| event["type"] != "text_delta").cloned().collect();
    let expected = "user_message turn_started message_delivered assistant_message activity_started activity_ended assistant_message turn_ended";
    assert_eq!(types(&whole).join(" "), expected);
    assert!(project.events_of("text_delta").await.len() >= 2);
    assert_eq!(whole[6]["html"], "<p>It is <strong>ready</strong> now.</p>\n");
    assert!(project.history().contains("raw-42"));
    for hidden in ["raw-", "execute_shell", "mcp__", "sonnet"] {
        assert!(!live.contains(hidden), "{hidden} in {live}");
    }
}

#[tokio::test]
async fn a_repeated_message_id_is_one_message() {
    let (server, project) = Server::with_project().await;
    server.model.queue([say("Hi.")]);
    let query = json!({"session_id": project.session, "message": "Hello", "message_id": "once"});
    for reply in
        futures::future::join_all([(); 5].map(|()| project.owner.post("/api/query", query.clone()))).await
    {
        reply.ok();
    }
    project.ending().await;
    project.owner.post("/api/query", query).await.ok();
    assert_eq!(project.status().await, "idle");
    assert_eq!((project.events_of("user_message").await.len(), server.model.requests().len()), (1, 1));
}

#[tokio::test]
async fn a_message_sent_during_a_turn_reaches_the_model_in_that_turn() {
    let (server, project) = Server::with_project().await;
    project.send("Make it violet.").await.ok();
    eventually("the first request", async || server.model.requests().pop()).await;
    project.send("And shorter.").await.ok();
    server.model.queue([say("Violet it is."), say("Shorter too.")]);

    assert_eq!(project.ending().await["outcome"], "completed");
    assert!(project.history().contains("And shorter."));
    let counts =
        [project.events_of("message_delivered").await.len(), project.events_of("turn_ended").await.len()];
    assert_eq!(counts, [2, 1]);
    assert_eq!(project.events_of("assistant_message").await.pop().unwrap()["text"], "Shorter too.");
}

#[tokio::test]
async fn stop_ends_detached_processes_and_the_conversation_goes_on() {
    let (server, project) = Server::with_project().await;
    let detached = start_long_command(&server, &project).await;
    project.send("Never mind this.").await.ok();

    assert_eq!(project.cancel().await["status"], "idle");
    assert_eq!(project.ending().await["outcome"], "stopped");
    ends(&detached).await;

    assert_eq!(project.turn("Again.", [say("Yes.")]).await["outcome"], "completed");
    assert!(
        project.history().contains("Take your time.") && !project.history().contains("Never mind"),
        "{}",
        project.history()
    );
}

#[tokio::test]
async fn stopping_mid_answer_keeps_the_words_and_the_warm_process() {
    let (server, project) = Server::with_project().await;
    server.model.queue([Reply { word_delay_ms: 100, ..say(&"word ".repeat(500)) }]);
    project.send("Talk.").await.ok();
    eventually("some text", async || project.events_of("text_delta").await.pop()).await;
    let processes = server.descendants();

    project.cancel().await;
    let answers = project.events_of("assistant_message").await;
    assert!(answers.len() == 1 && answers[0]["text"].as_str().unwrap().starts_with("word"), "{answers:?}");
    assert_eq!(project.turn("Again.", [say("Yes.")]).await["outcome"], "completed");
    assert_eq!(server.descendants(), processes);
}

#[tokio::test]
async fn stopping_at_once_does_not_spoil_the_next_turn() {
    let (_server, project) = Server::with_project().await;
    for _ in 0..10 {
        project.send("First.").await.ok();
        project.cancel().await;
    }
    assert_eq!(project.turn("Second.", [say("Yes.")]).await["outcome"], "completed");
}

#[tokio::test]
async fn killing_the_server_leaves_no_process_and_loses_no_history() {
    let (mut server, project) = Server::with_project().await;
    project.turn("The brand is LumaDesk.", [say("Noted.")]).await;
    start_long_command(&server, &project).await;
    let (processes, before) = (server.descendants(), project.events().await);

    server.kill();
    for process in &processes {
        ends(process).await;
    }
    server.restart();
    let after = project.events().await;
    assert_eq!(after[..before.len()], before);
    assert_eq!((types(&after[before.len()..]), project.status().await), (vec!["turn_ended"], json!("idle")));

    assert_eq!(project.turn("Carry on.", [say("Yes.")]).await["outcome"], "completed");
    assert!(project.history().contains("The brand is LumaDesk.") && project.history().contains("Noted."));
}

#[tokio::test]
async fn killing_the_provider_ends_the_turn_and_retry_carries_on_with_what_was_not_delivered() {
    let (server, project) = Server::with_project().await;
    project.send("Make it violet.").await.ok();
    eventually("the first request", async || server.model.requests().pop()).await;
    eventually("the delivery", async || project.events_of("message_delivered").await.pop()).await;
    project.send("And shorter.").await.ok();
    let process = server.descendants().swap_remove(0);
    assert!(
        std::process::Command::new("sh")
            .arg("-c")
            .arg("kill -9 $0")
            .arg(process.file_name().unwrap())
            .status()
            .unwrap()
            .success()
    );
    let failure = &project.ending().await["failure"];
    assert!(
        failure["message"].as_str().unwrap().starts_with("The assistant stopped unexpectedly."),
        "{failure}"
    );

    tokio::join!(project.retry(), project.retry());
    eventually("the second request", async || server.model.requests().get(1).cloned()).await;
    server.model.queue([say("Both done.")]);
    assert_eq!(project.ending().await["outcome"], "completed");
    assert_eq!(
        ["Make it violet.", "And shorter."].map(|words| project.history().matches(words).count()),
        [1, 1]
    );
    assert_eq!(
        (project.retry().await["status"].clone(), project.events_of("user_message").await.len()),
        (json!("idle"), 2)
    );
}

#[tokio::test]
async fn a_providers_failure_ends_the_turn_with_a_plain_sentence() {
    let (server, project) = Server::with_project().await;
    let ending =
        project.turn("Hello", [(); 3].map(|()| Reply { status: Some(429), ..Default::default() })).await;
    let message = "Your provider's usage limit was reached. Wait a little, then retry.";
    assert_eq!(
        ending["failure"],
        json!({"message": message, "detail": "rate_limit (HTTP 429)", "needs_settings": false})
    );
    assert!(!json!(project.events().await).to_string().contains("scripted provider text"));
    server.model.queue([say("Hi.")]);
    project.retry().await;
    assert_eq!(project.ending().await["outcome"], "completed");
    assert_eq!(project.events_of("user_message").await.len(), 1);
}

#[tokio::test]
async fn archiving_ends_every_process_and_refuses_messages_until_restored() {
    let (server, project) = Server::with_project().await;
    start_long_command(&server, &project).await;
    let (processes, path) = (server.descendants(), format!("/api/projects/{}", project.id));

    project.owner.json(Method::PATCH, &path, json!({"archived": true})).await.ok();
    for process in &processes {
        ends(process).await;
    }
    assert!(project.send("Hello").await.refusal().starts_with("409 conflict: This project is archived."));
    project.owner.json(Method::PATCH, &path, json!({"archived": false})).await.ok();
    assert_eq!(project.turn("Hello", [say("Hi.")]).await["outcome"], "completed");
}
