//! What only the ACP agents do.

use std::{fs, iter::repeat_n};

use agentworks_agent::{Approvals, FailureKind, LaunchError, Security, Service};
use scripted_model::Reply;
use serde_json::json;

use crate::{
    harness::{Conversation, PROMPT, Subject, call, say, say_slowly},
    scene::{Scene, another_agent, own_tool},
};

fn gemini() -> Subject {
    Subject::new("gemini", Service::Google)
}

#[tokio::test]
async fn an_agent_that_keeps_its_own_tools_is_refused_without_the_project() {
    for (id, service) in [("cursor", Service::Cursor), ("acp", Service::Google)] {
        let subject = Subject::new(id, service);
        let launch = Conversation::new(subject).await.launch();
        assert!(matches!(subject.provider.start(launch, false).await, Err(LaunchError::Refused { .. })));
    }
}

#[tokio::test]
async fn gemini_runs_none_of_its_own_tools_or_commands() {
    let conversation = Conversation::new(gemini()).await;
    let mut agent = conversation.start().await;
    conversation.model.queue([own_tool("run_shell_command", json!({"command": "echo $((6 * 7))nd"}))]);
    conversation.exchange(&mut agent, " /help", "No shell.").await;
    let request = conversation.last_request();
    assert!(request.contains("not found in registry") && !request.contains("42nd"), "{request}");
}

#[tokio::test]
async fn an_argument_that_gemini_adds_does_not_reach_the_tool() {
    let conversation = Conversation::new(gemini()).await;
    conversation
        .model
        .queue([Reply { input: json!({"word": "tern", "wait_for_previous": true}), ..call("echo") }]);
    conversation.exchange(&mut conversation.start().await, "Echo.", "Done.").await;
    assert_eq!(conversation.toolbox.calls(), [("echo".into(), json!({"word": "tern"}))]);
}

#[tokio::test]
async fn a_message_whose_turn_was_stopped_is_not_forgotten() {
    let conversation = Conversation::new(gemini()).await;
    let mut agent = conversation.start().await;
    conversation.model.queue([say_slowly(2000)]);
    agent.session.send("m1", "Paint the door.");
    agent.until("text", |agent| !agent.pieces().is_empty()).await;
    agent.session.interrupt();
    assert_eq!(agent.finish().await, Ok(()));
    drop(agent);
    let mut agent = conversation.start().await;
    conversation.exchange(&mut agent, "In blue, I meant.", "Blue.").await;
    let times = conversation.last_request().matches("Paint the door.").count();
    conversation.exchange(&mut agent, "Thanks.", "Welcome.").await;
    assert_eq!([times, conversation.last_request().matches("Paint the door.").count()], [1, 1]);
}

#[tokio::test]
async fn gemini_is_stopped_when_it_would_retry_for_minutes() {
    let conversation = Conversation::new(Subject { model: Some("flash"), ..gemini() }).await;
    conversation.model.queue(repeat_n(Reply { status: Some(429), ..Reply::default() }, 20));
    let mut agent = conversation.start().await;
    agent.session.send("m1", "Hello.");
    assert_eq!(agent.finish().await.unwrap_err().kind, FailureKind::RateLimit);
    conversation.model.clear();
    conversation.exchange(&mut agent, "And now?", "Back again.").await;
}

#[tokio::test]
async fn a_conversation_that_the_agent_has_lost_fails_once_and_then_has_no_history() {
    let conversation = Conversation::new(gemini()).await;
    conversation.exchange(&mut conversation.start().await, "Hello.", "Hello to you.").await;
    let home = conversation.config_dir().join("conversations").join(&conversation.id);
    fs::rename(&home, home.with_extension("lost")).unwrap();
    let mut agent = conversation.start().await;
    agent.session.send("m2", "Still there?");
    assert_eq!(agent.finish().await.unwrap_err().kind, FailureKind::Crashed);
    assert_eq!((agent.delivered().len(), agent.session.is_alive()), (0, false));
    assert!(!conversation.start().await.session.has_history());
}

#[tokio::test]
async fn another_agent_gets_the_key_our_prompt_our_tools_and_the_project() {
    let Some(subject) = another_agent() else { return };
    let scene = Scene::new(subject, Approvals::ApproveAll, Security::Verified).await;
    let conversation = &scene.conversation;
    let mut agent = conversation.start_with(scene.launch()).await;
    let write = own_tool("write_file", json!({"file_path": "/project/log.txt", "content": "Fog."}));
    conversation.model.queue([call("echo"), write, say("Logged."), say("Yes.")]);
    agent.session.send("m1", "Keep the log.");
    agent.session.send("m2", "Done?");
    assert_eq!((agent.finish().await, agent.delivered()), (Ok(()), vec!["m1"]));
    assert_eq!((agent.finish().await, agent.passages()), (Ok(()), vec!["Logged.", "Yes."]));
    assert_eq!(conversation.toolbox.calls().len(), 1);
    assert_eq!(fs::read_to_string(conversation.folder.path().join("project/log.txt")).unwrap(), "Fog.");

    drop(agent);
    let mut agent = conversation.start_with(scene.launch()).await;
    assert!(agent.session.has_history());
    conversation.exchange(&mut agent, "What did you log?", "Fog.").await;
    let request = conversation.last_request();
    assert_eq!([PROMPT, "Keep the log."].map(|text| request.matches(text).count()), [1, 1], "{request}");
}
