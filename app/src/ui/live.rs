//! Keeps an open workspace in step with its conversation's log.

use std::time::Duration;

use leptos::{ev, prelude::*, task::spawn_local};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{EventSource, MessageEvent};

use super::Workspace;
use crate::{
    paths,
    presentations::api::list_presentations,
    sessions::{Event, NumberedEvent},
};

const RETRY_AFTER: Duration = Duration::from_millis(1500);

/// Follows the log from where the transcript ends, and returns whether the connection is down.
pub fn follow(workspace: Workspace) -> RwSignal<bool> {
    let (offline, reconnect) = (RwSignal::new(false), Trigger::new());
    Effect::new(move || {
        let listener = window_event_listener(ev::visibilitychange, move |_| reconnect.notify());
        on_cleanup(move || listener.remove());
    });
    Effect::new(move |_| {
        reconnect.track();
        // A browser allows six connections to a host, so hidden tabs give theirs up and catch up later.
        (!document().hidden()).then(|| Connection::open(workspace, offline, reconnect))
    });
    offline
}

/// Closed when dropped.
struct Connection {
    source: EventSource,
    _listener: Closure<dyn Fn(web_sys::Event)>,
}

impl Connection {
    fn open(workspace: Workspace, offline: RwSignal<bool>, reconnect: Trigger) -> Option<Self> {
        let after = workspace.transcript.with_untracked(|transcript| transcript.seq);
        let source = EventSource::new(&paths::events(&workspace.session(), after)).ok()?;
        let this = source.clone();
        let listener = Closure::<dyn Fn(web_sys::Event)>::new(move |event: web_sys::Event| {
            if let Some(data) = event.dyn_ref::<MessageEvent>().and_then(|message| message.data().as_string())
            {
                return receive(workspace, &data);
            }
            let failed = event.type_() == "error";
            offline.try_set(failed);
            // The browser's own retry gives up for good on a proxy's error page.
            if failed {
                this.close();
                set_timeout(move || reconnect.notify(), RETRY_AFTER);
            }
        });
        let callback = Some(listener.as_ref().unchecked_ref());
        source.set_onopen(callback);
        source.set_onmessage(callback);
        source.set_onerror(callback);
        Some(Self { source, _listener: listener })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.source.close();
    }
}

fn receive(workspace: Workspace, data: &str) {
    let Ok(numbered) = serde_json::from_str::<NumberedEvent>(data) else { return };
    match numbered.event {
        Event::PresentationCreated(_) | Event::PresentationUpdated(_) => refresh_presentations(workspace),
        Event::ActivityEnded { .. } | Event::TurnEnded { .. } => workspace.files_changed.notify(),
        _ => {}
    }
    workspace.transcript.try_update(|transcript| transcript.apply(numbered));
}

fn refresh_presentations(workspace: Workspace) {
    let Some(project) = workspace.project.try_get_untracked() else { return };
    spawn_local(async move {
        match list_presentations(project.id).await {
            Ok(presentations) => drop(workspace.presentations.try_set(presentations)),
            Err(_) => set_timeout(move || refresh_presentations(workspace), RETRY_AFTER),
        }
    });
}
