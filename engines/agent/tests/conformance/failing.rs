//! A service that refuses or breaks down.

use std::{
    iter::repeat_n,
    time::{Duration, Instant},
};

use agentworks_agent::{FailureKind, ToolServer};
use scripted_model::{ERROR_TEXT, Refusal, Reply};

use crate::harness::{Conversation, Subject, call, say};

/// More than any agent should try.
const ATTEMPTS: usize = 50;

pub async fn a_refused_request_ends_the_turn_with_its_kind(subject: Subject) {
    let status = |status| Reply { status: Some(status), ..Reply::default() };
    let refusal = |refusal| Reply { refusal: Some(refusal), ..Reply::default() };
    let conversation = Conversation::new(subject).await;
    let mut agent = conversation.start().await;
    for (reply, kind) in [
        (status(401), FailureKind::Authentication),
        (status(429), FailureKind::RateLimit),
        (status(500), FailureKind::Unavailable),
        (status(404), FailureKind::UnknownModel),
        (refusal(Refusal::Quota), FailureKind::Billing),
        (refusal(Refusal::ContextOverflow), FailureKind::TooLong),
    ] {
        conversation.model.queue(repeat_n(reply, ATTEMPTS));
        let began = Instant::now();
        agent.session.send(&format!("{kind:?}"), "Hello.");
        let failure = agent.finish().await.unwrap_err();
        assert!(began.elapsed() < Duration::from_secs(15), "{kind:?} took {:?}", began.elapsed());
        assert_eq!(failure.kind, kind, "{failure:?}");
        let shown = format!("{failure:?} {:?}", agent.events);
        assert!(!shown.contains(ERROR_TEXT) && agent.passages().is_empty(), "{shown}");
        conversation.model.clear();
    }
    // After an overflow an agent may first ask for a summary.
    conversation.model.queue(repeat_n(say("Back again."), ATTEMPTS));
    conversation.exchange(&mut agent, "And now?", "Back again.").await;
}

/// The agent may try again or give up.
pub async fn an_answer_that_breaks_off_is_not_taken_for_whole(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let mut agent = conversation.start().await;
    conversation.model.queue([Reply { breaks_off: true, ..say("Half an ") }, say("A whole answer.")]);
    agent.session.send("m1", "Hello.");
    match agent.finish().await {
        Ok(()) => assert_eq!(agent.passages().last(), Some(&"A whole answer.")),
        Err(failure) => assert_eq!(failure.kind, FailureKind::Unavailable, "{failure:?}"),
    }
}

/// An agent that does not use the tool server is not affected.
pub async fn an_agent_has_our_tools_or_fails(subject: Subject) {
    let mut conversation = Conversation::new(subject).await;
    // The server stops listening when its runtime ends.
    let stopped = std::thread::spawn(|| tokio::runtime::Runtime::new()?.block_on(ToolServer::start()));
    conversation.tool_server = stopped.join().unwrap().unwrap();
    let mut agent = conversation.start().await;
    conversation.model.queue([call("echo"), say("Done.")]);
    agent.session.send("m1", "Use your tools.");
    match agent.finish().await {
        Ok(()) => assert_eq!(conversation.toolbox.calls().len(), 1),
        Err(failure) => assert_eq!((failure.kind, agent.passages()), (FailureKind::ToolsUnreachable, vec![])),
    }
}
