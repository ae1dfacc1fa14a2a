//! Text, tools and usage.

use agentworks_agent::Event;
use scripted_model::{CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Reply, offered_tools};
use serde_json::json;

use crate::{
    harness::{Agent, Conversation, PROMPT, Subject, call, say},
    toolbox::PNG_START,
};

pub async fn an_answer_streams_and_its_usage_is_reported(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let mut agent = conversation.start().await;
    assert!(!agent.session.has_history());
    conversation.model.queue([Reply { word_delay_ms: 100, ..say("One two thrée.") }]);
    agent.session.send("m1", "Count to three.");
    assert_eq!(agent.finish().await, Ok(()));
    assert_eq!(agent.events[0], Event::Delivered("m1".into()));
    // A terminal's transcript holds whole passages only.
    if !subject.in_terminal {
        assert_eq!(agent.pieces(), ["One ", "two ", "thrée."]);
    }
    assert_eq!(agent.passages(), ["One two thrée."]);
    assert_eq!(tokens(&agent), [INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS]);

    conversation.exchange(&mut agent, "Go on.", "Four.").await;
    assert_eq!(tokens(&agent), [INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS], "usage is not a running total");
    let request = conversation.last_request();
    assert!(
        ["Count to three.", "One two thrée.", "Go on."].iter().all(|text| request.contains(text)),
        "{request}"
    );
}

pub async fn the_model_gets_our_prompt_and_exactly_our_tools(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    conversation.exchange(&mut conversation.start().await, "Hello.", "Hello to you.").await;
    assert_eq!(conversation.model.requests().len(), 1);
    assert_eq!(conversation.last_request().matches(PROMPT).count(), 1);
    assert_offers_its_tools(&conversation);
}

pub async fn a_tools_text_error_and_image_reach_the_model(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let mut agent = conversation.start().await;
    let first = Reply { text: Some("Looking.".into()), ..call("echo") };
    conversation.model.queue([first, call("fail"), call("draw"), say("Done.")]);
    agent.session.send("m1", "Use your tools.");
    assert_eq!(agent.finish().await, Ok(()));
    assert_eq!(agent.passages(), ["Looking.", "Done."]);
    let calls = ["echo", "fail", "draw"].map(|name| (name.to_owned(), json!({"word": "albatross"})));
    assert_eq!(conversation.toolbox.calls(), calls);
    let request = conversation.last_request();
    for expected in ["result of echo", "result of fail", "result of draw", PNG_START] {
        assert!(request.contains(expected), "{expected} is not in {request}");
    }
    assert_eq!(tokens(&agent), [INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS].map(|each| 4 * each));
}

pub fn assert_offers_its_tools(conversation: &Conversation) {
    let offered = offered_tools(conversation.model.requests().last().unwrap());
    let mut names: Vec<_> = offered.iter().map(|tool| tool.bare_name()).collect();
    names.sort_unstable();
    if conversation.subject.provider.keeps_own_tools {
        names.retain(|name| conversation.toolbox.names.contains(name));
    }
    assert_eq!(names, conversation.toolbox.names);
}

/// Input, cached and output.
pub fn tokens(agent: &Agent) -> [u64; 3] {
    agent.events.iter().fold([0; 3], |[input, cached, output], event| match event {
        Event::Usage(more) => {
            [input + more.input_tokens, cached + more.cached_tokens, output + more.output_tokens]
        }
        _ => [input, cached, output],
    })
}
