//! Setting and removing secrets: a project's in its panel, and those for all projects in Settings.

use leptos::prelude::*;

use super::{
    Workspace,
    kit::{Confirm, Dialog, Field, Form, SecretField, Submit, Toaster, fetched, on_demand, use_fetch},
};
use crate::{
    ProjectId,
    secrets::{
        SecretInfo,
        api::{list_secrets, set_secret},
    },
};

pub fn panel(workspace: Workspace) -> AnyView {
    on_demand(load_panel, workspace)
}

#[wasm_split_helpers::wasm_split(on_demand)]
fn load_panel() -> fn(Workspace) -> AnyView {
    |workspace| view! { <Secrets project=Some(workspace.id()) changed=workspace.files_changed /> }.into_any()
}

#[component]
pub fn Secrets(project: Option<ProjectId>, changed: Trigger) -> impl IntoView {
    let about = match project {
        Some(_) => {
            "Keys and passwords that this project's commands can use. A value is stored encrypted, never shown again, and blanked out of what the assistant reads."
        }
        None => {
            "For all of your projects. Only a product or an MCP server that names one gets it. A value is stored encrypted and never shown again."
        }
    };
    let (project, toaster, editing) =
        (StoredValue::new(project), Toaster::get(), RwSignal::new(None::<String>));
    let secrets = use_fetch(move || {
        changed.track();
        list_secrets(project.get_value())
    });
    let set = move |name, value| {
        let stored = set_secret(project.get_value(), name, value);
        async move {
            stored.await?;
            editing.try_set(None);
            changed.notify();
            Ok(())
        }
    };
    let row = move |SecretInfo { name, description, group, required, is_set, is_inherited }| {
        let (class, state) = match (is_set, is_inherited, required) {
            (true, ..) => ("badge good", "Set"),
            (_, true, _) => ("badge good", "Set in Settings"),
            (.., true) => ("badge", "Needed"),
            _ => ("badge", "Optional"),
        };
        let (name, about) =
            (StoredValue::new(name), group.into_iter().chain(description).collect::<Vec<_>>().join(": "));
        let remove = move || toaster.attempt(set(name.get_value(), None));
        view! {
            <li>
                <span class="grow named"><code>{name.get_value()}</code><small>{about}</small></span>
                <span class="row">
                    <span class=class>{state}</span>
                    <button class="button" on:click=move |_| editing.set(Some(name.get_value()))>{if is_set { "Replace" } else { "Set" }}</button>
                    {is_set.then(|| view! { <Confirm action="Remove" warning="Whatever uses this secret will stop working." on_confirm=remove /> })}
                </span>
            </li>
        }
    };
    let edit = move |name: String| {
        let title = name.clone();
        let submit = Submit::new(move |fields| set(name.clone(), Some(fields.text("value"))));
        view! {
            <Dialog title on_close=move || editing.set(None)>
                <Form submit action="Save" busy="Saving…"><SecretField label="Value" autofocus=true /></Form>
            </Dialog>
        }
    };
    let add =
        Submit::new(move |fields| set(fields.text("name").trim().to_uppercase(), Some(fields.text("value"))));
    view! {
        <section class="section" aria-label="Your secrets">
            <h2>"Secrets"</h2>
            <p class="muted">{about}</p>
            {fetched(secrets, move |secrets| view! { <ul class="list wraps">{secrets.into_iter().map(row).collect_view()}</ul> }.into_any())}
            <Form submit=add action="Add secret" busy="Adding…" resets=true>
                <div class="columns">
                    <Field label="Name, such as SHOP_TOKEN" name="name" />
                    <SecretField label="Secret" />
                </div>
            </Form>
        </section>
        {move || editing.get().map(edit)}
    }
}
