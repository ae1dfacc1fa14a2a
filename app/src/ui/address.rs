//! The address bar, which holds each screen's state.

use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate},
    params::ParamsMap,
};

use crate::paths;

#[derive(Clone, Copy)]
pub struct Address {
    path: Memo<String>,
    query: Memo<ParamsMap>,
    navigate: Callback<(String, bool)>,
}

impl Address {
    pub fn current() -> Self {
        let (location, navigate) = (use_location(), use_navigate());
        let navigate = Callback::new(move |(url, replace): (String, bool)| {
            navigate(&url, NavigateOptions { replace, scroll: false, ..Default::default() });
        });
        Self { path: location.pathname, query: location.query, navigate }
    }

    /// Follows one query parameter, which is empty when absent.
    pub fn watch(self, name: &'static str) -> Memo<String> {
        Memo::new(move |_| self.query.with(|query| query.get(name).unwrap_or_default()))
    }

    /// This address with some parameters changed. An empty value removes one.
    pub fn with(self, changes: &[(&str, &str)]) -> String {
        let query = self.query.get();
        let kept = (&query).into_iter().map(|(name, value)| (&**name, value));
        let kept = kept.filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let pairs: Vec<String> = kept
            .chain(changes.iter().copied())
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("{}={}", paths::escape(name), paths::escape(value)))
            .collect();
        format!("{}{}{}", self.path.get(), if pairs.is_empty() { "" } else { "?" }, pairs.join("&"))
    }

    /// Like `replace`, it does nothing once the page has gone, as it may have after a slow request.
    pub fn go(self, url: String) {
        self.navigate.try_run((url, false));
    }

    /// Changes parameters without adding a step to the browser's history.
    pub fn replace(self, changes: &[(&str, &str)]) {
        self.navigate.try_run((untrack(|| self.with(changes)), true));
    }
}
