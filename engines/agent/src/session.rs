//! The one interface that every provider's conversation has.

use futures::future::BoxFuture;

use crate::Terminal;

/// A running agent. Dropping it ends the agent and all that it started.
pub trait Session: Send + Sync {
    /// Whether the agent remembers earlier messages of this conversation. If not, it must be told of them.
    fn has_history(&self) -> bool;

    /// Starts work on a message or, if the provider steers, adds it to the work in hand.
    /// [`Event::Delivered`] says when the model has it.
    fn send(&mut self, id: &str, text: &str);

    /// Ends the work in hand, which is followed by [`Event::Finished`].
    fn interrupt(&mut self);

    fn is_alive(&mut self) -> bool;

    /// Safe to cancel: no event is lost. Once the agent has died, it gives a [`FailureKind::Crashed`].
    fn next(&mut self) -> BoxFuture<'_, Event>;

    fn terminal(&self) -> Option<Terminal> {
        None
    }
}

#[derive(Debug, PartialEq)]
pub enum Event {
    /// The message with this id has entered the model's conversation.
    Delivered(String),
    /// Someone at the agent's terminal has given the model this message.
    Typed(String),
    /// Someone there has stopped the work in hand. [`Event::Finished`] follows.
    StoppedAtTerminal,
    /// More of the passage that the model is writing.
    Text(String),
    /// A whole passage. It replaces the pieces that came before it.
    Passage(String),
    /// Spent since the last such event.
    Usage(Usage),
    /// The agent has nothing more to do for the messages delivered so far. It goes on by itself with any
    /// that were sent and not yet delivered, unless this is a failure or follows an interrupt.
    Finished(Result<(), Failure>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// All that the model read, from a cache or not.
    pub input_tokens: u64,
    /// The part of the input that came from a cache.
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// Only if the provider states it.
    pub cost_usd: Option<f64>,
}

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// A status or an error class. It never holds the provider's own text, so it is safe to show.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    Authentication,
    Billing,
    RateLimit,
    Unavailable,
    /// The service has no such model, or none for this key.
    UnknownModel,
    /// The conversation does not fit the model, even shortened.
    TooLong,
    ToolsUnreachable,
    Crashed,
    Other,
}

impl Failure {
    pub fn of_status(status: u16) -> Self {
        let kind = match status {
            401 | 403 => FailureKind::Authentication,
            402 => FailureKind::Billing,
            404 => FailureKind::UnknownModel,
            413 => FailureKind::TooLong,
            429 => FailureKind::RateLimit,
            408 | 500.. => FailureKind::Unavailable,
            _ => FailureKind::Other,
        };
        Self { kind, detail: format!("HTTP {status}") }
    }
}
