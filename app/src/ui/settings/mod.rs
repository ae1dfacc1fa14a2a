//! Settings: providers, API tokens and the password.

mod provider;
mod tokens;
mod usage;

use leptos::prelude::*;
use leptos_router::{LazyRoute, lazy_route};

use super::{
    kit::{Field, Form, Icon, Submit, Toaster},
    page::{page, set_title},
    shell::Shell,
};
use crate::{
    accounts::api::change_password,
    pages::{SettingsData, api::load_settings},
};

pub struct SettingsPage;

#[lazy_route]
impl LazyRoute for SettingsPage {
    fn data() -> Self {
        Self
    }

    fn view(_this: Self) -> AnyView {
        page(|| (), |()| load_settings(), |data| view! { <Settings data /> }.into_any())
    }
}

#[component]
fn Settings(data: SettingsData) -> impl IntoView {
    let SettingsData { viewer, providers, usage, tokens } = data;
    let user = viewer.user.clone();
    // A new user finds the first one that can run open.
    let first = providers.iter().position(|one| one.problem.is_none());
    let open = first.filter(|_| providers.iter().all(|one| one.connection.is_none()));
    let provider = move |(index, status)| view! { <provider::Provider status user=user.clone() open=open == Some(index) /> };
    let back = || view! { <a href="/" rel="external"><Icon icon=icondata_lu::LuArrowLeft /><span>"Back to your work"</span></a> };
    set_title(|| "Settings · AgentWorks".into());
    view! {
        <Shell viewer trail=back>
            <main class="page narrow">
                <h1>"Settings"</h1>
                <section class="section" aria-label="AI providers">
                    <h2>"AI providers"</h2>
                    <p class="muted">"The assistant runs on your own account. Each product lists the providers that it can use, in its composer's menu. A key is stored encrypted and is never shown again."</p>
                    <div>{providers.into_iter().enumerate().map(provider).collect_view()}</div>
                </section>
                <usage::Usage usage />
                <tokens::Tokens tokens />
                <Password />
            </main>
        </Shell>
    }
}

#[component]
fn Password() -> impl IntoView {
    let toaster = Toaster::get();
    let submit = Submit::new(move |fields| async move {
        change_password(fields.text("current"), fields.text("new"))
            .await
            .map(|()| toaster.say("Password changed"))
    });
    view! {
        <section class="section" aria-label="Password">
            <h2>"Password"</h2>
            <p class="muted">"Changing it signs you out of your other browsers."</p>
            <Form submit action="Change password" busy="Changing…" resets=true>
                <Field label="Current password" name="current" kind="password" autocomplete="current-password" />
                <Field label="New password" name="new" kind="password" autocomplete="new-password" />
            </Form>
        </section>
    }
}
