//! Connecting one provider.

use leptos::prelude::*;

use crate::{
    AppError, Result,
    accounts::User,
    providers::{
        Connection, KeyForm, Prices, ProviderStatus, SavedKey, ServiceInfo,
        api::{disconnect_provider, save_provider_key},
    },
    ui::kit::{Confirm, Field, Fields, Form, Problem, Select, Submit, Toaster},
};

#[component]
pub fn Provider(status: ProviderStatus, user: User, open: bool) -> impl IntoView {
    let ProviderStatus { id, name, mut services, is_cli, has_sign_in, problem, connection } = status;
    // Such a server needs an address, which only an administrator may give.
    services.retain(|service| user.is_admin || service.id != "openai-compatible");
    let saved = match &connection {
        Some(Connection::ApiKey(saved)) => saved.clone(),
        _ => SavedKey::default(),
    };
    let login_command =
        format!("agentworks provider login {id} --user '{}'", user.username.replace('\'', r"'\''"));
    let (id, connection, toaster) = (StoredValue::new(id), RwSignal::new(connection), Toaster::get());

    let submit = Submit::new(move |fields| async move {
        let status = save_provider_key(id.get_value(), form(&fields)?).await?;
        connection.try_set(status.connection);
        fields.clear("api_key");
        Ok(())
    });
    let disconnect = move || {
        let status = disconnect_provider(id.get_value());
        toaster
            .attempt(async move { status.await.map(|status| drop(connection.try_set(status.connection))) });
    };
    let is_missing = problem.is_some();
    let badge = move || {
        let (class, text) = match connection.get() {
            _ if is_missing => ("badge", "Not installed"),
            None if is_cli => ("badge", "Installed"),
            None => ("badge", "Nothing to install"),
            Some(Connection::ApiKey(SavedKey { untested: Some(_), .. })) => ("badge", "Saved, not tested"),
            Some(_) => ("badge good", "Connected"),
        };
        view! { <span class=class>{text}</span> }
    };
    let state = move || {
        let text = describe(connection.get()?);
        Some(view! {
            <div class="notice">
                <span class="grow">{text}</span>
                <Confirm action="Disconnect" warning="The stored key or sign-in is deleted. Your projects stay." on_confirm=disconnect />
            </div>
        })
    };
    let key_hint = match &services[..] {
        [only] => format!("From your {} account.", only.name),
        _ => "From the service's account. A server of your own may need none.".into(),
    };
    let (input_price, output_price) =
        saved.prices.map(|prices| (prices.input.to_string(), prices.output.to_string())).unwrap_or_default();
    let takes_any_server = services.len() > 1;
    let address_hint = if takes_any_server {
        "For a compatible server, such as http://localhost:11434, or a gateway."
    } else {
        "Optional: only for a gateway or proxy."
    };
    view! {
        <section class="provider" aria-label=name.clone()>
            <details open=open>
                <summary><h3 class="grow">{name.clone()}</h3>{badge}</summary>
                <div class="provider-body">
                    {problem.map(|text| view! { <Problem text /> })}
                    <div role="status">{state}</div>
                    <Form submit action="Test and save" busy="Testing…">
                        {takes_any_server.then(|| service_field(services, saved.service))}
                        <Field label="API key" name="api_key" kind="password" optional=true hint=key_hint />
                        {user.is_admin.then(|| view! {
                            <Field label="Service address" name="base_url" kind="url" value=saved.base_url.unwrap_or_default() optional=true hint=address_hint />
                        })}
                        <Field label="Model" name="model" value=saved.model.unwrap_or_default() optional=true hint="Optional. A product that names its own model uses that." />
                        <div class="columns">
                            <Field label="Price of a million tokens in" name="input_price" value=input_price optional=true hint="Optional, in US dollars." />
                            <Field label="Price of a million tokens out" name="output_price" value=output_price optional=true />
                        </div>
                    </Form>
                    {has_sign_in.then(|| view! {
                        <details>
                            <summary>"Use its own sign-in instead of a key"</summary>
                            <p class="muted">"Run this on the server. The sign-in stays in your private folder, and AgentWorks never reads it."</p>
                            <pre>{login_command}</pre>
                        </details>
                    })}
                </div>
            </details>
        </section>
    }
}

fn service_field(services: Vec<ServiceInfo>, chosen: String) -> impl IntoView {
    let choices = services.into_iter().map(|ServiceInfo { id, name }| (id, name)).collect();
    view! { <Select label="Service" name="service" choices chosen /> }
}

fn describe(connection: Connection) -> String {
    let Connection::ApiKey(SavedKey { ends_with, untested, model, .. }) = connection else {
        return "Using its own sign-in.".into();
    };
    let what =
        if ends_with.is_empty() { "The connection".into() } else { format!("The key ending in {ends_with}") };
    let model = model.map(|model| format!(" It uses {model}.")).unwrap_or_default();
    match untested {
        None => format!("{what} was tested and works.{model}"),
        Some(reason) => format!("{what} could not be tested: {reason}.{model}"),
    }
}

fn form(fields: &Fields) -> Result<KeyForm> {
    let [input, output] = ["input_price", "output_price"]
        .map(|name| fields.text(name).replace(['$', ' '], "").replace(',', "."));
    let number = |text: &str| text.parse().ok().filter(|price: &f64| price.is_finite());
    let prices = match (number(&input), number(&output)) {
        (Some(input), Some(output)) => Some(Prices { input, output }),
        _ if input.is_empty() && output.is_empty() => None,
        _ => return Err(AppError::invalid("Give both prices as numbers, such as 3 and 15, or neither.")),
    };
    let [service, base_url, model] = ["service", "base_url", "model"].map(|name| Some(fields.text(name)));
    Ok(KeyForm { api_key: fields.text("api_key"), service, base_url, model, prices })
}
