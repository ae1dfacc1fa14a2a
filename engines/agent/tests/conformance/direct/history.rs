//! The file that a conversation is kept in.

use std::fs;

use agentworks_agent::Service::Compatible;

use super::service::{Rig, assert_calls_are_answered, refusal, reply};

/// The file only grows in a turn, so these are all the states in which `kill -9` can leave it.
#[tokio::test]
async fn a_conversation_goes_on_wherever_its_file_was_cut() {
    let rig = Rig::new(Compatible, |count, _| {
        reply(Compatible, "Só.", (count == 0).then_some(("echo", "{}")), false)
    })
    .await;
    assert_eq!(rig.send("Bégin.").await.finish().await, Ok(()));
    let file = rig.conversation.config_dir().join(format!("conversations/{}.jsonl", rig.conversation.id));
    let whole = fs::read(&file).unwrap();
    let first_end = whole.iter().skip(1).position(|&byte| byte == b'\n').unwrap() + 1;
    for length in 0..=whole.len() {
        fs::write(&file, &whole[..length]).unwrap();
        let mut agent = rig.send("Again.").await;
        assert_eq!((agent.session.has_history(), agent.finish().await), (length >= first_end, Ok(())));
        agent.session.send("m2", "Once more.");
        assert_eq!(agent.finish().await, Ok(()));
        let request = rig.last().1;
        assert_calls_are_answered(&request);
        let found = ["Bégin.", "Again.", "Once more."].map(|text| request.to_string().contains(text));
        assert_eq!(found, [length >= first_end, true, true], "cut at {length}");
    }
    assert_eq!(rig.conversation.toolbox.calls().len(), 1);
}

#[tokio::test]
async fn a_message_that_is_sent_again_unanswered_reaches_the_model_once() {
    let rig = Rig::new(Compatible, |count, _| match count {
        0 => refusal(401, "No."),
        _ => reply(Compatible, "Yes.", None, false),
    })
    .await;
    assert!(rig.send("Hello.").await.finish().await.is_err());
    let mut agent = rig.send("Hello.").await;
    assert_eq!(agent.finish().await, Ok(()));
    assert_eq!((agent.delivered(), rig.last().1.to_string().matches("Hello.").count()), (vec!["m1"], 1));
}
