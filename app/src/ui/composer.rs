//! Where the user writes, attaches files, sends and stops.

use icondata_lu::{LuArrowUp, LuPaperclip, LuSquare, LuX};
use leptos::{ev, html, prelude::*, task::spawn_local};
use web_sys::{DataTransfer, File, Storage};

use super::{
    Workspace,
    kit::{Icon, Problem, Toaster, use_inert},
    upload::{files_of, take_chosen, upload},
};
use crate::{
    paths,
    sessions::{
        Message,
        api::{send_message, stop_turn},
    },
};

/// The key code of an Enter that confirms Japanese or Chinese input.
const COMPOSING: u32 = 229;

#[derive(Clone, PartialEq)]
struct Attachment {
    id: String,
    name: String,
    sent: f64,
    /// Its path in the project, once it has arrived.
    path: Option<String>,
}

#[derive(Clone, Copy)]
struct Draft {
    workspace: Workspace,
    input: NodeRef<html::Textarea>,
    text: RwSignal<String>,
    attachments: RwSignal<Vec<Attachment>>,
    /// Kept until the text changes, so that sending again after a lost reply adds nothing.
    message_id: StoredValue<Option<String>>,
    sending: RwSignal<bool>,
    problem: RwSignal<Option<String>>,
}

/// `crypto.randomUUID` needs HTTPS, which a server on a local network may not have.
pub fn new_message_id() -> String {
    format!("{}-{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e15) as u64)
}

fn storage() -> Option<Storage> {
    window().session_storage().ok().flatten()
}

impl Draft {
    /// Brings back what was typed and attached before a reload, or a visit to another page.
    fn restore(self) -> Option<()> {
        let input = self.input.get()?;
        let saved = storage().and_then(|storage| storage.get_item(&self.workspace.session().0).ok()?);
        let (text, paths): (String, Vec<String>) =
            saved.and_then(|saved| serde_json::from_str(&saved).ok()).unwrap_or_default();
        if input.value().is_empty() {
            input.set_value(&text);
        }
        self.text.set(input.value());
        let attachment = |path: String| Attachment {
            id: path.clone(),
            name: paths::name_of(&path),
            sent: 1.0,
            path: Some(path),
        };
        self.attachments.set(paths.into_iter().map(attachment).collect());
        Effect::new(move |_| {
            let saved = serde_json::to_string(&(self.text.get(), self.attached())).ok()?;
            storage()?.set_item(&self.workspace.session().0, &saved).ok()
        });
        Some(())
    }

    fn attached(self) -> Vec<String> {
        self.attachments.get().into_iter().filter_map(|one| one.path).collect()
    }

    fn edit(self, text: String) {
        self.message_id.set_value(None);
        self.text.set(text);
    }

    fn attach(self, file: File) {
        let (id, project) = (new_message_id(), self.workspace.id());
        self.problem.set(None);
        self.message_id.set_value(None);
        self.attachments.write().push(Attachment {
            id: id.clone(),
            name: file.name(),
            sent: 0.0,
            path: None,
        });
        let change = move |id: &str, change: &dyn Fn(&mut Attachment)| {
            self.attachments.try_update(|all| all.iter_mut().filter(|one| one.id == id).for_each(change));
        };
        spawn_local(async move {
            let moving = id.clone();
            match upload(&project, &file, move |sent| change(&moving, &|one| one.sent = sent)).await {
                Ok(path) => change(&id, &|one| one.path = Some(path.clone())),
                Err(error) => {
                    self.detach(&id);
                    self.problem.try_set(Some(format!("{} was not attached. {error}", file.name())));
                }
            }
            self.workspace.files_changed.notify();
        });
    }

    /// Attaches what was dropped or pasted, and returns whether it held any files.
    fn attach_from(self, transfer: Option<DataTransfer>) -> bool {
        let files = files_of(transfer.and_then(|transfer| transfer.files()));
        files.iter().for_each(|file| self.attach(file.clone()));
        !files.is_empty()
    }

    fn detach(self, id: &str) {
        self.attachments.try_update(|all| all.retain(|one| one.id != id));
    }

    fn is_ready(self) -> bool {
        let attachments = self.attachments.read();
        let has_content = !self.text.read().trim().is_empty() || !attachments.is_empty();
        has_content && !self.sending.get() && attachments.iter().all(|one| one.path.is_some())
    }

    fn send(self) {
        if !untrack(|| self.is_ready()) {
            return;
        }
        let (typed, session) = (self.text.get_untracked(), self.workspace.session());
        let attachments = untrack(|| self.attached());
        let message_id = self.message_id.write_value().get_or_insert_with(new_message_id).clone();
        let message = Message { message_id, text: typed.trim().into(), attachments: attachments.clone() };
        self.sending.set(true);
        self.problem.set(None);
        spawn_local(async move {
            let result = send_message(session.clone(), message).await;
            if result.is_ok() {
                let _ = storage().map(|storage| storage.remove_item(&session.0));
            }
            let Some(input) = self.input.try_get_untracked().flatten() else { return };
            self.sending.set(false);
            if let Err(error) = result {
                return self.problem.set(Some(error.message));
            }
            // What was typed or attached while the message was on its way stays.
            let now = input.value();
            input.set_value(now.strip_prefix(&typed).unwrap_or(&now));
            self.edit(input.value());
            self.attachments
                .write()
                .retain(|one| one.path.as_ref().is_none_or(|path| !attachments.contains(path)));
        });
    }
}

#[component]
pub fn Composer(workspace: Workspace, placeholder: Option<String>, has_provider: bool) -> impl IntoView {
    let draft = Draft {
        workspace,
        input: NodeRef::new(),
        text: RwSignal::default(),
        attachments: RwSignal::default(),
        message_id: StoredValue::default(),
        sending: RwSignal::default(),
        problem: RwSignal::default(),
    };
    Effect::new(move |_| draft.restore());
    let (toaster, inert) = (Toaster::get(), use_inert());

    let on_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Enter"
            && !event.shift_key()
            && !event.is_composing()
            && event.key_code() != COMPOSING
        {
            event.prevent_default();
            draft.send();
        }
    };
    let on_paste = move |event: ev::ClipboardEvent| {
        // Office programs put a picture of copied text beside the text itself.
        let has_text = |data: &DataTransfer| data.get_data("text/plain").is_ok_and(|text| !text.is_empty());
        if draft.attach_from(event.clipboard_data().filter(|data| !has_text(data))) {
            event.prevent_default();
        }
    };
    let on_drop = move |event: ev::DragEvent| {
        if draft.attach_from(event.data_transfer()) {
            event.prevent_default();
        }
    };
    let stop = move |_| {
        toaster.attempt(stop_turn(workspace.session()));
        // The button is about to go, and would take the focus with it.
        let _ = draft.input.get().map(|input| input.focus());
    };
    let chip = move |Attachment { id, name, sent, path }| {
        view! {
            <span class="chip">
                <Icon icon=LuPaperclip />
                <span>{name.clone()}</span>
                {path.is_none().then(|| view! { <progress value=sent aria-label="Uploading"></progress> })}
                <button aria-label=format!("Remove {name}") on:click=move |_| draft.detach(&id)><Icon icon=LuX /></button>
            </span>
        }
    };
    let placeholder = placeholder.unwrap_or_else(|| "Write a message".into());
    view! {
        <div class="composer-area">
            {(!has_provider).then(|| view! {
                <p class="notice">
                    <span class="grow">"Connect an AI provider to work by chat."</span>
                    <a class="button" href=paths::SETTINGS>"Connect"</a>
                </p>
            })}
            {move || draft.problem.get().map(|text| view! { <Problem text /> })}
            <div class="composer" on:dragover=|event| event.prevent_default() on:drop=on_drop>
                <div class="chips">{move || draft.attachments.get().into_iter().map(chip).collect_view()}</div>
                <textarea
                    aria-label="Message"
                    dir="auto"
                    placeholder=move || if workspace.running.get() { "Add a note while it works".into() } else { placeholder.clone() }
                    node_ref=draft.input
                    on:input=move |event| draft.edit(event_target_value(&event))
                    on:keydown=on_key
                    on:paste=on_paste
                ></textarea>
                <div class="row">
                    <label class="button quiet square" title="Attach files">
                        <Icon icon=LuPaperclip />
                        <input
                            class="visually-hidden"
                            type="file"
                            multiple
                            aria-label="Attach files"
                            disabled=inert
                            on:change=move |event| take_chosen(&event).into_iter().for_each(|file| draft.attach(file))
                        />
                    </label>
                    <span class="grow"></span>
                    <Show when=move || workspace.running.get()>
                        <button class="button" disabled=inert on:click=stop>
                            <Icon icon=LuSquare /><span>"Stop"</span>
                        </button>
                    </Show>
                    <button class="button primary square" aria-label="Send" disabled=move || !draft.is_ready() on:click=move |_| draft.send()>
                        <Icon icon=LuArrowUp />
                    </button>
                </div>
            </div>
        </div>
    }
}
