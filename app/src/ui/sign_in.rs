//! Signing in, and creating the first account.

use leptos::prelude::*;
use leptos_router::LazyRoute;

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

pub struct SignInPage;

impl LazyRoute for SignInPage {
    fn data() -> Self {
        Self
    }

    async fn view(_this: Self) -> AnyView {
        load_sign_in().await
    }
}

#[wasm_split_helpers::wasm_split(account)]
fn load_sign_in() -> AnyView {
    page(
        || (),
        |()| awaits_first_account(),
        |is_new| match (is_new, Address::current().watch("token").get_untracked()) {
            (false, _) => view! { <SignIn /> }.into_any(),
            (true, token) if token.is_empty() => {
                let text = "Open the one-time link that the server printed when it started. It creates the first account.";
                view! { <Door title="Almost there" text /> }.into_any()
            }
            (true, token) => view! { <FirstAccount token /> }.into_any(),
        },
    )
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
fn FirstAccount(token: String) -> impl IntoView {
    let token = StoredValue::new(token);
    let submit = Submit::new(move |fields| async move {
        create_first_account(token.get_value(), fields.text("username"), fields.text("password")).await?;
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
fn Door(
    title: &'static str,
    text: &'static str,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    set_title(move || format!("{title} · AgentWorks"));
    view! {
        <main class="centered">
            <div class="door">
                <span class="mark large"><Icon icon=icondata_lu::LuSparkles /></span>
                <h1>{title}</h1>
                <p class="muted">{text}</p>
                {children.map(|children| children())}
            </div>
        </main>
    }
}
