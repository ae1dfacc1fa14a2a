//! How every page loads, waits and fails.

use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_params_map};

use super::kit::{EmptyState, Skeleton};
use crate::{AppError, ErrorCode, Result, paths};

/// A page's one `Suspense`. It is inside the route, and nothing reads `data` outside it, so that the
/// server and the browser build the same tree.
pub fn page<T: Clone + Send + Sync + 'static>(data: Resource<Result<T>>, draw: fn(T) -> AnyView) -> AnyView {
    let content = move || {
        Suspend::new(async move {
            match data.await {
                Ok(data) => draw(data),
                Err(error) => view! { <ErrorPage error /> }.into_any(),
            }
        })
    };
    view! { <Suspense fallback=|| view! { <main class="centered"><Skeleton /></main> }>{content}</Suspense> }
        .into_any()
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
