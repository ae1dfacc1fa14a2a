//! The messages that wait for the next turn. Each can be changed or withdrawn until then.

use icondata_lu::{LuPencil, LuX};
use leptos::{html, prelude::*};

use super::{Chat, entries};
use crate::{
    sessions::{Message, api::amend_message},
    ui::kit::{Icon, Toaster},
};

#[wasm_split_helpers::wasm_split(on_demand)]
pub fn load_queue() -> fn(Chat) -> AnyView {
    |chat| {
        let queue = Memo::new(move |_| chat.transcript.read().queue.clone());
        let key = |message: &Message| (message.message_id.clone(), message.text.clone());
        view! {
            <section class="queue" aria-label="Queued messages">
                <For each=move || queue.get() key=key children=move |message| queued(chat, message) />
            </section>
        }
        .into_any()
    }
}

fn queued(chat: Chat, message: Message) -> impl IntoView {
    let (message, is_editing, toaster) = (StoredValue::new(message), RwSignal::new(false), Toaster::get());
    let (input, typed) = (NodeRef::<html::Textarea>::new(), ArcRwSignal::new(None::<String>));
    Effect::new(move |_| input.get().map(|input| input.focus()));
    let amend = move |text: Option<String>| {
        let amended =
            amend_message(chat.workspace.session(), message.read_value().message_id.clone(), text.clone());
        is_editing.set(false);
        toaster.attempt(async move { amended.await.inspect_err(|_| hand_back(chat, text)) });
    };
    // Its turn may begin while it is being changed, and what was typed must not go with the box.
    on_cleanup({
        let typed = typed.clone();
        move || hand_back(chat, typed.get_untracked())
    });
    let typed = RwSignal::from(typed);
    let close = move |saves: bool| match typed.write().take().filter(|_| saves) {
        Some(text) => amend(Some(text)),
        None => is_editing.set(false),
    };
    move || {
        match is_editing.get() {
        true => view! {
            <div class="composer">
                <textarea aria-label="Queued message" dir="auto" node_ref=input on:input=move |event| typed.set(Some(event_target_value(&event)))>
                    {message.get_value().text}
                </textarea>
                <div class="form-end">
                    <button class="button" on:click=move |_| close(false)>"Cancel"</button>
                    <button class="button primary" on:click=move |_| close(true)>"Save"</button>
                </div>
            </div>
        }
        .into_any(),
        false => {
            let foot = view! {
                <small>"Queued for the next turn"</small>
                <button class="button quiet square" aria-label="Edit the queued message" on:click=move |_| is_editing.set(true)><Icon icon=LuPencil /></button>
                <button class="button quiet square" aria-label="Remove from the queue" on:click=move |_| amend(None)><Icon icon=LuX /></button>
            };
            entries::sent(chat, message.get_value(), foot.into_any())
        }
    }
    }
}

fn hand_back(chat: Chat, text: Option<String>) {
    if let Some(text) = text {
        chat.problem.try_set(Some("The queued message was not changed. Your new words are here.".into()));
        chat.handed_back.try_set(Some(Message::of_text(text)));
    }
}
