//! The browser's entry point.
#![cfg(target_arch = "wasm32")]
#![recursion_limit = "256"]

use leptos::{mount::hydrate_from_async, prelude::*};

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    let Some(body) = document().body() else { return };
    js_sys::futures::spawn_local(async move {
        let hydrated = ArcRwSignal::new(false);
        let signal = hydrated.clone();
        hydrate_from_async(body, || agentworks_products::app(signal)).await.forget();
        hydrated.set(true);
    });
}
