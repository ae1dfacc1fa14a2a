//! How every page loads, waits and fails.

use std::{fmt, str::FromStr};

use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_params_map};
use serde::{Serialize, de::DeserializeOwned};

use super::kit::{EmptyState, Skeleton};
use crate::{AppError, ErrorCode, Result, paths};

/// A page's one `Suspense`. It is inside the route, and nothing reads `data` outside it, so that the
/// server and the browser build the same tree.
pub fn page<K, T, F>(
    key: impl Fn() -> K + Send + Sync + 'static,
    load: fn(K) -> F,
    draw: fn(T) -> AnyView,
) -> AnyView
where
    K: Clone + PartialEq + Send + Sync + 'static,
    T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static,
    F: Future<Output = Result<T>> + Send + 'static,
{
    let data = Resource::new_str(key, move |key| {
        let loading = load(key);
        async move { Loaded(loading.await) }
    });
    let content = move || {
        Suspend::new(async move {
            match data.await.0 {
                Ok(data) => draw(data),
                Err(error) => view! { <ErrorPage error /> }.into_any(),
            }
        })
    };
    view! { <Suspense fallback=|| view! { <main class="centered"><Skeleton /></main> }>{content}</Suspense> }
        .into_any()
}

/// A page's data on its way from the server's HTML to the browser. It is read from bytes, as a server function's
/// reply is; Leptos would read it from text, which takes a second copy of the code for every type in it.
#[derive(Clone)]
struct Loaded<T>(Result<T>);

impl<T: Serialize> fmt::Display for Loaded<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(&self.0).map_err(|_| fmt::Error)?)
    }
}

impl<T: DeserializeOwned> FromStr for Loaded<T> {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> serde_json::Result<Self> {
        serde_json::from_slice(text.as_bytes()).map(Self)
    }
}

/// A part of the route's path. It keeps its value while the router leaves for another page.
pub fn route_param(name: &'static str) -> Memo<String> {
    let params = use_params_map();
    Memo::new(move |last: Option<&String>| params.read().get(name).or(last.cloned()).unwrap_or_default())
}

/// Names the browser's tab. Not `leptos_meta`: its server side writes a title unescaped.
pub fn set_title(title: impl Fn() -> String + 'static) {
    Effect::new(move || document().set_title(&title()));
}

#[component]
pub fn ErrorPage(error: AppError) -> impl IntoView {
    let here = use_location().pathname.get_untracked();
    let (title, action, href) = match error.code {
        ErrorCode::Unauthorized => ("You are signed out", "Sign in", paths::login_then(&here)),
        ErrorCode::NotFound => ("Not found", "Go to your projects", "/".into()),
        _ => ("This page could not be loaded", "Try again", here),
    };
    set_title(move || title.into());
    view! {
        <main class="centered">
            <h1 class="visually-hidden">{title}</h1>
            <EmptyState icon=icondata_lu::LuCircleAlert title text=error.message>
                <a class="button primary" href=href rel="external">{action}</a>
            </EmptyState>
        </main>
    }
}
