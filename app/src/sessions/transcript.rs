//! The conversation as it is shown: a fold over the log, the same on the server and in the browser.

use serde::{Deserialize, Serialize};

use super::{Event, Failure, Message, NumberedEvent, Outcome, Presented, Progress};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// The last event folded in.
    pub seq: i64,
    pub running: bool,
    /// Entries are added at the end and changed in place, never removed.
    pub entries: Vec<Entry>,
    by_agent: bool,
    /// Entries before this one belong to finished turns, and no longer change.
    settled: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub item: Item,
    /// The last event that changed it.
    pub changed: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Item {
    Message(Message, Delivery),
    Job { made_by: String, summary: String },
    Draft(String),
    Answer { html: String },
    Activity { id: String, label: String, progress: Option<Progress>, state: ActivityState },
    Presented(Presented),
    Stopped,
    Failed { failure: Failure, by_agent: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Delivery {
    /// It began a turn, which is starting.
    Starting,
    /// It came during a turn, and waits for the step that is running.
    Waiting,
    Delivered,
    /// The turn ended before the agent had it.
    Undelivered,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ActivityState {
    Running,
    Done,
    Failed,
    Stopped,
}

impl Transcript {
    /// An event that was folded in already is ignored, so a stream may repeat itself.
    pub fn apply(&mut self, NumberedEvent { seq, event }: NumberedEvent) {
        if seq <= self.seq {
            return;
        }
        self.seq = seq;
        match event {
            Event::UserMessage(message) => {
                self.push(Item::Message(
                    message,
                    if self.running { Delivery::Waiting } else { Delivery::Starting },
                ));
            }
            Event::MessageDelivered { message_id } => {
                let sent =
                    self.open(|item| matches!(item, Item::Message(sent, _) if sent.message_id == message_id));
                if let Some(Item::Message(_, delivery)) = sent {
                    *delivery = Delivery::Delivered;
                }
            }
            Event::JobRequested { made_by, summary } => self.push(Item::Job { made_by, summary }),
            Event::TurnStarted { by_agent } => (self.running, self.by_agent) = (true, by_agent),
            Event::TextDelta { text } => match self.open(is_draft) {
                Some(Item::Draft(draft)) => draft.push_str(&text),
                _ => self.push(Item::Draft(text)),
            },
            Event::AssistantMessage { html, .. } => match self.open(is_draft) {
                Some(draft) => *draft = Item::Answer { html },
                None => self.push(Item::Answer { html }),
            },
            Event::ActivityStarted { activity_id, label } => self.start_activity(activity_id, label),
            Event::ActivityProgress { activity_id, progress: now } => {
                if let Some(Item::Activity { progress, .. }) = self.activity(&activity_id) {
                    *progress = Some(now);
                }
            }
            Event::ActivityEnded { activity_id, succeeded } => {
                if let Some(Item::Activity { state, .. }) = self.activity(&activity_id) {
                    *state = if succeeded { ActivityState::Done } else { ActivityState::Failed };
                }
            }
            Event::PresentationCreated(presented) | Event::PresentationUpdated(presented) => {
                self.push(Item::Presented(presented));
            }
            Event::TurnEnded { outcome, failure } => self.end_turn(outcome, failure),
        }
    }

    /// The agent is at work, and nothing else on the screen shows it.
    pub fn is_thinking(&self) -> bool {
        let shows_work = |item: &Item| {
            is_draft(item) || matches!(item, Item::Activity { state: ActivityState::Running, .. })
        };
        self.running
            && self.by_agent
            && !self.entries[self.settled..].iter().any(|entry| shows_work(&entry.item))
    }

    pub fn last_message(&self) -> Option<&Message> {
        self.entries.iter().rev().find_map(|entry| match &entry.item {
            Item::Message(message, _) => Some(message),
            _ => None,
        })
    }

    /// Steps of one name that follow each other are one line.
    fn start_activity(&mut self, id: String, label: String) {
        let repeats = self.entries[self.settled..].last().is_some_and(|entry| {
            matches!(&entry.item, Item::Activity { label: last, state: ActivityState::Done, .. } if *last == label)
        });
        if repeats {
            self.entries.pop();
        }
        self.push(Item::Activity { id, label, progress: None, state: ActivityState::Running });
    }

    fn end_turn(&mut self, outcome: Outcome, failure: Option<Failure>) {
        let mut still_waiting = None;
        for (index, entry) in self.entries.iter_mut().enumerate().skip(self.settled) {
            match &mut entry.item {
                Item::Activity { state: state @ ActivityState::Running, .. } => {
                    *state = ActivityState::Stopped
                }
                // A message sent during a job that completed goes to the turn that follows it.
                Item::Message(_, Delivery::Waiting) if outcome == Outcome::Completed => {
                    still_waiting.get_or_insert(index);
                }
                Item::Message(_, delivery @ (Delivery::Starting | Delivery::Waiting)) => {
                    *delivery = Delivery::Undelivered;
                }
                _ => continue,
            }
            entry.changed = self.seq;
        }
        match (outcome, failure) {
            (_, Some(failure)) => self.push(Item::Failed { failure, by_agent: self.by_agent }),
            (Outcome::Stopped, None) => self.push(Item::Stopped),
            _ => {}
        }
        self.running = false;
        self.settled = still_waiting.unwrap_or(self.entries.len());
    }

    fn push(&mut self, item: Item) {
        self.entries.push(Entry { item, changed: self.seq });
    }

    fn activity(&mut self, wanted: &str) -> Option<&mut Item> {
        self.open(|item| matches!(item, Item::Activity { id, .. } if id == wanted))
    }

    /// The latest unsettled item that matches, marked as changed.
    fn open(&mut self, matches: impl Fn(&Item) -> bool) -> Option<&mut Item> {
        let entry = self.entries[self.settled..].iter_mut().rfind(|entry| matches(&entry.item))?;
        entry.changed = self.seq;
        Some(&mut entry.item)
    }
}

fn is_draft(item: &Item) -> bool {
    matches!(item, Item::Draft(_))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn fold(events: Value) -> Transcript {
        let mut transcript = Transcript::default();
        for (seq, event) in (1..).zip(serde_json::from_value::<Vec<Event>>(events).unwrap()) {
            transcript.apply(NumberedEvent { seq, event: event.clone() });
            transcript.apply(NumberedEvent { seq, event });
        }
        transcript
    }

    fn items(transcript: &Transcript) -> Vec<Item> {
        transcript.entries.iter().map(|entry| entry.item.clone()).collect()
    }

    fn sent(id: &str) -> Value {
        json!({"type": "user_message", "message_id": id, "text": "hi", "attachments": []})
    }

    fn message(id: &str, delivery: Delivery) -> Item {
        Item::Message(Message { message_id: id.into(), text: "hi".into(), attachments: vec![] }, delivery)
    }

    fn activity(id: &str, state: ActivityState) -> Item {
        Item::Activity { id: id.into(), label: "Writing".into(), progress: None, state }
    }

    #[test]
    fn a_draft_grows_past_a_new_message_and_becomes_the_answer() {
        let mut events = vec![
            json!({"type": "turn_started", "by_agent": true}),
            json!({"type": "text_delta", "text": "one "}),
            sent("a"),
            json!({"type": "text_delta", "text": "two"}),
        ];
        let writing = fold(json!(events));
        assert_eq!(items(&writing), [Item::Draft("one two".into()), message("a", Delivery::Waiting)]);
        assert!(!writing.is_thinking());

        events.push(json!({"type": "assistant_message", "text": "one two", "html": "<p>one two</p>"}));
        let written = fold(json!(events));
        assert_eq!(items(&written)[0], Item::Answer { html: "<p>one two</p>".into() });
        assert!(written.is_thinking());
    }

    #[test]
    fn repeated_steps_merge_but_a_failed_one_stays_and_stop_leaves_nothing_pending() {
        let start = |id| json!({"type": "activity_started", "activity_id": id, "label": "Writing"});
        let end =
            |id, succeeded| json!({"type": "activity_ended", "activity_id": id, "succeeded": succeeded});
        let transcript = fold(json!([
            {"type": "turn_started", "by_agent": true},
            start("1"), end("1", true), start("2"), end("2", false), start("3"), sent("a"),
            {"type": "turn_ended", "outcome": "stopped"},
        ]));
        assert_eq!(
            items(&transcript),
            [
                activity("2", ActivityState::Failed),
                activity("3", ActivityState::Stopped),
                message("a", Delivery::Undelivered),
                Item::Stopped
            ]
        );
        assert!(!transcript.running);
    }

    #[test]
    fn a_message_sent_during_a_job_is_delivered_by_the_next_turn() {
        let transcript = fold(json!([
            {"type": "turn_started", "by_agent": false}, sent("a"), {"type": "turn_ended", "outcome": "completed"},
            {"type": "turn_started", "by_agent": true}, {"type": "message_delivered", "message_id": "a"},
        ]));
        assert_eq!(items(&transcript), [message("a", Delivery::Delivered)]);
    }
}
