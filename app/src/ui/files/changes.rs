//! Renaming, moving and deleting a file or a folder.

use leptos::prelude::*;

use super::Browser;
use crate::{
    files::api::{delete_file, move_file, restore_file},
    paths::name_of,
    ui::kit::{Dialog, Field, Form, Submit},
};

/// It asks nothing first, because it can be undone.
pub fn delete(Browser { workspace, toaster, address, .. }: Browser, path: String) {
    let project = workspace.id();
    toaster.attempt(async move {
        let receipt = delete_file(project.clone(), path.clone()).await?;
        workspace.files_changed.notify();
        address.replace(&[("file", "")]);
        toaster.offer_undo(&format!("{} was deleted", name_of(&path)), move || {
            let restored = restore_file(project.clone(), path.clone(), receipt.clone());
            toaster.attempt(async move {
                toaster.say(&format!("{} is back", name_of(&restored.await?)));
                workspace.files_changed.notify();
                Ok(())
            });
        });
        Ok(())
    });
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
