//! Renaming, moving, deleting and restoring a file or a folder.

use leptos::prelude::*;

use super::Browser;
use crate::{
    files::Deleted,
    files::api::{delete_file, list_deleted, move_file, restore_file},
    paths::name_of,
    ui::kit::{Dialog, Field, Form, Submit, use_fetch},
};

/// It asks nothing first, because it can be undone.
pub fn delete(browser @ Browser { workspace, toaster, address, .. }: Browser, path: String) {
    let project = workspace.id();
    toaster.attempt(async move {
        let receipt = delete_file(project.clone(), path.clone()).await?;
        workspace.files_changed.notify();
        address.replace(&[("file", "")]);
        toaster.offer_undo(&format!("{} was deleted", name_of(&path)), move || {
            restore(browser, project.clone(), receipt.clone())
        });
        Ok(())
    });
}

/// The project is given, for its page may have gone by now.
fn restore(Browser { workspace, toaster, .. }: Browser, project: crate::ProjectId, receipt: String) {
    toaster.attempt(async move {
        toaster.say(&format!("{} is back", name_of(&restore_file(project, receipt).await?)));
        workspace.files_changed.notify();
        Ok(())
    });
}

pub fn trash(browser @ Browser { workspace, .. }: Browser) -> AnyView {
    let loaded = use_fetch(move || {
        workspace.files_changed.track();
        list_deleted(workspace.id())
    });
    let deleted = Memo::new(move |_| loaded.get().and_then(Result::ok).unwrap_or_default());
    let row = move |Deleted { path, receipt }| {
        view! { <li><span class="grow" dir="auto">{path}</span><button class="button" on:click=move |_| restore(browser, workspace.id(), receipt.clone())>"Restore"</button></li> }
    };
    view! {
        <details hidden=move || deleted.read().is_empty()>
            <summary class="muted">"Deleted in the last day"</summary>
            <ul class="list">{move || deleted.get().into_iter().map(row).collect_view()}</ul>
        </details>
    }
    .into_any()
}

pub fn rename(Browser { workspace, renaming, .. }: Browser, path: String) -> AnyView {
    let (folder, name) = (path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned(), name_of(&path));
    let submit = Submit::new(move |fields| {
        let to = format!("{}/{}", fields.text("folder").trim().trim_matches('/'), fields.text("name").trim());
        let moved = move_file(workspace.id(), path.clone(), to.trim_start_matches('/').into());
        async move {
            moved.await?;
            workspace.files_changed.notify();
            renaming.try_set(None);
            Ok(())
        }
    });
    view! {
        <Dialog title="Rename or move" on_close=move || renaming.set(None)>
            <Form submit action="Save" busy="Saving…">
                <Field label="Name" name="name" value=name autofocus=true />
                <Field label="Folder" name="folder" value=folder optional=true hint="One that does not exist is made." />
            </Form>
        </Dialog>
    }
    .into_any()
}
