//! Takes in the events of a live conversation. A page at rest has no use for this code, so it loads later.

use leptos::{prelude::*, task::spawn_local};

use super::{Chat, live::RETRY_AFTER};
use crate::{
    presentations::api::list_presentations,
    sessions::{Event, NumberedEvent, Outcome, markdown},
    ui::Workspace,
};

#[derive(Clone, Copy)]
pub struct Receiver {
    /// Returns whether the transcript could follow the event. It cannot follow a rewind.
    pub receive: fn(Chat, &str) -> bool,
    /// Draws a passage that is still being written.
    pub to_html: fn(&str) -> String,
}

#[wasm_split_helpers::wasm_split(live)]
pub fn load_receiver() -> Receiver {
    Receiver { receive, to_html: markdown::to_html }
}

fn receive(chat: Chat, data: &str) -> bool {
    let Ok(numbered) = serde_json::from_slice::<NumberedEvent>(data.as_bytes()) else { return true };
    let workspace = chat.workspace;
    // For `public/conversation.js`, which tells the user of a turn that ends out of sight.
    let announce = |name| drop(web_sys::Event::new(name).map(|event| document().dispatch_event(&event)));
    match &numbered.event {
        Event::UserMessage { message, .. } => chat.outbox.hide(&message.message_id),
        Event::PresentationCreated(_) | Event::PresentationUpdated(_) => refresh_presentations(workspace),
        Event::ActivityEnded { .. } => workspace.files_changed.notify(),
        Event::TurnStarted { .. } => announce("turn-started"),
        Event::TurnEnded { outcome, .. } => {
            workspace.files_changed.notify();
            announce(if *outcome == Outcome::Completed { "turn-completed" } else { "turn-failed" });
        }
        Event::QuestionAsked(_) => announce("turn-waiting"),
        Event::QuestionAnswered { .. } => workspace.files_changed.notify(),
        Event::Rewound { .. } => return false,
        _ => {}
    }
    chat.transcript.try_update(|transcript| transcript.apply(numbered));
    true
}

fn refresh_presentations(workspace: Workspace) {
    let Some(project) = workspace.project.try_get_untracked() else { return };
    spawn_local(async move {
        match list_presentations(project.id).await {
            Ok(presentations) => drop(workspace.presentations.try_set(presentations)),
            Err(_) => set_timeout(move || refresh_presentations(workspace), RETRY_AFTER),
        }
    });
}
