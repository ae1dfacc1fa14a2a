//! A short message at the foot of the screen, perhaps with Undo.

use std::{sync::Arc, time::Duration};

use leptos::{prelude::*, task::spawn_local};

use crate::Result;

const SHOWN_FOR: Duration = Duration::from_secs(7);

#[derive(Clone)]
struct Toast {
    text: Arc<str>,
    undo: Option<Arc<dyn Fn() + Send + Sync>>,
}

#[derive(Clone, Copy, Default)]
pub struct Toaster(RwSignal<Option<Toast>>);

impl Toaster {
    pub fn get() -> Self {
        use_context().unwrap_or_default()
    }

    pub fn say(self, text: &str) {
        self.show(Toast { text: text.into(), undo: None });
    }

    pub fn offer_undo(self, text: &str, undo: impl Fn() + Send + Sync + 'static) {
        self.show(Toast { text: text.into(), undo: Some(Arc::new(undo)) });
    }

    /// Runs an action that has no form to show its failure in.
    pub fn attempt(self, action: impl Future<Output = Result<()>> + 'static) {
        spawn_local(async move {
            if let Err(error) = action.await {
                self.say(&error.message);
            }
        });
    }

    fn show(self, toast: Toast) {
        let shown = toast.text.clone();
        self.0.set(Some(toast));
        let expire = move |current: &mut Option<Toast>| {
            drop(current.take_if(|toast| Arc::ptr_eq(&toast.text, &shown)))
        };
        set_timeout(move || self.0.update(expire), SHOWN_FOR);
    }
}

#[component]
pub fn Toasts(children: Children) -> impl IntoView {
    let toaster = Toaster::default();
    provide_context(toaster);
    let toast = move |Toast { text, undo }| {
        let undo = undo.map(|undo: Arc<dyn Fn() + Send + Sync>| {
            let on_click = move |_| {
                toaster.0.set(None);
                undo();
            };
            view! { <button on:click=on_click>"Undo"</button> }
        });
        view! { <div class="toast"><span>{text}</span>{undo}</div> }
    };
    view! {
        {children()}
        <div class="toasts" role="status">{move || toaster.0.get().map(toast)}</div>
    }
}
