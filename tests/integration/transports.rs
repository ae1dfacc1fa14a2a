//! What becomes of a message during a turn on each transport, and how many processes are kept.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Project, Server, call, eventually, say};

/// A command that counts its starts and then waits for the file `go`.
fn gated() -> scripted_model::Reply {
    let command = "echo >> work/starts; until [ -e work/go ]; do sleep 0.05; done; echo gate-$((6*7))";
    call("execute_shell_command", json!({"command": command}))
}

async fn start_gated(server: &Server, project: &Project) {
    server.model.queue([gated()]);
    project.send("Begin.").await.ok();
    eventually("the command", async || server.workspace(project).join("work/starts").exists().then_some(()))
        .await;
}

async fn requests_reach(server: &Server, count: usize) {
    eventually("a request", async || (server.model.requests().len() >= count).then_some(())).await;
}

#[tokio::test]
async fn a_steer_reaches_the_model_during_a_long_step_which_then_goes_on() {
    for provider in ["claude-code", "codex", "pi", "api"] {
        let (server, project) = Server::on(provider, "video-studio", &[]).await;
        start_gated(&server, &project).await;
        project.send("How is it going?").await.ok();
        assert_eq!(project.events_of("message_delivered").await.len(), 1, "{provider}");

        requests_reach(&server, 2).await;
        assert!(
            project.history().contains("How is it going?") && project.history().contains("Still running"),
            "{provider}"
        );
        eventually("the delivery", async || {
            (project.events_of("message_delivered").await.len() == 2).then_some(())
        })
        .await;
        server.model.queue([gated(), say("Done.")]);
        project.write("work/go", "").await.ok();

        assert_eq!(project.ending().await["outcome"], "completed", "{provider}");
        assert!(project.history().contains("gate-42"), "{provider}");
        assert_eq!(project.read("work/starts").await.text(), "\n", "{provider}");
        assert_eq!(project.events_of("activity_ended").await.len(), 1, "{provider}");
    }
}

#[tokio::test]
async fn a_step_that_was_set_aside_is_stopped_by_any_other_call() {
    let (server, project) = Server::on("api", "video-studio", &[]).await;
    start_gated(&server, &project).await;
    project.send("Make it blue instead.").await.ok();
    server.model.queue([call("write_file", json!({"path": "work/blue", "content": ""})), say("Blue.")]);

    project.ending().await;
    let ends = project.events_of("activity_ended").await;
    let mut ends: Vec<_> =
        ends.iter().map(|end| (end["succeeded"] == true, end["stopped"] == true)).collect();
    ends.sort_unstable();
    assert_eq!(ends, [(false, true), (true, false)]);
    eventually("the command to end", async || server.descendants().is_empty().then_some(())).await;
}

#[tokio::test]
async fn on_the_structured_transport_a_message_waits_and_can_be_changed() {
    for provider in ["claude-code", "gemini"] {
        let (server, project) = Server::on(provider, "queued", &[]).await;
        assert_eq!(
            project.session().await["capabilities"],
            json!({
                "transport": "structured", "supports_live_input": false, "supports_raw_terminal": false,
                "supports_interrupt": true, "supports_dictation": false, "uses_persistent_process": false,
            })
        );
        start_gated(&server, &project).await;
        for text in ["In red.", "Never mind.", "And soon."] {
            project.send(text).await.ok();
        }
        let queued = |id| project.session_url(&format!("queue/{id}"));
        project.owner.json(Method::PATCH, &queued(1), json!({"message": "In green."})).await.ok();
        project.owner.send(Method::DELETE, &queued(2), "").await.ok();
        server.model.queue([say("First."), say("Second.")]);
        project.write("work/go", "").await.ok();

        assert_eq!(project.ending().await["outcome"], "completed", "{provider}");
        let requests: Vec<String> = server.model.requests().iter().map(Value::to_string).collect();
        let holds = |words| requests.iter().map(|request| request.contains(words)).collect::<Vec<_>>();
        assert_eq!(["In green.", "And soon.", "First."].map(holds), [[false, false, true]; 3], "{provider}");
        assert_eq!(["In red.", "Never mind."].map(holds), [[false; 3]; 2], "{provider}");
        assert_eq!(project.events_of("turn_ended").await.len(), 2);
        let late = project.owner.send(Method::DELETE, &queued(1), "").await;
        assert_eq!(late.refusal(), "409 conflict: That message is no longer in the queue.");
        eventually("the process to end", async || server.descendants().is_empty().then_some(())).await;
    }
}

