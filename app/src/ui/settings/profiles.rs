//! The list of profiles, with comparing their versions and starting a project on one.

use leptos::prelude::*;

use super::profile_form::ProfileDialog;
use crate::{
    paths,
    profiles::{
        ProductInfo, ProfileView,
        api::{delete_profile, list_profiles},
    },
    projects::api::create_project,
    ui::{
        Address,
        kit::{Confirm, Dialog, Form, Select, Submit, Toaster, fetched, use_fetch},
        projects::TitleField,
        versions::Difference,
    },
};

#[derive(Clone)]
enum Open {
    /// With the profile that it is based on, which for a product's own is itself.
    Form(ProfileView, Box<ProfileView>),
    Versions(ProfileView),
    Project(ProfileView),
}

#[component]
pub fn Profiles(products: Vec<ProductInfo>) -> impl IntoView {
    let (changed, open, toaster) = (Trigger::new(), RwSignal::new(None::<Open>), Toaster::get());
    let profiles = use_fetch(move || {
        changed.track();
        list_profiles()
    });
    let row = move |profile: &ProfileView, all: &[ProfileView]| {
        let product =
            products.iter().find(|product| product.id == profile.product).map_or("", |product| &product.name);
        let about = format!(
            "{} {product} · version {}",
            if profile.built_in { "Part of" } else { "Yours, for" },
            profile.version
        );
        let base = all.iter().find(|base| base.id == *profile.form.based_on.as_ref().unwrap_or(&profile.id));
        let opener = |label: &'static str, dialog: Open| view! { <button class="button" on:click=move |_| open.set(Some(dialog.clone()))>{label}</button> };
        let id = profile.id.clone();
        let delete = move || {
            let deleted = delete_profile(id.clone());
            toaster.attempt(async move { deleted.await.map(|()| changed.notify()) });
        };
        view! {
            <li aria-label=profile.form.name.clone()>
                <span class="grow named"><strong dir="auto">{profile.form.name.clone()}</strong><small>{about}</small></span>
                <span class="row">
                    {opener("New project", Open::Project(profile.clone()))}
                    {base.map(|base| opener(if profile.built_in { "Make your own" } else { "Edit" }, Open::Form(profile.clone(), base.clone().into())))}
                    {(profile.versions.len() > 1).then(|| opener("Versions", Open::Versions(profile.clone())))}
                    {(!profile.built_in).then(|| view! { <Confirm action="Delete" warning="It makes no new projects. Those that it has go on as they are." on_confirm=delete /> })}
                </span>
            </li>
        }
    };
    let on_close = Callback::new(move |()| drop(open.try_set(None)));
    let dialog = move |dialog| match dialog {
        Open::Form(profile, base) => {
            view! { <ProfileDialog profile base=*base changed on_close /> }.into_any()
        }
        Open::Versions(profile) => view! { <Versions profile on_close /> }.into_any(),
        Open::Project(profile) => view! { <NewProject profile on_close /> }.into_any(),
    };
    view! {
        <section class="section" aria-label="Profiles">
            <h2>"Profiles"</h2>
            <p class="muted">"A profile is an assistant's instructions, tools and skills. Each change makes a new version, and a project keeps its version until you upgrade it."</p>
            {fetched(profiles, move |all| view! { <ul class="list wraps">{all.iter().map(|profile| row(profile, &all)).collect_view()}</ul> }.into_any())}
        </section>
        {move || open.get().map(dialog)}
    }
}

#[component]
fn Versions(profile: ProfileView, on_close: Callback<()>) -> impl IntoView {
    let before = profile.versions.iter().rev().nth(1).copied().unwrap_or(profile.version);
    let (from, to) = (RwSignal::new(before), RwSignal::new(profile.version));
    let select = |label, version: RwSignal<u32>| {
        let choices = profile
            .versions
            .iter()
            .rev()
            .map(|number| (number.to_string(), format!("Version {number}")))
            .collect();
        let choose = move |event| version.set(event_target_value(&event).parse().unwrap_or(before));
        view! { <div on:change=choose><Select label name=label choices chosen=version.get_untracked().to_string() /></div> }
    };
    let selects = [select("From", from), select("To", to)];
    view! {
        <Dialog title=format!("Versions of {}", profile.form.name) wide=true on_close>
            <div class="columns">{selects}</div>
            <Difference profile=profile.id versions=Signal::derive(move || (from.get(), to.get())) />
        </Dialog>
    }
}

#[component]
fn NewProject(profile: ProfileView, on_close: Callback<()>) -> impl IntoView {
    let address = Address::current();
    let submit = Submit::new(move |fields| {
        let created = create_project(profile.id.clone(), fields.text("title"));
        async move { created.await.map(|project| address.go(paths::project(&project.product, &project.id))) }
    });
    view! {
        <Dialog title=format!("New project with {}", profile.form.name) on_close>
            <Form submit action="Create project" busy="Creating…"><TitleField value="" /></Form>
        </Dialog>
    }
}
