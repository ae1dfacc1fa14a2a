//! Search across all of the user's conversations.

use icondata_lu::LuSearch;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::kit::{Dialog, EmptyState, Icon, fetched, use_fetch};
use crate::{
    paths,
    sessions::{Hit, api::search_conversations},
};

#[wasm_split_helpers::wasm_split(on_demand)]
pub fn load_search() -> fn(RwSignal<bool>) -> AnyView {
    |open| {
        let (query, input) = (RwSignal::new(String::new()), NodeRef::<leptos::html::Input>::new());
        Effect::new(move |_| input.get().map(|input| request_animation_frame(move || drop(input.focus()))));
        let found = use_fetch(move || {
            let query = query.get();
            async move {
                let is_blank = query.trim().is_empty();
                if is_blank { Ok(None) } else { search_conversations(query).await.map(Some) }
            }
        });
        let row = move |Hit { project_id, product, title, seq, excerpt }| {
            let href = format!("{}?at={seq}", paths::project(&product, &project_id));
            // After the router has seen the click, which it would not on a link that had left the page.
            let close = move |_| request_animation_frame(move || open.set(false));
            view! { <li><a href=href on:click=close><strong dir="auto">{title}</strong><span dir="auto">{excerpt}</span></a></li> }
        };
        let open_first = |event: leptos::ev::KeyboardEvent| {
            if let Some(first) = document()
                .query_selector(".hits a")
                .ok()
                .flatten()
                .filter(|_| event.key() == "Enter" && !event.is_composing())
            {
                first.unchecked_into::<web_sys::HtmlElement>().click();
            }
        };
        let results = move |hits: Option<Vec<Hit>>| {
            match hits {
            None => view! { <p class="muted">"Find what you or the assistant said, in any project."</p> }.into_any(),
            Some(hits) if hits.is_empty() => view! { <EmptyState icon=LuSearch title="Nothing found" text="Try fewer words, or part of one." /> }.into_any(),
            Some(hits) => view! { <ul class="hits">{hits.into_iter().map(row).collect_view()}</ul> }.into_any(),
        }
        };
        view! {
            <Dialog title="Search conversations" wide=true on_close=move || open.set(false)>
                <label class="search">
                    <Icon icon=LuSearch />
                    <input type="search" on:keydown=open_first aria-label="Words to find" dir="auto" maxlength="200" node_ref=input on:input=move |event| query.set(event_target_value(&event)) />
                </label>
                {fetched(found, results)}
            </Dialog>
        }
        .into_any()
    }
}
