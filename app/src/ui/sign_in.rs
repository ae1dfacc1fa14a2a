//! Signing in, and creating the first account.

use leptos::prelude::*;

use super::{
    Address,
    kit::{Field, Form, Icon, Submit},
    page::{page, set_title},
    shell::load_page,
};
use crate::{
    accounts::{
        MIN_PASSWORD_CHARS,
        api::{create_first_account, sign_in},
    },
    pages::api::awaits_first_account,
    paths,
};

#[component]
pub fn SignInPage() -> impl IntoView {
    page(Resource::new(|| (), |()| awaits_first_account()), |is_new| {
        if is_new {
            let text = "Open the one-time link that the server printed when it started. It creates the first account.";
            view! { <Door title="Almost there" text>{()}</Door> }.into_any()
        } else {
            view! { <SignIn /> }.into_any()
        }
    })
}

#[component]
pub fn WelcomePage() -> impl IntoView {
    page(Resource::new(|| (), |()| awaits_first_account()), |is_new| {
        if is_new { view! { <FirstAccount /> }.into_any() } else { view! { <SignIn /> }.into_any() }
    })
}

#[component]
fn SignIn() -> impl IntoView {
    let next = Address::current().watch("next");
    let submit = Submit::new(move |fields| async move {
        let next = next.get_untracked();
        sign_in(fields.text("username"), fields.text("password")).await?;
        load_page(paths::local_or_home(&next));
        Ok(())
    });
    view! {
        <Door title="Sign in" text="Welcome back to AgentWorks.">
            <Form submit action="Sign in" busy="Signing in…">
                <Field label="Name" name="username" autocomplete="username" autofocus=true />
                <Field label="Password" name="password" kind="password" autocomplete="current-password" />
            </Form>
        </Door>
    }
}

#[component]
fn FirstAccount() -> impl IntoView {
    let token = Address::current().watch("token");
    let submit = Submit::new(move |fields| async move {
        create_first_account(token.get_untracked(), fields.text("username"), fields.text("password")).await?;
        load_page("/");
        Ok(())
    });
    let hint = format!("At least {MIN_PASSWORD_CHARS} characters.");
    view! {
        <Door title="Create your account" text="This first account administers AgentWorks on this server.">
            <Form submit action="Create account" busy="Creating…">
                <Field label="Name" name="username" autocomplete="username" autofocus=true />
                <Field label="Password" name="password" kind="password" autocomplete="new-password" hint />
            </Form>
        </Door>
    }
}

#[component]
fn Door(title: &'static str, text: &'static str, children: Children) -> impl IntoView {
    set_title(move || format!("{title} · AgentWorks"));
    view! {
        <main class="centered">
            <div class="door">
                <span class="mark large"><Icon icon=icondata_lu::LuSparkles /></span>
                <h1>{title}</h1>
                <p class="muted">{text}</p>
                {children()}
            </div>
        </main>
    }
}
