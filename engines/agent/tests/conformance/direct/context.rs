//! A context window that fills up.

use std::sync::Arc;

use agentworks_agent::{FailureKind, Image, Service::Compatible, ToolResult};
use serde_json::Value;

use super::service::{Rig, assert_calls_are_answered, refusal, reply};
use crate::harness::Agent;

const WINDOW: usize = 20_000;
const OVERFLOWS: [(u16, &str); 6] = [
    (400, "prompt is too long: 210000 tokens > 200000 maximum"),
    (400, "Your input exceeds the context window of this model."),
    (400, "This endpoint's maximum context length is 131072 tokens."),
    (400, "request (4476 tokens) exceeds the available context size (4096 tokens)"),
    (500, "The number of tokens to keep from the initial prompt is greater than the context length"),
    (413, ""),
];

fn is_summary(request: &Value) -> bool {
    request["tools"].is_null()
}

/// A model that calls `echo` in its first replies. Its summaries keep the password, if they were given it.
async fn small_model(window: usize, (status, words): (u16, &'static str), calls: usize) -> Rig {
    Rig::new(Compatible, move |count, request| {
        let text = request.to_string();
        if text.len() > window {
            refusal(status, words)
        } else if is_summary(request) {
            reply(
                Compatible,
                if text.contains("swordfish") { "In short: swordfish." } else { "Nothing." },
                None,
                false,
            )
        } else {
            reply(Compatible, "Noted.", (count < calls).then_some(("echo", "{}")), false)
        }
    })
    .await
}

async fn work(rig: &Rig, result: fn() -> ToolResult) -> Agent {
    let mut launch = rig.launch();
    launch.tools.call = Arc::new(move |_, _| Box::pin(async move { result() }));
    let mut agent = rig.conversation.start_with(launch).await;
    agent.session.send("m1", "Do the long job.");
    assert_eq!(agent.finish().await, Ok(()));
    rig.requests().iter().for_each(assert_calls_are_answered);
    agent
}

fn output(length: usize) -> ToolResult {
    ToolResult { text: format!("start {} end", "é".repeat(length / 2)), ..ToolResult::default() }
}

#[tokio::test]
async fn older_turns_are_summarised_however_the_service_words_it() {
    for overflow in OVERFLOWS {
        let rig = small_model(WINDOW, overflow, 0).await;
        assert_eq!(rig.send("The password is swordfish.").await.finish().await, Ok(()));
        for turn in 0..15 {
            let message = format!("Turn {turn}: {}", "words ".repeat(600));
            let mut agent = rig.send(&message).await;
            assert_eq!((agent.finish().await, agent.pieces()), (Ok(()), vec!["Noted."]), "{overflow:?}");
            assert!(rig.last().1.to_string().contains(&message));
        }
        let request = rig.last().1.to_string();
        assert!(request.contains("In short: swordfish.") && !request.contains("Turn 0:"), "{request}");
    }
}

#[tokio::test]
async fn a_conversation_moved_to_a_much_smaller_model_is_summarised_in_pieces() {
    let large = small_model(usize::MAX, OVERFLOWS[0], 0).await;
    assert_eq!(large.send(&format!("swordfish {}", "words ".repeat(WINDOW))).await.finish().await, Ok(()));
    let mut small = small_model(WINDOW, OVERFLOWS[0], 0).await;
    small.conversation = large.conversation;
    assert_eq!(small.send("What was it?").await.finish().await, Ok(()));
    assert!(small.last().1.to_string().contains("In short: swordfish."));
}

#[tokio::test]
async fn old_output_goes_before_anything_is_summarised() {
    let rig = small_model(WINDOW, OVERFLOWS[0], 8).await;
    work(&rig, || output(5000)).await;
    let request = rig.last().1.to_string();
    assert!(request.contains("left out") && request.contains(&output(5000).text), "{request}");
    assert!(!rig.requests().iter().any(is_summary));
}

#[tokio::test]
async fn one_long_turn_keeps_its_request_word_for_word() {
    let rig = small_model(WINDOW, OVERFLOWS[0], 80).await;
    work(&rig, || output(300)).await;
    assert!(rig.requests().iter().any(is_summary));
    assert!(rig.last().1.to_string().contains("Do the long job."));
}

#[tokio::test]
async fn a_result_larger_than_the_window_keeps_its_ends() {
    let rig = small_model(WINDOW, OVERFLOWS[0], 1).await;
    work(&rig, || output(50 * WINDOW)).await;
    let request = rig.last().1.to_string();
    assert!(request.contains("start éé") && request.contains("éé end"), "{request}");
}

#[tokio::test]
async fn text_and_images_are_bounded_though_the_service_never_complains() {
    let rig = small_model(usize::MAX, OVERFLOWS[0], 25).await;
    work(&rig, || ToolResult { images: vec![Image { mime: "image/png", bytes: vec![1] }], ..output(10) })
        .await;
    let images = rig.requests().into_iter().map(|request| request.to_string().matches("data:image").count());
    assert_eq!(images.collect::<Vec<_>>(), (0..=20).chain(1..=5).collect::<Vec<_>>());

    let rig = small_model(usize::MAX, OVERFLOWS[0], 8).await;
    work(&rig, || output(100_000)).await;
    assert!(rig.requests().iter().all(|request| request.to_string().len() < 650_000));
}

#[tokio::test]
async fn a_message_that_can_never_fit_fails_alone() {
    let rig = small_model(WINDOW, OVERFLOWS[0], 0).await;
    assert_eq!(rig.send("The password is swordfish.").await.finish().await, Ok(()));
    let failure = rig.send(&"words ".repeat(WINDOW)).await.finish().await.unwrap_err();
    assert_eq!(failure.kind, FailureKind::TooLong);
    assert_eq!(rig.send("Never mind.").await.finish().await, Ok(()));
    assert!(rig.last().1.to_string().contains("swordfish"));
}
