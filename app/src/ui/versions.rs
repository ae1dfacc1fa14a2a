//! What differs between two versions of a profile, and the offer to move a project to a newer one.

use leptos::prelude::*;

use super::{
    Workspace,
    kit::{Dialog, Form, Submit, fetched, use_fetch},
};
use crate::{
    profiles::{ChangedLine, api::compare_versions},
    projects::api::upgrade_project,
};

#[component]
pub fn Difference(profile: String, #[prop(into)] versions: Signal<(u32, u32)>) -> impl IntoView {
    let lines = use_fetch(move || compare_versions(profile.clone(), versions.get().0, versions.get().1));
    let line = |ChangedLine { sign, text }| match &*sign {
        "+" => view! { <ins>{format!("+ {text}")}</ins> }.into_any(),
        "-" => view! { <del>{format!("- {text}")}</del> }.into_any(),
        _ => view! { <span>{format!("  {text}")}</span> }.into_any(),
    };
    fetched(lines, move |lines| match lines.is_empty() {
        true => view! { <p class="muted">"They are the same."</p> }.into_any(),
        false => {
            view! { <pre class="difference" tabindex="0">{lines.into_iter().map(line).collect_view()}</pre> }
                .into_any()
        }
    })
}

#[wasm_split_helpers::wasm_split(on_demand)]
pub fn load_upgrade() -> fn((Workspace, u32)) -> AnyView {
    |(workspace, latest)| {
        let (pinned, open) = (workspace.project.read_untracked().agent_profile.clone(), RwSignal::new(false));
        let review = move || {
            // Its commands and secrets may change with it, so the page begins afresh.
            let submit = Submit::new(move |_| async move {
                upgrade_project(workspace.id(), latest).await.map(|_| drop(window().location().reload()))
            });
            let (profile, version) = (pinned.id.clone(), pinned.version);
            view! {
                <Dialog title=format!("Upgrade from version {version} to {latest}") on_close=move || open.set(false)>
                    <Form submit action="Upgrade" busy="Upgrading…">
                        <p>"Your files and messages stay. From your next message on, the assistant works by the new version."</p>
                        <details><summary>"What has changed"</summary><Difference profile versions=(version, latest) /></details>
                    </Form>
                </Dialog>
            }
        };
        view! {
            <p class="notice">
                <span class="grow">"A newer version of this assistant is available."</span>
                <button class="button" on:click=move |_| open.set(true)>"Review"</button>
            </p>
            {move || open.get().then(&review)}
        }
        .into_any()
    }
}
