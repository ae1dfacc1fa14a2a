//! Replies that are not what they should be.

use std::time::{Duration, Instant};

use agentworks_agent::{
    Event, FailureKind,
    Service::{self, Anthropic, Compatible, OpenAi},
};
use axum::response::IntoResponse;
use scripted_model::Reply;
use serde_json::json;

use super::service::{Rig, events, refusal, reply, stream};
use crate::harness::{Conversation, Subject, say};

const SERVICES: [Service; 3] = [Anthropic, OpenAi, Compatible];

#[tokio::test]
async fn a_reply_at_the_output_limit_runs_no_call_and_is_continued() {
    for service in SERVICES {
        let rig = Rig::new(service, move |count, _| match count {
            // Whole as JSON, but not all that the model meant.
            0 => reply(service, "First", Some(("echo", "{}")), true),
            _ => reply(service, "Second", None, false),
        })
        .await;
        let mut agent = rig.send("Write.").await;
        assert_eq!(agent.finish().await, Ok(()));
        assert_eq!((agent.passages(), rig.conversation.toolbox.calls()), (vec!["First", "Second"], vec![]));
        assert!(rig.last().1.to_string().contains("output limit"));
    }
}

#[tokio::test]
async fn a_model_that_always_reaches_the_output_limit_fails() {
    let rig = Rig::new(Compatible, |_, _| reply(Compatible, "On and on", None, true)).await;
    assert_eq!(rig.send("Write.").await.finish().await.unwrap_err().kind, FailureKind::Other);
    assert_eq!(rig.requests().len(), 3);
}

#[tokio::test]
async fn a_bad_call_is_not_run_and_the_model_is_told() {
    let rig = Rig::new(Anthropic, |count, _| {
        let call = [("echo", r#"{"word": "#), ("shell", "{}")].get(count).copied();
        reply(Anthropic, " ", call, false)
    })
    .await;
    assert_eq!(rig.send("Work.").await.finish().await, Ok(()));
    assert_eq!(rig.conversation.toolbox.calls(), []);
    let messages = &rig.last().1["messages"];
    assert_eq!(messages[1]["content"][0]["input"], json!({}));
    assert_eq!([2, 4].map(|index| messages[index]["content"][0]["is_error"] == true), [true; 2]);
}

#[tokio::test]
async fn a_stream_that_closes_early_is_taken_back_and_asked_for_again() {
    for service in SERVICES {
        let rig = Rig::new(service, move |count, _| {
            let mut events = events(service, ["Half", "Whole"][count], None, false);
            events.truncate(events.len() + count - 1);
            stream(events)
        })
        .await;
        let mut agent = rig.send("Hello.").await;
        assert_eq!(agent.finish().await, Ok(()));
        let text = |text: &str| Event::Text(text.into());
        let passage = |text: &str| Event::Passage(text.into());
        assert_eq!(agent.events[1..], [text("Half"), passage(""), text("Whole"), passage("Whole")]);
    }
}

#[tokio::test]
async fn an_error_inside_a_stream_has_its_kind() {
    let error = json!({"message": "You exceeded your current quota."});
    let failed = json!({"id": "r", "status": "failed", "model": "m", "output": [], "error": error});
    for (service, event, kind) in [
        (
            Anthropic,
            json!({"type": "error", "error": {"type": "overloaded_error"}}),
            FailureKind::Unavailable,
        ),
        (OpenAi, json!({"type": "response.failed", "response": failed}), FailureKind::Billing),
        (Compatible, json!({"error": {"code": 402, "message": "Add credits."}}), FailureKind::Billing),
    ] {
        let rig = Rig::new(service, move |_, _| stream([event.clone()])).await;
        assert_eq!(rig.send("Hello.").await.finish().await.unwrap_err().kind, kind);
    }
}

#[tokio::test]
async fn a_short_wait_is_honoured_and_a_long_one_is_reported() {
    let rig = Rig::new(Anthropic, |count, _| match count {
        0 => ([("retry-after", "1")], refusal(429, "Slow down.")).into_response(),
        _ => ([("retry-after", "3600")], refusal(429, "Slow down.")).into_response(),
    })
    .await;
    let mut agent = rig.send("Hello.").await;
    let began = Instant::now();
    assert_eq!(agent.finish().await.unwrap_err().kind, FailureKind::RateLimit);
    assert_eq!((rig.requests().len(), began.elapsed() >= Duration::from_secs(1)), (2, true));
}

#[tokio::test]
async fn a_stream_that_falls_silent_fails() {
    let conversation = Conversation::new(Subject::new("api", Anthropic)).await;
    conversation.model.queue([Reply { word_delay_ms: 3_600_000, ..say("Eventually.") }]);
    let mut agent = conversation.start().await;
    agent.session.send("m1", "Hello.");
    agent.until("request", |_| conversation.model.requests().len() == 1).await;
    agent.listen(Duration::from_millis(100)).await;
    tokio::time::pause();
    let Event::Finished(Err(failure)) = agent.session.next().await else { panic!("it waited an hour") };
    assert_eq!((failure.kind, &*failure.detail), (FailureKind::Unavailable, "the service fell silent"));
}
