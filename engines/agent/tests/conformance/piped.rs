//! What holds for Claude Code, Codex and Pi beyond the common suite.

use std::time::Duration;

use agentworks_agent::{Credential, Event, FailureKind, Launch, Service};
use scripted_model::Reply;

use crate::{
    answering::assert_offers_its_tools,
    harness::{Conversation, Subject},
};

fn subjects() -> [Subject; 3] {
    [("claude-code", Service::Anthropic), ("codex", Service::OpenAi), ("pi", Service::Anthropic)]
        .map(|(provider, service)| Subject::new(provider, service))
}

#[tokio::test]
async fn a_cost_is_given_only_where_the_cli_knows_the_price() {
    let [claude, codex, pi] = subjects();
    let compatible = Subject::new("pi", Service::Compatible);
    for (subject, is_priced) in [(claude, true), (codex, false), (pi, true), (compatible, false)] {
        let conversation = Conversation::new(subject).await;
        let mut agent = conversation.start().await;
        conversation.exchange(&mut agent, "Hello.", "Hello to you.").await;
        let Some(Event::Usage(usage)) = agent.events.last() else { panic!("{:?}", agent.events) };
        assert_eq!(
            usage.cost_usd.map(|cost| cost > 0.0),
            is_priced.then_some(true),
            "{}",
            subject.provider.id
        );
    }
}

#[tokio::test]
async fn a_model_that_the_cli_has_never_heard_of_is_used_and_gets_only_our_tools() {
    for subject in subjects().into_iter().chain([Subject::new("pi", Service::Compatible)]) {
        let conversation = Conversation::new(Subject { model: Some("maker/unheard-of:7b"), ..subject }).await;
        conversation.exchange(&mut conversation.start().await, "Hello.", "Hello to you.").await;
        assert_eq!(conversation.model.requests()[0]["model"], "maker/unheard-of:7b");
        assert_offers_its_tools(&conversation);
    }
}

/// It may take the waiting message up first, but it must not go on after reporting the failure.
#[tokio::test]
async fn a_failure_with_a_steer_waiting_leaves_the_agent_idle() {
    for subject in subjects() {
        let conversation = Conversation::new(subject).await;
        let model = &conversation.model;
        let mut agent = conversation.start().await;
        agent.session.send("m1", "Paint it.");
        agent.until("request", |_| model.requests().len() == 1).await;
        agent.session.send("m2", "Make it blue.");
        agent.listen(Duration::from_millis(200)).await;
        model.queue(std::iter::repeat_n(Reply { status: Some(404), ..Reply::default() }, 20));
        assert_eq!(agent.finish().await.unwrap_err().kind, FailureKind::UnknownModel);
        agent.listen(Duration::from_millis(300)).await;
        model.clear();
        conversation.exchange(&mut agent, "And now?", "Back again.").await;
    }
}

#[tokio::test]
async fn codex_without_its_sign_in_fails_at_once() {
    let conversation = Conversation::new(Subject::new("codex", Service::OpenAi)).await;
    let launch = Launch { credential: Credential::CliLogin, ..conversation.launch() };
    let mut agent = conversation.start_with(launch).await;
    agent.session.send("m1", "Hello.");
    assert_eq!(agent.finish().await.unwrap_err().kind, FailureKind::Authentication);
    assert!(!agent.session.is_alive());
}

#[tokio::test]
async fn a_codex_thread_that_cannot_be_resumed_fails_only_once() {
    let conversation = Conversation::new(Subject::new("codex", Service::OpenAi)).await;
    conversation.exchange(&mut conversation.start().await, "Hello.", "Hello to you.").await;
    let home = conversation.config_dir().join("conversations").join(&conversation.id);
    std::fs::remove_dir_all(home.join("sessions")).unwrap();
    let mut agent = conversation.start().await;
    agent.session.send("m2", "Again.");
    assert!(agent.finish().await.is_err());

    let mut agent = conversation.start().await;
    assert!(!agent.session.has_history());
    conversation.exchange(&mut agent, "Again.", "Hello again.").await;
}
