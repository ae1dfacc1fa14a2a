//! The dialog that fills in a template.

use agentworks_app::{
    ErrorCode, Result, paths,
    projects::{ProjectInfo, api::create_project},
    ui::{
        Address, Workspace,
        kit::{Dialog, Field, Fields, Form, Submit, fetched, on_demand, use_fetch},
        upload,
    },
};
use leptos::prelude::*;

use super::{TEMPLATE, picker::Picker};
use crate::templates::{
    BRAND, FormField, Input, TemplateInfo,
    api::{list_templates, make_from_template},
    is_optional, video_title,
};

pub fn dialog(workspace: Option<Workspace>) -> AnyView {
    let chosen = Address::current().watch(TEMPLATE);
    (move || (!chosen.read().is_empty()).then(|| on_demand(load_template_dialog, (chosen, workspace))))
        .into_any()
}

type Opening = (Memo<String>, Option<Workspace>);

#[wasm_split_helpers::wasm_split(on_demand)]
fn load_template_dialog() -> fn(Opening) -> AnyView {
    open
}

fn open((chosen, workspace): Opening) -> AnyView {
    let (address, id) = (Address::current(), chosen.get());
    let content = fetched(use_fetch(list_templates), move |templates| {
        match templates.into_iter().find(|template| template.id == id) {
            Some(template) => view! { <TemplateForm template workspace /> }.into_any(),
            None => view! { <Picker /> }.into_any(),
        }
    });
    view! {
        <Dialog title="Start from a template" wide=true on_close=move || address.replace(&[(TEMPLATE, "")])>{content}</Dialog>
    }
    .into_any()
}

#[component]
fn TemplateForm(template: TemplateInfo, workspace: Option<Workspace>) -> impl IntoView {
    let address = Address::current();
    // From the Projects page the form makes a project, and only one however often it is corrected.
    let project = StoredValue::new(workspace.map(|workspace| workspace.project.get_untracked()));
    let TemplateInfo { title, description, fields, .. } = template.clone();
    let busy = move || workspace.is_some_and(|workspace| workspace.running.get());
    let submit = Submit::new(move |fields| {
        let template = template.clone();
        async move {
            if untrack(busy) {
                return Err(
                    ErrorCode::Conflict.because("The project is still busy. Try again when it has finished.")
                );
            }
            let target = match project.get_value() {
                Some(existing) => existing,
                None => {
                    create_project(crate::ID.into(), video_title(&template.title, &fields.text(BRAND)))
                        .await?
                }
            };
            project.try_set_value(Some(target.clone()));
            make(&target, template, &fields).await?;
            address.go(paths::project(crate::ID, &target.id));
            Ok(())
        }
    });
    // Fields that end in the same number are one scene's, and the look is a row of its own.
    let group = |field: &FormField| {
        (
            field.id.chars().last().filter(char::is_ascii_digit),
            matches!(field.input, Input::Colour | Input::Image),
        )
    };
    let rows: Vec<_> = fields
        .chunk_by(|one, next| group(one) == group(next))
        .map(|row| view! { <div class="columns">{row.iter().cloned().map(field).collect_view()}</div> })
        .collect();
    view! {
        <div><h3>{title}</h3><p class="muted">{description}</p></div>
        {move || busy().then(|| view! { <p class="notice">"This project is busy. Fill this in now, and make the video when it has finished."</p> })}
        <Form submit action="Make video" busy="Starting…">
            {rows}
        </Form>
    }
}

async fn make(project: &ProjectInfo, template: TemplateInfo, fields: &Fields) -> Result<()> {
    let mut values = Vec::new();
    for FormField { id, .. } in template.fields {
        let value = match fields.file(&id) {
            Some(file) => upload(&project.id, &file, |_| ()).await?,
            None => fields.text(&id),
        };
        values.push((id, value));
    }
    make_from_template(project.id.clone(), template.id, values).await
}

fn field(FormField { id: name, label, default: value, input }: FormField) -> AnyView {
    match input {
        Input::Text { max_length } => {
            let (optional, autofocus) = (is_optional(&label), name == BRAND);
            view! { <Field label name value max_length optional autofocus /> }.into_any()
        }
        Input::Colour => view! { <Field label name value kind="color" optional=true /> }.into_any(),
        Input::Image => view! {
            <div class="field"><label><span>{label}</span><input type="file" name=name accept=".png,.jpg,.jpeg,.svg,.webp,.gif,.avif" /></label></div>
        }
        .into_any(),
        Input::Choice(choices) => {
            let option = |(choice, label): (String, String)| {
                let selected = choice == value;
                view! { <option value=choice selected=selected>{label}</option> }
            };
            let options = choices.into_iter().map(option).collect_view();
            view! { <div class="field"><label><span>{label}</span><select name=name>{options}</select></label></div> }.into_any()
        }
    }
}
