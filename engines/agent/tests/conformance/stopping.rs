//! Interrupting.

use crate::harness::{Conversation, Subject, call, eventually, say_slowly};

/// Longer to say than the harness waits.
const ENDLESS: usize = 2000;

pub async fn stop_ends_text_and_abandons_a_tool(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let Conversation { model, toolbox, .. } = &conversation;
    let mut agent = conversation.start().await;
    model.queue([say_slowly(ENDLESS)]);
    agent.session.send("m1", "Talk.");
    agent.until("request", |_| model.requests().len() == 1).await;
    agent.until("text", |agent| subject.in_terminal || !agent.pieces().is_empty()).await;
    agent.session.interrupt();
    let _ = agent.finish().await;

    model.queue([call("hold")]);
    agent.session.send("m2", "Work.");
    agent.until("call", |_| toolbox.is_holding()).await;
    agent.session.interrupt();
    let _ = agent.finish().await;
    eventually("the call is dropped", || !toolbox.is_holding()).await;

    conversation.exchange(&mut agent, "Still there?", "Yes.").await;
    assert_eq!((model.requests().len(), toolbox.calls().len()), (3, 1));
}

pub async fn stop_straight_after_the_first_message_ends_the_turn(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let mut agent = conversation.start().await;
    conversation.model.queue([say_slowly(ENDLESS)]);
    agent.session.send("m1", "Talk.");
    agent.session.interrupt();
    let _ = agent.finish().await;
    conversation.model.clear();
    conversation.exchange(&mut agent, "Still there?", "Yes.").await;
}
