//! Creating and revoking API tokens.

use leptos::prelude::*;

use crate::{
    accounts::{
        NewToken, TokenInfo,
        api::{create_token, revoke_token},
    },
    ui::kit::{Confirm, Field, Form, Icon, Submit, Toaster},
};

#[component]
pub fn Tokens(tokens: Vec<TokenInfo>) -> impl IntoView {
    let (tokens, fresh, toaster) = (RwSignal::new(tokens), RwSignal::new(None::<NewToken>), Toaster::get());
    let submit = Submit::new(move |fields| async move {
        let token = create_token(fields.text("label")).await?;
        tokens.try_update(|tokens| tokens.push(token.info.clone()));
        fresh.try_set(Some(token));
        Ok(())
    });
    let row = move |TokenInfo { id, label, created }| {
        let revoke = move || {
            let id = id.clone();
            toaster.attempt(async move {
                revoke_token(id.clone()).await?;
                tokens.try_update(|tokens| tokens.retain(|token| token.id != id));
                fresh.try_update(|fresh| fresh.take_if(|token| token.info.id == id));
                Ok(())
            });
        };
        view! {
            <li>
                <span class="grow"><Icon icon=icondata_lu::LuKeyRound /><span dir="auto">{label}</span></span>
                <small>{format!("Created {created}")}</small>
                <Confirm action="Revoke" warning="Programs that use this token will stop working." on_confirm=revoke />
            </li>
        }
    };
    let secret = |token: NewToken| view! { <p>"Copy this token now. It is not shown again."</p><pre>{token.secret}</pre> };
    view! {
        <section class="section" aria-label="API tokens">
            <h2>"API tokens"</h2>
            <p class="muted">"A token lets a program use AgentWorks as you."</p>
            <ul class="list"><For each=move || tokens.get() key=|token| token.id.clone() children=row /></ul>
            <div class="stack" role="status">{move || fresh.get().map(secret)}</div>
            <Form submit action="Create token" busy="Creating…" resets=true>
                <Field label="What it is for" name="label" />
            </Form>
        </section>
    }
}