#[tokio::test]
async fn past_the_limit_a_turn_waits_visibly_and_an_idle_process_makes_way() {
    let (server, first) = Server::on("claude-code", "video-studio", &["--max-agents", "1"]).await;
    let second = Project::create(&first.owner, &server.model).await;
    start_gated(&server, &first).await;
    second.send("Me too.").await.ok();
    let waiting = eventually("the notice", async || second.events_of("activity_started").await.pop()).await;
    assert_eq!(
        (&waiting["label"], second.status().await),
        (&json!("Waiting for a free assistant"), json!("running"))
    );

    server.model.queue([say("One."), say("Two.")]);
    first.write("work/go", "").await.ok();
    assert_eq!(second.ending().await["outcome"], "completed");
    assert_eq!(first.turn("Again.", [say("Three.")]).await["outcome"], "completed");
    assert!(first.history().contains("gate-42") && !first.history().contains("Me too."));
}

#[tokio::test]
async fn a_turn_that_waits_for_a_place_can_be_stopped_without_touching_the_others() {
    let (server, first) = Server::on("claude-code", "video-studio", &["--max-agents", "1"]).await;
    let second = Project::create(&first.owner, &server.model).await;
    start_gated(&server, &first).await;
    second.send("Me too.").await.ok();
    assert_eq!(second.cancel().await["status"], "idle");

    server.model.queue([say("One.")]);
    first.write("work/go", "").await.ok();
    assert_eq!(first.ending().await["outcome"], "completed");
    assert!(first.history().contains("gate-42"));
}

#[tokio::test]
async fn an_idle_process_is_retired_and_the_next_one_remembers() {
    let (server, project) = Server::on("claude-code", "video-studio", &["--idle-seconds", "1"]).await;
    project.shell("echo kept-$((6*7))").await;
    eventually("the process to end", async || server.descendants().is_empty().then_some(())).await;
    project.turn("Again.", [say("Yes.")]).await;
    assert!(project.history().contains("kept-42"));
}

#[tokio::test]
async fn only_an_administrator_gets_the_terminal_and_no_other_site_gets_a_socket() {
    let (server, project) = Server::on("claude-code", "operator", &[]).await;
    let others = Project::of("operator", &server.user("other", false), &server.model).await;
    let transport = async |project: &Project| {
        let capabilities = &project.session().await["capabilities"];
        json!([capabilities["transport"], capabilities["supports_raw_terminal"]])
    };
    assert_eq!(
        [transport(&project).await, transport(&others).await],
        [json!(["tmux", true]), json!(["stream", false])]
    );

    let open = async |project: &Project, route, origin| {
        let client =
            project.owner.with("connection", "upgrade").with("upgrade", "websocket").with("origin", origin);
        let client =
            client.with("sec-websocket-version", "13").with("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA==");
        client.open(Method::GET, &project.session_url(route), Vec::new()).await.status().as_u16()
    };
    assert_eq!(
        [open(&project, "terminal", &server.url).await, open(&others, "terminal", &server.url).await],
        [101, 403]
    );
    for route in ["events", "terminal"] {
        assert_eq!(open(&project, route, "http://elsewhere.example").await, 403, "{route}");
    }

    project.shell("echo > work/made").await.succeeded_with("Exit code 0");
    assert!(fs::exists(server.workspace(&project).join("work/made")).unwrap());
}
