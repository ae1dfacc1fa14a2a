//! The messages of a turn, for a CLI that can accept a message and then never deliver it.

use std::{collections::VecDeque, mem};

use crate::{Event, Failure, FailureKind};

/// So that a message which the CLI will never take cannot keep a turn going.
const MAX_OFFERS: u8 = 3;

#[derive(Debug)]
pub struct Message {
    pub id: String,
    pub text: String,
    offers: u8,
}

#[derive(Debug, Default)]
pub struct Mailbox {
    waiting: VecDeque<Message>,
    /// Given to the CLI, and not yet to the model.
    offered: VecDeque<Message>,
    is_working: bool,
    is_stopping: bool,
    /// How the turn would end if it ended now.
    pub failure: Option<Failure>,
}

impl Mailbox {
    pub fn add(&mut self, id: &str, text: &str) {
        self.is_working = true;
        self.waiting.push_back(Message { id: id.into(), text: text.into(), offers: 0 });
    }

    pub fn stop(&mut self) {
        self.is_stopping = self.is_working;
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    pub fn has_offered(&self) -> bool {
        !self.offered.is_empty()
    }

    /// The next message to give to the CLI.
    pub fn offer(&mut self) -> Option<&Message> {
        if self.is_stopping {
            return None;
        }
        let message = self.waiting.pop_front()?;
        self.offered.push_back(Message { offers: message.offers + 1, ..message });
        self.offered.back()
    }

    /// The CLI cannot take the latest offer just now.
    pub fn take_back(&mut self) {
        if let Some(message) = self.offered.pop_back() {
            self.waiting.push_front(message);
        }
    }

    /// The oldest offer that matches has reached the model.
    pub fn deliver(&mut self, matches: impl Fn(&Message) -> bool) -> Option<Event> {
        let place = self.offered.iter().position(matches)?;
        self.offered.remove(place).map(|message| Event::Delivered(message.id))
    }

    /// For when the CLI is idle and owes no reply. Ends the turn, unless messages remain to be offered,
    /// which includes those that came too late for the CLI's own turn.
    pub fn settle(&mut self) -> Option<Event> {
        if self.offered.iter().any(|message| message.offers >= MAX_OFFERS) {
            let detail = "the agent did not take the message".into();
            self.failure.get_or_insert(Failure { kind: FailureKind::Other, detail });
        }
        while self.has_offered() {
            self.take_back();
        }
        let goes_on = !self.is_stopping && self.failure.is_none() && !self.waiting.is_empty();
        if goes_on {
            return None;
        }
        let Self { is_working, is_stopping, failure, .. } = mem::take(self);
        is_working.then(|| Event::Finished(failure.filter(|_| !is_stopping).map_or(Ok(()), Err)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offers(mailbox: &mut Mailbox) -> Vec<String> {
        std::iter::from_fn(|| mailbox.offer().map(|message| message.id.clone())).collect()
    }

    #[test]
    fn messages_that_came_too_late_are_offered_again_in_order_but_not_for_ever() {
        let mut mailbox = Mailbox::default();
        ["a", "b", "c"].into_iter().for_each(|id| mailbox.add(id, id));
        assert_eq!(offers(&mut mailbox), ["a", "b", "c"]);
        assert_eq!(mailbox.deliver(|_| true), Some(Event::Delivered("a".into())));
        for _ in 1..MAX_OFFERS {
            assert_eq!(mailbox.settle(), None);
            assert_eq!(offers(&mut mailbox), ["b", "c"]);
        }
        assert!(matches!(mailbox.settle(), Some(Event::Finished(Err(_)))));
        assert_eq!((mailbox.settle(), offers(&mut mailbox)), (None, Vec::new()));
    }

    #[test]
    fn a_failure_ends_the_turn_and_leaves_nothing_to_offer() {
        let mut mailbox = Mailbox::default();
        mailbox.add("a", "a");
        mailbox.failure = Some(Failure::of_status(500));
        assert_eq!(mailbox.settle(), Some(Event::Finished(Err(Failure::of_status(500)))));
        assert!(mailbox.offer().is_none());
    }
}
