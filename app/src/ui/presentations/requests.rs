//! Approvals and forms: open, and once they have their answer.

use std::cell::RefCell;

use leptos::{html, prelude::*};
use serde_json::{Map, Value, json};

use super::{actions::Actor, plain::markdown};
use crate::{
    presentations::{
        Action, Presentation,
        payloads::{self, Approval, FieldKind, FormField, in_words},
    },
    ui::kit::{Fields, Form, Icon, Submit, Toaster},
};

thread_local! {
    /// What has been typed into each form, by its presentation and field, so that a revision does not empty it.
    static DRAFTS: RefCell<Map<String, Value>> = RefCell::default();
}

pub fn approval(
    Approval { text, consequence, answer }: Approval,
    one: &Presentation,
    actor: Actor,
) -> AnyView {
    let (comment, toaster) = (NodeRef::<html::Input>::new(), Toaster::get());
    let button = |id, class| {
        let action = action(one, id)?;
        let label = action.label.clone();
        let decide = move |_| {
            toaster.attempt(
                actor.offer(action.clone(), json!({"comment": comment.get().map(|input| input.value())})),
            )
        };
        Some(view! { <button class=class disabled=move || actor.is_off() on:click=decide>{label}</button> })
    };
    let end = match answer {
        Some(answer) => answered([("Comment".into(), answer.get("comment"))]),
        None => view! {
            <div class="decision">
                <div class="field grow"><input node_ref=comment aria-label="Comment" placeholder="Add a comment, if you like" dir="auto" /></div>
                {button("reject", "button")}
                {button("approve", "button primary")}
            </div>
        }
        .into_any(),
    };
    let warning = consequence.map(|text| view! { <p class="notice warning"><Icon icon=icondata_lu::LuTriangleAlert /><span dir="auto">{text}</span></p> });
    view! { {markdown(&text)} {warning} {end} }.into_any()
}

pub fn form(
    payloads::Form { text, fields, answer }: payloads::Form,
    one: &Presentation,
    actor: Actor,
) -> AnyView {
    let end = match (action(one, "submit"), answer.unwrap_or_default()) {
        (Some(send), _) => {
            let (asked, beside) =
                (fields.clone(), action(one, "skip").map(|skip| actor.button(skip, "button")).into_any());
            let submit = Submit::new(move |given| {
                actor.offer(
                    send.clone(),
                    asked
                        .iter()
                        .map(|field| (field.id.clone(), value(field, &given)))
                        .collect::<Map<_, _>>()
                        .into(),
                )
            });
            let id = one.id.clone();
            let inputs = move || fields.into_iter().map(|field| input(&id, field)).collect_view();
            view! { <fieldset disabled=move || actor.is_off()><Form submit action="Send answers" busy="Sending…" beside>{inputs()}</Form></fieldset> }.into_any()
        }
        (None, answer) => answered(fields.into_iter().map(|field| (field.label, answer.get(&field.id)))),
    };
    view! { {text.as_deref().map(markdown)} {end} }.into_any()
}

fn action(one: &Presentation, id: &str) -> Option<Action> {
    one.actions.iter().find(|action| action.id == id).cloned()
}

fn answered<'a>(answers: impl IntoIterator<Item = (String, Option<&'a Value>)>) -> AnyView {
    let line = |(label, value): (String, Option<&Value>)| {
        Some(view! { <dt dir="auto">{label}</dt><dd dir="auto">{in_words(value?)}</dd> })
    };
    view! { <dl class="answers">{answers.into_iter().filter_map(line).collect_view()}</dl> }.into_any()
}

/// With a prefix, for a form's own properties give way to inputs of the same name.
fn name_of(field: &FormField) -> String {
    format!("field-{}", field.id)
}

fn value(field: &FormField, given: &Fields) -> Value {
    let text = given.text(&name_of(field));
    match field.kind {
        FieldKind::Boolean => (!text.is_empty()).into(),
        FieldKind::Number => {
            serde_json::from_slice(text.as_bytes()).unwrap_or_else(|_| text.parse::<f64>().ok().into())
        }
        _ => text.into(),
    }
}

fn input(presentation: &str, field: FormField) -> AnyView {
    let draft = format!("{presentation}/{}", field.id);
    let (name, FormField { label, kind, required, options, default, hint, .. }) = (name_of(&field), field);
    let default = DRAFTS.with_borrow(|drafts| drafts.get(&draft).cloned()).unwrap_or(default);
    let keep = move |event| {
        let value = if kind == FieldKind::Boolean {
            event_target_checked(&event).into()
        } else {
            event_target_value(&event).into()
        };
        DRAFTS.with_borrow_mut(|drafts| drafts.insert(draft.clone(), value));
    };
    let start = in_words(&default);
    let line = |kind| {
        view! { <input type=kind name=name.clone() value=start.clone() required=required step="any" dir="auto" /> }.into_any()
    };
    let control = match kind {
        FieldKind::Text => line("text"),
        FieldKind::Number => line("number"),
        FieldKind::Date => line("date"),
        FieldKind::LongText => {
            view! { <textarea name=name required=required dir="auto" prop:value=start></textarea> }.into_any()
        }
        FieldKind::Boolean => {
            view! { <input type="checkbox" name=name required=required checked=default == true /> }.into_any()
        }
        FieldKind::Choice => {
            let option = |text: String| view! { <option selected=text == start value=text.clone()>{text.clone()}</option> };
            view! { <select name=name required=required>{[String::new()].into_iter().chain(options).map(option).collect_view()}</select> }.into_any()
        }
    };
    let optional = (!required && kind != FieldKind::Boolean).then(|| view! { <small>" (optional)"</small> });
    view! { <div class="field" on:input=keep><label><span dir="auto">{label}{optional}</span>{control}</label>{hint.map(|hint| view! { <small dir="auto">{hint}</small> })}</div> }.into_any()
}
