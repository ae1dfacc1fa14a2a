//! Draws a transcript.

use icondata_lu::{LuCheck, LuCircleAlert, LuLayoutTemplate, LuMinus, LuPaperclip, LuPlay, LuRotateCcw, LuX};
use leptos::{ev, html, prelude::*};

use super::{
    Address, Workspace,
    composer::new_message_id,
    kit::{Icon, Toaster, use_inert},
};
use crate::{
    paths,
    sessions::{ActivityState, Delivery, Failure, Item, Message, Presented, Progress, api::send_message},
};

const NEAR_THE_END: i32 = 24;

#[component]
pub fn Conversation(workspace: Workspace, starter: fn(Option<Workspace>) -> AnyView) -> impl IntoView {
    let transcript = workspace.transcript;
    let length = Memo::new(move |_| transcript.read().entries.len());
    let invites = Memo::new(move |_| length.get() == 0 && !workspace.project.read().archived);
    let thinking = Memo::new(move |_| transcript.read().is_thinking());

    let (scroller, inert) = (NodeRef::<html::Div>::new(), use_inert());
    let on_scroll = follow_new_text(workspace, scroller);
    let entry = move |index: usize| {
        let changed = Memo::new(move |_| transcript.read().entries[index].changed);
        let is_last = Memo::new(move |_| index + 1 == length.get());
        move || {
            changed.with(|_| ());
            let item = transcript.read_untracked().entries[index].item.clone();
            untrack(|| draw(workspace, item, is_last))
        }
    };
    view! {
        <div class="scroller" class:from-end=inert tabindex="0" role="region" aria-label="Messages" node_ref=scroller on:scroll=on_scroll>
            <div class="thread">
                {move || invites.get().then(|| untrack(|| starter(Some(workspace))))}
                <div class="entries" role="log" aria-busy=move || workspace.running.get().then_some("true")>
                    <For each=move || 0..length.get() key=|index| *index children=entry />
                </div>
                <div role="status">
                    {move || thinking.get().then(|| view! { <p class="thinking"><i class="spinner"></i><span>"Thinking"</span></p> })}
                </div>
            </div>
        </div>
    }
}

/// Keeps the end in view until the reader scrolls up, and again when they scroll back or start a turn.
/// Returns the listener for the scroll event.
fn follow_new_text(workspace: Workspace, scroller: NodeRef<html::Div>) -> impl Fn(ev::Event) {
    let (following, last_top) = (StoredValue::new(true), StoredValue::new(0));
    Effect::new(move || {
        if workspace.running.get() {
            following.set_value(true);
        }
    });
    Effect::new(move || {
        workspace.transcript.track();
        let Some(scroller) = scroller.get() else { return };
        request_animation_frame(move || {
            if following.try_get_value() == Some(true) {
                scroller.set_scroll_top(scroller.scroll_height());
            }
        });
    });
    move |event| {
        let scroller: web_sys::Element = event_target(&event);
        let top = scroller.scroll_top();
        // New text also puts the end out of view, so only a move upwards counts as leaving it.
        if scroller.scroll_height() - top - scroller.client_height() < NEAR_THE_END {
            following.set_value(true);
        } else if top < last_top.get_value() {
            following.set_value(false);
        }
        last_top.set_value(top);
    }
}

fn draw(workspace: Workspace, item: Item, is_last: Memo<bool>) -> AnyView {
    match item {
        Item::Message(message, delivery) => sent_message(workspace, message, delivery),
        Item::Job { made_by, summary } => view! {
            <div class="sent">
                <div class="bubble"><span class="badge"><Icon icon=LuLayoutTemplate /><span>{made_by}</span></span><p dir="auto">{summary}</p></div>
            </div>
        }
        .into_any(),
        Item::Draft(text) => view! { <div class="answer draft" dir="auto">{text}</div> }.into_any(),
        Item::Answer { html } => view! { <div class="answer" dir="auto" inner_html=html></div> }.into_any(),
        Item::Activity { label, progress, state, .. } => activity(label, progress, state),
        Item::Presented(presented) => presented_link(workspace, presented),
        Item::Stopped => view! { <p class="ended">"Stopped"</p> }.into_any(),
        Item::Failed { failure, by_agent } => failed(workspace, failure, Signal::derive(move || by_agent && is_last.get())),
    }
}

