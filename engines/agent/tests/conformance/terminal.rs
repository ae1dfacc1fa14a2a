//! What only an agent in a terminal has: viewers, and a keyboard between us and the model.

use std::{io, time::Duration};

use agentworks_agent::{Event, FailureKind, Service, TerminalInput};
use scripted_model::{Refusal, Reply};
use serde_json::Value;
use tokio::{
    sync::mpsc,
    task::JoinHandle,
    time::{sleep, timeout},
};

use crate::{
    harness::{Agent, Conversation, Subject, call, say},
    processes::Process,
};

pub fn subject() -> Subject {
    Subject { in_terminal: true, ..Subject::new("claude-code", Service::Anthropic) }
}

struct Viewer {
    input: mpsc::Sender<TerminalInput>,
    output: mpsc::Receiver<Vec<u8>>,
    attached: JoinHandle<io::Result<()>>,
}

impl Viewer {
    fn of(agent: &Agent) -> Self {
        let terminal = agent.session.terminal().unwrap();
        let ((input, keys), (screen, output)) = (mpsc::channel(16), mpsc::channel(1024));
        Self { input, output, attached: tokio::spawn(async move { terminal.attach(keys, screen).await }) }
    }

    /// With pauses, because what arrives all at once is taken for a paste.
    async fn press(&self, keys: &[&str]) {
        for key in keys {
            self.input.send(TerminalInput::Keys(key.as_bytes().into())).await.unwrap();
            sleep(Duration::from_millis(250)).await;
        }
    }

    async fn see(&mut self, text: &str) {
        let mut drawn = Vec::new();
        let watching = async {
            while !String::from_utf8_lossy(&drawn).contains(text) {
                drawn.extend(self.output.recv().await.unwrap());
            }
        };
        let seen = timeout(Duration::from_secs(20), watching).await.is_ok();
        assert!(seen, "{text} is not in {:?}", String::from_utf8_lossy(&drawn));
    }
}

/// Each piece of text that the model was last given as the user's.
fn user_texts(conversation: &Conversation) -> Vec<String> {
    let request = conversation.model.requests().pop().unwrap();
    let messages = request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "user");
    let texts = messages.flat_map(|message| match &message["content"] {
        Value::Array(blocks) => blocks.iter().map(|block| &block["text"]).collect(),
        text => vec![text],
    });
    texts.filter_map(Value::as_str).map(|text| text.trim().into()).collect()
}

#[tokio::test]
async fn viewers_see_the_screen_type_into_it_and_leave_with_the_agent() {
    let conversation = Conversation::new(subject()).await;
    let mut agent = conversation.start().await;
    conversation.exchange(&mut agent, "Hello.", "Earlier.").await;
    let mut viewers = [Viewer::of(&agent), Viewer::of(&agent)];
    for viewer in &mut viewers {
        viewer.see("Earlier.").await;
    }

    agent.events.clear();
    conversation.model.queue([say("Later.")]);
    viewers[0].press(&["Voilà; kill-server", "\r"]).await;
    assert_eq!(agent.finish().await, Ok(()));
    assert_eq!(
        agent.events[..2],
        [Event::Typed("Voilà; kill-server".into()), Event::Passage("Later.".into())]
    );
    viewers[1].see("Later.").await;

    viewers[0].input.send(TerminalInput::Resize { columns: 150, rows: 40 }).await.unwrap();
    viewers[0].see(&"─".repeat(150)).await;

    let [leaving, staying] = viewers;
    drop(leaving.input);
    timeout(Duration::from_secs(5), leaving.attached).await.unwrap().unwrap().unwrap();
    assert!(agent.session.is_alive() && !staying.attached.is_finished());
    drop(agent);
    timeout(Duration::from_secs(5), staying.attached).await.unwrap().unwrap().unwrap();
}

#[tokio::test]
async fn a_viewer_gets_no_shell_and_cannot_jam_the_keyboard() {
    let conversation = Conversation::new(subject()).await;
    let mut agent = conversation.start().await;
    conversation.exchange(&mut agent, "Hello.", "Ready.").await;
    let mut viewer = Viewer::of(&agent);
    viewer.press(&["!", "touch /config/ran", "\r"]).await;
    viewer.see("output").await;
    let processes = Process::using(conversation.folder.path()).len();
    let left_behind: [&[&str]; 8] = [
        &["\x02", "c", "\x02", ":"],
        &["half a draft", "\n", "and more"],
        &["!", "ls"],
        &["\x07"],
        &["\x0f"],
        &["\x12"],
        &["\x1b", "\x1b"],
        &["\x1a"],
    ];
    for (round, keys) in left_behind.into_iter().enumerate() {
        viewer.press(keys).await;
        let message = format!("Message {round}.");
        conversation.exchange(&mut agent, &message, "Read.").await;
        assert_eq!(user_texts(&conversation).last(), Some(&message), "after {keys:?}");
    }
    assert_eq!(Process::using(conversation.folder.path()).len(), processes);
    assert!(!conversation.config_dir().join("ran").exists());
}

