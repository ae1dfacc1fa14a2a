//! Conversations: a numbered event log, the fold that turns it into a screen, and the turns that write it.

#[cfg(feature = "ssr")]
mod agent;
pub mod api;
#[cfg(feature = "ssr")]
mod conversation;
mod event;
#[cfg(feature = "ssr")]
mod log;
#[cfg(feature = "ssr")]
mod manager;
#[cfg(feature = "ssr")]
mod markdown;
mod transcript;

pub use event::{Event, Failure, Message, NumberedEvent, Outcome, Presented, Progress};
pub use transcript::{ActivityState, Delivery, Entry, Item, Transcript};
#[cfg(feature = "ssr")]
pub use {
    conversation::Job,
    log::{EventLog, EventPage},
    manager::{SessionManager, SessionStatus},
};
