//! The Results panel: all that has been presented, the newest first, or the one that a link names.

use leptos::prelude::*;

use super::card;
use crate::ui::{Address, Workspace, kit::Icon, surface::RESULTS};

const AT_A_TIME: usize = 20;

pub fn draw(workspace: Workspace) -> AnyView {
    let (address, wanted) = (Address::current(), RwSignal::new(AT_A_TIME));
    let item = address.watch("item");
    let all = Memo::new(move |_| {
        let mut all = workspace.presentations.get();
        all.retain(|one| workspace.panel_for(&one.kind) == RESULTS);
        all.sort_by(|one, other| other.created_at.cmp(&one.created_at));
        all
    });
    let only = Memo::new(move |_| all.read().iter().find(|one| one.id == *item.read()).cloned());
    let shown = move || {
        only.get().map_or_else(|| all.read().iter().take(wanted.get()).cloned().collect(), |only| vec![only])
    };
    let back = move || view! { <nav class="trail" aria-label="Results"><a href=move || address.with(&[("item", "")])><Icon icon=icondata_lu::LuArrowLeft /><span>"All results"</span></a></nav> };
    let more = move || view! { <button class="button" on:click=move |_| *wanted.write() += AT_A_TIME>"Show more"</button> };
    view! {
        {move || (only.read().is_some() && all.read().len() > 1).then(back)}
        <For each=shown key=|one| one.id.clone() children=move |one| card::draw(workspace, one.id) />
        {move || (only.read().is_none() && all.read().len() > wanted.get()).then(more)}
    }
    .into_any()
}