#[tokio::test]
async fn any_message_reaches_the_model_as_text() {
    let conversation = Conversation::new(subject()).await;
    let mut agent = conversation.start().await;
    let long = "0123456 é\n".repeat(10_000) + "End.";
    let unchanged = ["# One\n\n\ttwo\r\nthree \\", "See @/conf", "?", "你好", "👍", "cafe\u{301} 👩‍👩‍👧", &long];
    let changed =
        [("a\x1b[201~\x03\0b", "a[201~b"), ("\u{200b}/clear", "/clear"), ("exit", "exit."), ("", ".")];
    for (sent, received) in unchanged.map(|text| (text, text)).into_iter().chain(changed) {
        conversation.exchange(&mut agent, sent, "Read.").await;
        assert_eq!(user_texts(&conversation).last().unwrap(), received);
    }
}

#[tokio::test]
async fn a_message_stopped_before_any_answer_stays_in_the_conversation() {
    let conversation = Conversation::new(subject()).await;
    let mut agent = conversation.start().await;
    agent.session.send("m1", "Think hard.");
    agent.until("request", |_| conversation.model.requests().len() == 1).await;
    agent.session.interrupt();
    assert_eq!((agent.finish().await, agent.delivered()), (Ok(()), vec!["m1"]));
    conversation.exchange(&mut agent, "Well?", "Yes.").await;
    assert_eq!(conversation.last_request().matches("Think hard.").count(), 1);
}

#[tokio::test]
async fn a_turn_that_a_viewer_stops_is_finished() {
    let conversation = Conversation::new(subject()).await;
    let mut agent = conversation.start().await;
    let viewer = Viewer::of(&agent);
    agent.session.send("m1", "Think hard.");
    agent
        .until("request", |agent| agent.delivered() == ["m1"] && conversation.model.requests().len() == 1)
        .await;
    viewer.press(&["\x1b"]).await;
    assert_eq!(agent.finish().await, Ok(()));

    conversation.model.queue([call("hold")]);
    agent.session.send("m2", "Work.");
    agent.until("call", |_| conversation.toolbox.is_holding()).await;
    viewer.press(&["\x1b"]).await;
    assert_eq!(agent.finish().await, Ok(()));
}

#[tokio::test]
async fn the_transports_continue_each_other_however_long_the_servers_paths() {
    let mut conversation = Conversation::new(subject()).await;
    let messages = ["First.", "Second.", "Third."];
    for (round, message) in messages.into_iter().enumerate() {
        conversation.subject.in_terminal = round != 1;
        let mut launch = conversation.launch();
        launch.scratch_dir.push("long".repeat(40));
        let mut agent = conversation.start_with(launch).await;
        assert_eq!(agent.session.has_history(), round > 0);
        conversation.exchange(&mut agent, message, "Read.").await;
        // The stream transport ends its turn before the CLI has saved it.
        agent.listen(Duration::from_millis(500)).await;
    }
    let request = conversation.last_request();
    assert_eq!(messages.map(|message| request.matches(message).count()), [1; 3]);
}

#[tokio::test]
async fn a_steer_comes_with_the_result_of_a_tool_that_makes_way_at_once() {
    let conversation = Conversation::new(subject()).await;
    let mut agent = conversation.start().await;
    conversation.model.queue([call("hold"), say("Blue.")]);
    agent.session.send("m1", "Paint it.");
    agent.until("call", |_| conversation.toolbox.is_holding()).await;
    agent.session.send("m2", "Make it blue.");
    conversation.toolbox.release();
    assert_eq!((agent.finish().await, agent.delivered()), (Ok(()), vec!["m1", "m2"]));
}

#[tokio::test]
async fn the_agent_is_idle_after_a_failure_though_a_steer_was_waiting() {
    let conversation = Conversation::new(subject()).await;
    let mut agent = conversation.start().await;
    agent.session.send("m1", "Paint it.");
    agent.until("request", |_| conversation.model.requests().len() == 1).await;
    agent.session.send("m2", "Make it blue.");
    agent.listen(Duration::from_secs(1)).await;
    conversation.model.queue([Reply { refusal: Some(Refusal::Quota), ..Reply::default() }]);
    assert_eq!(agent.finish().await.unwrap_err().kind, FailureKind::Billing);
    conversation.exchange(&mut agent, "And now?", "Yes.").await;
    assert_eq!(user_texts(&conversation).last().unwrap(), "And now?");
}
