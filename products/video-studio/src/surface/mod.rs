//! Video Studio's own parts of the shared screens.

mod form;
mod picker;

use agentworks_app::{
    presentations::video,
    ui::{
        Address, Gallery, Panel, Surface, Workspace,
        kit::{EmptyState, Icon},
    },
};
use icondata_lu::{LuClapperboard, LuFilm, LuLayoutTemplate};
use leptos::prelude::*;

/// The query parameter that opens the template dialog: a template's id, or anything else for the picker.
const TEMPLATE: &str = "template";

pub const SURFACE: Surface = Surface {
    product: crate::ID,
    icon: LuClapperboard,
    starter,
    dialogs: form::dialog,
    panels: &[Panel {
        id: "videos",
        title: "Videos",
        icon: LuFilm,
        presents: Some(video::KIND),
        view: videos,
    }],
};

fn starter(workspace: Option<Workspace>) -> AnyView {
    let invitation = workspace.map(|_| {
        view! {
            <div class="invitation">
                <h2>"What shall we make?"</h2>
                <p class="muted">"Say who it is for, how long it runs and how it should feel. Attach a logo, photos or footage."</p>
            </div>
        }
    });
    view! {
        {invitation}
        <section class="starter" aria-label="Start from a template">
            <h2>"Start from a template"</h2>
            <p class="muted">"Add your words, colours and logo. No AI provider is needed."</p>
            <picker::Picker />
        </section>
    }
    .into_any()
}

fn videos(workspace: Workspace) -> AnyView {
    let address = Address::current();
    let choose = move || {
        view! {
            <a class="button" href=move || address.with(&[(TEMPLATE, "choose")])>
                <Icon icon=LuLayoutTemplate /><span>"Start from a template"</span>
            </a>
        }
    };
    let empty = move || {
        match (workspace.running.get(), workspace.project.read().archived) {
        (true, _) => view! { <EmptyState icon=LuFilm title="In the making" text="Your video appears here once it has passed the quality check." /> }.into_any(),
        (_, true) => view! { <EmptyState icon=LuFilm title="No videos" text="Restore the project to make one." /> }.into_any(),
        _ => view! { <EmptyState icon=LuFilm title="No videos yet" text="Describe one in the chat, or fill in a template.">{choose()}</EmptyState> }.into_any(),
    }
    };
    let offers_more = Memo::new(move |_| {
        workspace.presentations.read().iter().any(|one| one.kind == video::KIND)
            && !workspace.project.read().archived
    });
    view! {
        <Gallery workspace kind=video::KIND empty />
        <div class="row">{move || offers_more.get().then(choose)}</div>
    }
    .into_any()
}
