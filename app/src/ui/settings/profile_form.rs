//! Making a profile of one's own, and changing it.

use leptos::prelude::*;

use crate::{
    profiles::{ProfileForm, ProfileView, RuntimeChoice, ToolChoice, api::save_profile},
    ui::kit::{Checks, Dialog, Field, Form, Select, Submit, TextArea, Toaster},
};

/// It offers what `base` has. A product's own profile is where a new one starts from.
#[component]
pub fn ProfileDialog(
    profile: ProfileView,
    base: ProfileView,
    changed: Trigger,
    on_close: Callback<()>,
) -> impl IntoView {
    let (id, based_on, toaster) = ((!profile.built_in).then_some(profile.id), Some(base.id), Toaster::get());
    let ProfileForm { name, system_prompt, skills, tools, runtime, .. } = profile.form;
    let (title, name, prompt, provider) = match id {
        Some(_) => (format!("Edit {name}"), name, system_prompt, runtime.provider.unwrap_or_default()),
        None => (format!("Your own {name}"), String::new(), base.plain_prompt, String::new()),
    };
    let submit = Submit::new(move |fields| {
        let form = ProfileForm {
            name: fields.text("name"),
            based_on: based_on.clone(),
            system_prompt: fields.text("prompt"),
            skills: fields.ticked("skills"),
            tools: fields
                .ticked("tools")
                .into_iter()
                .map(|id| ToolChoice { id, name: String::new() })
                .collect(),
            runtime: RuntimeChoice {
                provider: Some(fields.text("provider")).filter(|id| !id.is_empty()),
                model_id: None,
            },
        };
        let saved = save_profile(id.clone(), form);
        async move {
            toaster.say(&format!("Saved as version {}", saved.await?.version));
            changed.notify();
            on_close.try_run(());
            Ok(())
        }
    });
    let all_tools = base.form.tools.into_iter().map(|tool| (tool.id, tool.name.replace('_', " "))).collect();
    let all_skills =
        base.form.skills.into_iter().map(|skill| (skill.clone(), skill.replace('-', " "))).collect();
    let providers =
        [(String::new(), "Any that the product offers".into())].into_iter().chain(base.providers).collect();
    view! {
        <Dialog title wide=true on_close>
            <Form submit action="Save" busy="Saving…">
                <div class="columns">
                    <Field label="Name" name="name" value=name autofocus=true />
                    <Select label="Provider" name="provider" choices=providers chosen=provider />
                </div>
                <TextArea label="Instructions" name="prompt" value=prompt hint="The project's title, the time and its list of files are added for you." />
                <Checks label="Tools" name="tools" choices=all_tools ticked=tools.into_iter().map(|tool| tool.id).collect() />
                <Checks label="Skills" name="skills" choices=all_skills ticked=skills />
            </Form>
        </Dialog>
    }
}
