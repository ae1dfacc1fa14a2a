//! Dialogs and menus, on the browser's own `dialog` and `popover`.

use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{Icon, use_inert};

/// A modal dialog that is open for as long as it is mounted.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(into)] on_close: Callback<()>,
    #[prop(optional)] wide: bool,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move |_| {
        let opener = document().active_element().and_then(|element| element.dyn_into().ok());
        dialog.get()?.show_modal().ok()?;
        opener.map(ReturnFocus)
    });
    view! {
        <dialog class="dialog" class:wide=wide aria-label=title.clone() node_ref=dialog on:close=move |_| on_close.run(())>
            <header>
                <h2>{title.clone()}</h2>
                <button class="button quiet square" aria-label="Close" on:click=move |_| on_close.run(())>
                    <Icon icon=icondata_lu::LuX />
                </button>
            </header>
            {children()}
        </dialog>
    }
}

/// The browser gives focus back when a dialog closes, but not when it is removed.
struct ReturnFocus(HtmlElement);

impl Drop for ReturnFocus {
    fn drop(&mut self) {
        let _ = self.0.focus();
    }
}

/// A button that opens a list of links and buttons. `id` must be unique on the page.
#[component]
pub fn Menu(
    #[prop(into)] id: String,
    #[prop(into)] label: String,
    #[prop(default = "button quiet square")] class: &'static str,
    #[prop(into)] button: ViewFnOnce,
    children: Children,
) -> impl IntoView {
    let list = NodeRef::<html::Div>::new();
    let close = move |_| {
        let _ = list.get().map(|list| list.hide_popover());
    };
    view! {
        <button class=class aria-label=label popovertarget=id.clone()>{button.run()}</button>
        <div class="menu" id=id popover="auto" node_ref=list on:click=close>{children()}</div>
    }
}

/// A button for something that cannot be undone. It asks first.
#[component]
pub fn Confirm(
    action: &'static str,
    warning: &'static str,
    #[prop(into)] on_confirm: Callback<()>,
) -> impl IntoView {
    let asking = RwSignal::new(false);
    let confirm = move |_| {
        asking.set(false);
        on_confirm.run(());
    };
    view! {
        <button class="button" disabled=use_inert() on:click=move |_| asking.set(true)>{action}</button>
        <Show when=move || asking.get()>
            <Dialog title=format!("{action}?") on_close=move || asking.set(false)>
                <p>{warning}</p>
                <div class="form-end"><button class="button danger" on:click=confirm>{action}</button></div>
            </Dialog>
        </Show>
    }
}
