//! An administrator's page: products that cannot be loaded, who may use which, and the allowed hosts.

use leptos::prelude::*;

use crate::{
    admin::{
        AdminData, Grants,
        api::{allow_hosts, grant_products, load_admin},
    },
    profiles::{BrokenProduct, ProductInfo},
    ui::kit::{Checks, Dialog, Form, Problem, Submit, TextArea, Toaster, fetched, use_fetch},
};

const ALL: &str = "*";

#[component]
pub fn Admin(products: Vec<ProductInfo>) -> impl IntoView {
    let (changed, editing) = (Trigger::new(), RwSignal::new(None::<Grants>));
    let products =
        StoredValue::new(products.into_iter().map(|product| (product.id, product.name)).collect::<Vec<_>>());
    let data = use_fetch(move || {
        changed.track();
        load_admin()
    });
    let row = move |grants: Grants| {
        let names = |ids: &Vec<String>| {
            let granted = products.get_value().into_iter().filter(|(id, _)| ids.contains(id));
            Some(granted.map(|(_, name)| name).collect::<Vec<_>>().join(", "))
                .filter(|names| !names.is_empty())
        };
        let summary = match &grants.products {
            _ if grants.user.is_admin => "Administrator: all products".into(),
            None => "All products".into(),
            Some(ids) => names(ids).unwrap_or_else(|| "No products".into()),
        };
        let (name, is_admin) = (grants.user.username.clone(), grants.user.is_admin);
        view! {
            <li aria-label=name.clone()>
                <span class="grow named"><strong dir="auto">{name.clone()}</strong><small>{summary}</small></span>
                {(!is_admin).then(|| view! { <button class="button" on:click=move |_| editing.set(Some(grants.clone()))>"Change"</button> })}
            </li>
        }
    };
    let edit = move |Grants { user, products: granted }| {
        let submit = Submit::new(move |fields| {
            let ticked = fields.ticked("products");
            let granted = grant_products(user.id.clone(), (!ticked.contains(&ALL.into())).then_some(ticked));
            async move {
                granted.await?;
                editing.try_set(None);
                changed.notify();
                Ok(())
            }
        });
        let choices = [(ALL.into(), "All, and those added later".into())]
            .into_iter()
            .chain(products.get_value())
            .collect();
        view! {
            <Dialog title=format!("Products for {}", user.username) on_close=move || editing.set(None)>
                <Form submit action="Save" busy="Saving…">
                    <Checks label="Products" name="products" choices ticked=granted.unwrap_or_else(|| vec![ALL.into()]) />
                    <p class="muted">"Projects are kept when their product is taken away, and come back with it."</p>
                </Form>
            </Dialog>
        }
    };
    let sections = fetched(data, move |AdminData { users, allowed_hosts, broken_products }| {
        view! {
            {broken_products.into_iter().map(broken).collect_view()}
            <section class="section" aria-label="Users">
                <h2>"Who may use which product"</h2>
                <ul class="list wraps">{users.into_iter().map(row).collect_view()}</ul>
            </section>
            <Hosts hosts=allowed_hosts />
        }
        .into_any()
    });
    view! { {sections} {move || editing.get().map(edit)} }
}

fn broken(BrokenProduct { folder, problems }: BrokenProduct) -> impl IntoView {
    view! {
        <section class="section" aria-label="A broken product">
            <Problem text=format!("The product in {folder} cannot be loaded. Mend its files, then reload this page.") />
            <pre tabindex="0">{problems}</pre>
        </section>
    }
}

#[component]
fn Hosts(hosts: Vec<String>) -> impl IntoView {
    let toaster = Toaster::get();
    let submit = Submit::new(move |fields| async move {
        let hosts =
            fields.text("hosts").replace([',', ';'], " ").split_whitespace().map(String::from).collect();
        allow_hosts(hosts).await.map(|()| toaster.say("Hosts saved"))
    });
    view! {
        <section class="section" aria-label="Allowed hosts">
            <h2>"Allowed hosts"</h2>
            <p class="muted">"Assistants reach the public internet, and nothing on this machine or its local network. Hosts listed here are open to every user's assistants."</p>
            <Form submit action="Save hosts" busy="Saving…">
                <TextArea label="Hosts" name="hosts" value=hosts.join("\n") hint="One on a line, such as wiki.internal, *.corp.example or 10.0.0.5:8080." />
            </Form>
        </section>
    }
}