fn sent_message(workspace: Workspace, message: Message, delivery: Delivery) -> AnyView {
    let attachment = |path: String| {
        let name = paths::name_of(&path);
        view! { <a class="chip" href=paths::file(&workspace.id(), &path) download=name.clone()><Icon icon=LuPaperclip /><span>{name.clone()}</span></a> }
    };
    let status = match delivery {
        Delivery::Waiting => Some("Waiting for the current step"),
        Delivery::Undelivered => Some("Not delivered"),
        Delivery::Starting | Delivery::Delivered => None,
    };
    view! {
        <div class="sent">
            <div class="chips">{message.attachments.into_iter().map(attachment).collect_view()}</div>
            {(!message.text.is_empty()).then(|| view! { <p class="bubble" dir="auto">{message.text}</p> })}
            {status.map(|status| view! { <small>{status}</small> })}
        </div>
    }
    .into_any()
}

fn activity(label: String, progress: Option<Progress>, state: ActivityState) -> AnyView {
    let (class, icon, ending) = match state {
        ActivityState::Running => ("activity running", None, ""),
        ActivityState::Done => ("activity done", Some(LuCheck), ""),
        ActivityState::Failed => ("activity failed", Some(LuX), ": did not succeed"),
        ActivityState::Stopped => ("activity", Some(LuMinus), ": stopped"),
    };
    let (text, bar) = match progress.filter(|_| state == ActivityState::Running) {
        Some(Progress::Counted { done, total, unit }) => {
            (format!("{label}, {done} of {total} {unit}"), Some((done, total)))
        }
        Some(Progress::Waiting { reason }) => (format!("{label}, {reason}"), None),
        None => (format!("{label}{ending}"), None),
    };
    view! {
        <div class=class>
            {icon.map_or_else(|| view! { <i class="spinner"></i> }.into_any(), |icon| view! { <Icon icon /> }.into_any())}
            <span>{text}</span>
            {bar.map(|(done, total)| view! { <progress value=done max=total aria-label=label></progress> })}
        </div>
    }
    .into_any()
}

fn presented_link(
    workspace: Workspace,
    Presented { presentation_id, kind, title, revision }: Presented,
) -> AnyView {
    let panel = workspace
        .panels
        .read_value()
        .iter()
        .find(|panel| panel.presents == Some(&kind))
        .map(|panel| panel.id);
    let address = Address::current();
    let href = move || address.with(&[("panel", panel.unwrap_or_default()), ("item", &presentation_id)]);
    view! {
        <a class="presented" href=href>
            <span class="mark"><Icon icon=LuPlay /></span>
            <span><strong dir="auto">{title}</strong><small>{if revision == 1 { "Ready to view" } else { "Updated" }}</small></span>
        </a>
    }
    .into_any()
}

fn failed(workspace: Workspace, failure: Failure, can_retry: Signal<bool>) -> AnyView {
    let (toaster, inert) = (Toaster::get(), use_inert());
    // One id for this failure's retry, so that a double click sends one message.
    let retry_id = StoredValue::new(None::<String>);
    let retry = move |_| {
        let Some(last) = workspace.transcript.read_untracked().last_message().cloned() else { return };
        let message_id = retry_id.write_value().get_or_insert_with(new_message_id).clone();
        toaster.attempt(send_message(workspace.session(), Message { message_id, ..last }));
    };
    view! {
        <div class="failure">
            <p><Icon icon=LuCircleAlert /><span>{failure.message}</span></p>
            {failure.detail.map(|detail| view! { <details><summary>"Technical details"</summary><pre>{detail}</pre></details> })}
            <Show when=move || can_retry.get()>
                <div class="row">
                    <button class="button" disabled=inert on:click=retry><Icon icon=LuRotateCcw /><span>"Retry"</span></button>
                    {failure.needs_settings.then(|| view! { <a class="button" href=paths::SETTINGS>"Open Settings"</a> })}
                </div>
            </Show>
        </div>
    }
    .into_any()
}
