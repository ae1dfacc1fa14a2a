//! Messages that arrive while the agent works.

use std::time::Duration;

use agentworks_agent::Event;
use tokio::time::sleep;

use crate::harness::{Agent, Conversation, Subject, call, say, say_slowly};

/// Long enough for an agent to do what it should not.
const A_MOMENT: Duration = Duration::from_millis(400);

pub async fn a_steer_is_delivered_only_when_the_model_has_it(subject: Subject) {
    assert!(subject.provider.steers);
    let conversation = Conversation::new(subject).await;
    let Conversation { model, toolbox, .. } = &conversation;
    let mut agent = conversation.start().await;
    model.queue([call("hold"), say_slowly(20), say("Green it is.")]);
    agent.session.send("m1", "Paint it.");
    agent.until("call", |_| toolbox.is_holding()).await;
    agent.session.send("m2", "Make it blue.");
    agent.listen(A_MOMENT).await;
    assert_eq!((agent.delivered(), toolbox.is_holding()), (vec!["m1"], true));

    toolbox.release();
    agent.until("delivery", |agent| agent.delivered().len() == 2 && model.requests().len() == 2).await;
    let request = conversation.last_request();
    assert!(request.contains("result of hold") && request.contains("Make it blue."), "{request}");

    agent.until("text", |agent| subject.in_terminal || !agent.pieces().is_empty()).await;
    agent.session.send("m3", "No, green.");
    finish_with(&mut agent, "m3").await;
    assert_eq!(agent.delivered(), ["m1", "m2", "m3"]);
    assert_eq!(agent.passages(), [&say_slowly(20).text.unwrap(), "Green it is."]);
    let place = |wanted: &Event| agent.events.iter().position(|event| event == wanted).unwrap();
    assert!(place(&Event::Passage(agent.passages()[0].into())) < place(&Event::Delivered("m3".into())));
    assert_eq!(conversation.last_request().matches("No, green.").count(), 1);
}

/// From before the agent is ready to after it has finished, though we have not yet heard so.
pub async fn a_steer_at_any_moment_is_answered_once(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let model = &conversation.model;
    let mut agent = conversation.start().await;
    for (round, pause) in
        [None, None, Some(0), Some(5), Some(15), Some(40), Some(300)].into_iter().enumerate()
    {
        let [first, second] = ["first", "second"].map(|which| format!("<{which} {round}>"));
        let asked = model.requests().len();
        agent.events.clear();
        agent.session.send(&first, &format!("The {first}"));
        if pause.is_some() {
            agent.until("request", |_| model.requests().len() > asked).await;
        }
        model.queue([say("One."), say("Two.")]);
        if let Some(pause) = pause {
            sleep(Duration::from_millis(pause)).await;
        }
        agent.session.send(&second, &format!("The {second}"));
        finish_with(&mut agent, &second).await;
        assert_eq!(agent.delivered(), [&first, &second]);
        let request = conversation.last_request();
        assert_eq!([&first, &second].map(|text| request.matches(text).count()), [1, 1], "{request}");
        model.clear();
    }
    agent.listen(A_MOMENT).await;
}

pub async fn stop_discards_a_steer_that_is_waiting(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let mut agent = conversation.start().await;
    conversation.model.queue([call("hold")]);
    agent.session.send("m1", "Paint it.");
    agent.until("call", |_| conversation.toolbox.is_holding()).await;
    agent.session.send("m2", "Make it blue.");
    agent.listen(A_MOMENT).await;
    agent.session.interrupt();
    let _ = agent.finish().await;
    agent.listen(A_MOMENT).await;
    assert_eq!((agent.delivered(), conversation.model.requests().len()), (vec!["m1"], 1));

    conversation.exchange(&mut agent, "Still there?", "Yes.").await;
    assert!(!conversation.last_request().contains("Make it blue."));
}

/// An agent may finish before it takes up a message, and then goes on by itself.
async fn finish_with(agent: &mut Agent, id: &str) {
    while !agent.delivered().contains(&id) {
        assert_eq!(agent.finish().await, Ok(()));
    }
}
