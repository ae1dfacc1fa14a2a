//! Coming back from the dead.

use agentworks_agent::FailureKind;
use scripted_model::{CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS};

use crate::{
    answering::{assert_offers_its_tools, tokens},
    harness::{Conversation, Subject, call, eventually},
    processes::Process,
};

pub async fn a_conversation_resumes_after_a_kill_during_a_tool(subject: Subject) {
    let mut conversation = Conversation::new(subject).await;
    let mut agent = conversation.start().await;
    conversation.exchange(&mut agent, "The password is swordfish.", "Noted.").await;
    conversation.model.queue([call("hold")]);
    agent.session.send("m2", "Work.");
    agent.until("call", |_| conversation.toolbox.is_holding()).await;

    let processes = Process::using(conversation.folder.path());
    assert_eq!(processes.is_empty(), !subject.provider.is_cli());
    if subject.provider.is_cli() {
        processes.iter().find(|process| !process.is_sandbox()).unwrap().kill();
        assert_eq!(agent.finish().await.unwrap_err().kind, FailureKind::Crashed);
        assert!(!agent.session.is_alive());
        eventually("no process is left", || !processes.iter().any(Process::is_running)).await;
    }
    drop(agent);
    eventually("the call is dropped", || !conversation.toolbox.is_holding()).await;

    // A product can change between two sessions of a conversation.
    conversation.prompt = "You are the pilot of the ferry.".into();
    let mut agent = conversation.start().await;
    assert!(agent.session.has_history());
    conversation.exchange(&mut agent, "What was it?", "A fish.").await;
    let request = conversation.last_request();
    for expected in ["swordfish", "Noted.", "Work.", "What was it?", &conversation.prompt] {
        assert!(request.contains(expected), "{expected} is not in {request}");
    }
    assert_offers_its_tools(&conversation);
    assert_eq!(conversation.toolbox.calls().len(), 1, "the call was made again");
    assert_eq!(tokens(&agent), [INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS], "old usage was counted again");

    let processes = Process::using(conversation.folder.path());
    drop(agent);
    eventually("dropping leaves no process", || !processes.iter().any(Process::is_running)).await;

    // With other tools an agent may have to start afresh, but then it must say so.
    conversation.toolbox.names = vec!["echo", "sail"];
    let mut agent = conversation.start().await;
    let has_history = agent.session.has_history();
    conversation.exchange(&mut agent, "And again?", "The same.").await;
    assert_eq!(conversation.last_request().contains("A fish."), has_history);
    assert_offers_its_tools(&conversation);
}
