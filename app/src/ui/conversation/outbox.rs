//! Messages that the server does not have yet. They are kept in the browser and sent, in order, until it does.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use web_sys::Storage;

use super::{Chat, entries};
use crate::{
    ErrorCode, SessionId,
    sessions::{Entry, Item, Message, api::send_message},
};

const RETRY_AFTER: Duration = Duration::from_millis(1500);
/// A stored message stays on show until its event takes its place, or for this long if that came earlier.
const HANDOVER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default)]
pub struct Outbox {
    shown: RwSignal<Vec<Message>>,
    unsent: StoredValue<Vec<Message>>,
    is_stalled: RwSignal<bool>,
}

impl Outbox {
    pub fn is_empty(self) -> bool {
        self.shown.read().is_empty()
    }

    pub fn hide(self, message_id: &str) {
        self.shown.try_update(|shown| shown.retain(|message| message.message_id != message_id));
    }
}

pub fn send(chat: Chat, message: Message) {
    change_stored(&chat.workspace.session(), &|stored| stored.push(message.clone()));
    enqueue(chat, message);
}

/// Takes over what other tabs could not send, and what was left when the page was last closed. Two tabs may
/// send the same message: its id makes that harmless.
pub fn restore(chat: Chat) {
    let adopt = move || {
        let is_new = |message: &Message| !chat.outbox.unsent.read_value().contains(message);
        stored(&chat.workspace.session())
            .into_iter()
            .filter(is_new)
            .for_each(|message| enqueue(chat, message));
    };
    Effect::new(move || {
        untrack(adopt);
        let listener = window_event_listener_untyped("storage", move |_| adopt());
        on_cleanup(move || listener.remove());
    });
}

pub fn draw(chat: Chat) -> impl IntoView {
    let status =
        if chat.outbox.is_stalled.get() { "Not sent yet. It goes when the connection is back." } else { "" };
    let draw = |message| entries::sent(chat, message, view! { <small>{status}</small> }.into_any());
    chat.outbox.shown.get().into_iter().map(draw).collect_view()
}

fn enqueue(chat: Chat, message: Message) {
    let is_logged = |entry: &Entry| matches!(&entry.item, Item::Message(sent, _) if sent.message_id == message.message_id);
    if !chat.transcript.read_untracked().entries.iter().any(is_logged)
        && !chat.outbox.shown.read_untracked().contains(&message)
    {
        chat.outbox.shown.write().push(message.clone());
    }
    chat.outbox.unsent.write_value().push(message);
    if chat.outbox.unsent.read_value().len() == 1 {
        send_first(chat);
    }
}

fn send_first(chat: Chat) {
    let outbox = chat.outbox;
    let Some(message) = outbox.unsent.try_with_value(|unsent| unsent.first().cloned()).flatten() else {
        return;
    };
    let session = chat.workspace.session();
    spawn_local(async move {
        let (refusal, id) =
            (send_message(session.clone(), message.clone()).await.err(), message.message_id.clone());
        let may_pass =
            |code| matches!(code, ErrorCode::Unavailable | ErrorCode::Internal | ErrorCode::RateLimited);
        let is_stalled = refusal.as_ref().is_some_and(|error| may_pass(error.code));
        // With the page gone, what was not taken stays stored for the next visit.
        if outbox.is_stalled.try_set(is_stalled).is_some() && refusal.is_some() {
            return;
        }
        if is_stalled {
            return set_timeout(move || send_first(chat), RETRY_AFTER);
        }
        change_stored(&session, &|stored| stored.retain(|stored| stored.message_id != id));
        outbox.unsent.try_update_value(|unsent| unsent.remove(0));
        if let Some(error) = refusal {
            outbox.hide(&id);
            chat.problem.set(Some(error.message));
            chat.handed_back.set(Some(message));
        }
        set_timeout(move || outbox.hide(&id), HANDOVER);
        send_first(chat);
    });
}

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

fn stored(session: &SessionId) -> Vec<Message> {
    let text = storage().and_then(|storage| storage.get_item(&session.0).ok()?);
    text.and_then(|text| serde_json::from_slice(text.as_bytes()).ok()).unwrap_or_default()
}

/// It reads them afresh, because other tabs share the list.
fn change_stored(session: &SessionId, change: &dyn Fn(&mut Vec<Message>)) -> Option<()> {
    let mut messages = stored(session);
    change(&mut messages);
    match messages.is_empty() {
        true => storage()?.remove_item(&session.0).ok(),
        false => storage()?.set_item(&session.0, &serde_json::to_string(&messages).ok()?).ok(),
    }
}
