//! A user's own MCP servers.

use leptos::prelude::*;

use crate::{
    connections::{
        OwnServer,
        api::{list_servers, remove_server, save_server},
    },
    ui::kit::{Confirm, Field, Form, Select, Submit, Toaster, fetched, use_fetch},
};

#[component]
pub fn Servers() -> impl IntoView {
    let (changed, toaster) = (Trigger::new(), Toaster::get());
    let servers = use_fetch(move || {
        changed.track();
        list_servers()
    });
    let row = move |OwnServer { id, url, .. }| {
        let name = id.clone();
        let remove = move || {
            let removed = remove_server(id.clone());
            toaster.attempt(async move { removed.await.map(|()| changed.notify()) });
        };
        view! {
            <li>
                <span class="grow named"><strong>{name}</strong><small>{url}</small></span>
                <Confirm action="Remove" warning="Your assistants lose its tools from their next turn." on_confirm=remove />
            </li>
        }
    };
    let submit = Submit::new(move |fields| async move {
        let id = fields.text("id").to_lowercase().split_whitespace().collect::<Vec<_>>().join("-");
        let token_secret = Some(fields.text("secret").trim().to_uppercase()).filter(|name| !name.is_empty());
        save_server(OwnServer {
            id,
            transport: fields.text("transport"),
            url: fields.text("url"),
            token_secret,
        })
        .await
        .map(|()| changed.notify())
    });
    let choices =
        [("http", "HTTP"), ("sse", "SSE (older servers)")].map(|(id, name)| (id.into(), name.into())).into();
    view! {
        <section class="section" aria-label="MCP servers">
            <h2>"MCP servers"</h2>
            <p class="muted">"Their tools join your conversations in the products that allow it."</p>
            {fetched(servers, move |servers| view! { <ul class="list wraps">{servers.into_iter().map(row).collect_view()}</ul> }.into_any())}
            <Form submit action="Add server" busy="Adding…" resets=true>
                <div class="columns">
                    <Field label="Name" name="id" />
                    <Select label="Transport" name="transport" choices chosen="http" />
                </div>
                <Field label="Address" name="url" kind="url" />
                <Field label="Secret with its token" name="secret" optional=true hint="Optional: the name of one of your secrets above." />
            </Form>
        </section>
    }
}
