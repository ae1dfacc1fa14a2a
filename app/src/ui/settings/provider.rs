//! Connecting one provider.

use leptos::prelude::*;

use crate::{
    accounts::User,
    providers::{
        Connection, ProviderStatus,
        api::{disconnect_provider, save_provider_key},
    },
    ui::kit::{Confirm, Field, Form, Problem, Submit, Toaster},
};

#[component]
pub fn Provider(status: ProviderStatus, user: User) -> impl IntoView {
    let ProviderStatus { id, name, problem, connection } = status;
    let base_url = match &connection {
        Some(Connection::ApiKey { base_url: Some(url), .. }) => url.clone(),
        _ => String::new(),
    };
    let login_command =
        format!("agentworks provider login {id} --user '{}'", user.username.replace('\'', r"'\''"));
    let (id, connection, toaster) = (StoredValue::new(id), RwSignal::new(connection), Toaster::get());

    let submit = Submit::new(move |fields| async move {
        let status =
            save_provider_key(id.get_value(), fields.text("api_key"), fields.text("base_url")).await?;
        connection.try_set(status.connection);
        fields.clear("api_key");
        Ok(())
    });
    let disconnect = move || {
        let status = disconnect_provider(id.get_value());
        toaster
            .attempt(async move { status.await.map(|status| drop(connection.try_set(status.connection))) });
    };
    let state = move || {
        let (class, badge, text) = match connection.get()? {
            Connection::CliLogin => ("badge good", "Connected", "Using its own sign-in.".into()),
            Connection::ApiKey { ends_with, untested: None, .. } => {
                ("badge good", "Connected", format!("The key ending in {ends_with} was tested and works."))
            }
            Connection::ApiKey { ends_with, untested: Some(reason), .. } => (
                "badge",
                "Saved, not tested",
                format!("The key ending in {ends_with} could not be tested: {reason}."),
            ),
        };
        Some(view! {
            <div class="notice">
                <span class=class>{badge}</span>
                <span class="grow">{text}</span>
                <Confirm action="Disconnect" warning="The stored key or sign-in is deleted. Your projects stay." on_confirm=disconnect />
            </div>
        })
    };
    view! {
        <section class="section" aria-label=name.clone()>
            <h2>{name.clone()}</h2>
            <p class="muted">"The assistant runs on your own account. Your key is stored encrypted and is never shown again."</p>
            {problem.map(|text| view! { <Problem text /> })}
            <div role="status">{state}</div>
            <Form submit action="Test and save" busy="Testing…">
                <Field label="API key" name="api_key" kind="password" hint="Create one in the Claude Console." />
                {user.is_admin.then(|| view! {
                    <Field label="Service address" name="base_url" kind="url" value=base_url optional=true hint="Optional: only for a gateway or proxy." />
                })}
            </Form>
            <details>
                <summary>"Use its own sign-in instead of a key"</summary>
                <p class="muted">"Run this on the server. The sign-in stays in your private folder, and AgentWorks never reads it."</p>
                <pre>{login_command}</pre>
            </details>
        </section>
    }
}
