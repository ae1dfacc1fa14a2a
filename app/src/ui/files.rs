//! The Files panel: browse, preview, download and upload.

use icondata_lu::{LuChevronRight, LuDownload, LuFile, LuFolder, LuUpload};
use leptos::prelude::*;

use super::{
    Address, Workspace,
    kit::{Confirm, Dialog, EmptyState, Icon, Toaster, fetched, on_demand, use_fetch, use_inert},
    upload::{take_chosen, upload},
};
use crate::{
    paths::{self, name_of},
    projects::{
        FileEntry,
        api::{delete_file, list_files, preview_text},
    },
    words,
};

pub fn panel(workspace: Workspace) -> AnyView {
    on_demand(load_files, workspace)
}

#[wasm_split_helpers::wasm_split(on_demand)]
fn load_files() -> fn(Workspace) -> AnyView {
    files
}

fn files(workspace: Workspace) -> AnyView {
    let address = Address::current();
    let (folder, file) = (address.watch("folder"), address.watch("file"));
    let entries = use_fetch(move || {
        workspace.files_changed.track();
        list_files(workspace.id(), folder.get())
    });

    let crumbs = move || {
        let folder = folder.get();
        let ends = folder
            .match_indices('/')
            .map(|(index, _)| index)
            .chain((!folder.is_empty()).then_some(folder.len()));
        ends.map(|end| {
            let (href, name) = (address.with(&[("folder", &folder[..end])]), name_of(&folder[..end]));
            view! { <Icon icon=LuChevronRight /><a href=href>{name}</a> }
        })
        .collect_view()
    };
    let row = move |FileEntry { name, path, is_folder, size }| {
        let (icon, parameter) = if is_folder { (LuFolder, "folder") } else { (LuFile, "file") };
        let url = paths::file(&workspace.id(), &path);
        let end = (!is_folder).then(|| {
            view! {
                <small>{words::file_size(size)}</small>
                <a class="button quiet square" href=url download=name.clone() aria-label=format!("Download {name}")><Icon icon=LuDownload /></a>
            }
        });
        let href = move || address.with(&[("panel", "files"), (parameter, &path)]);
        view! { <li><a class="grow" href=href><Icon icon /><span dir="auto">{name}</span></a>{end}</li> }
    };
    let listing = fetched(entries, move |entries| {
        if entries.is_empty() {
            let text = "Files that you upload, and those made for you, appear here.";
            return view! { <EmptyState icon=LuFolder title="This folder is empty" text /> }.into_any();
        }
        view! { <ul class="list">{entries.into_iter().map(row).collect_view()}</ul> }.into_any()
    });
    view! {
        <div class="toolbar">
            <nav class="trail" aria-label="Folder"><a href=move || address.with(&[("folder", "")])>"All files"</a>{crumbs}</nav>
            <UploadButton workspace address />
        </div>
        {listing}
        {move || Some(file.get()).filter(|path| !path.is_empty()).map(|path| view! { <Preview workspace path address /> })}
    }
    .into_any()
}

#[component]
fn UploadButton(workspace: Workspace, address: Address) -> impl IntoView {
    let (toaster, inert, percent) = (Toaster::get(), use_inert(), RwSignal::new(None::<u32>));
    let on_change = move |event| {
        let (files, project) = (take_chosen(&event), workspace.id());
        toaster.attempt(async move {
            for file in files {
                percent.try_set(Some(0));
                let result = upload(&project, &file, move |sent| {
                    percent.update(|shown| *shown = Some((sent * 100.0) as u32))
                })
                .await;
                percent.try_set(None);
                result.map_err(|error| {
                    error.code.because(format!("{} was not uploaded. {error}", file.name()))
                })?;
                workspace.files_changed.notify();
                address.replace(&[("folder", "uploads")]);
            }
            Ok(())
        });
    };
    view! {
        <label class="button">
            <Icon icon=LuUpload />
            <span>{move || percent.get().map_or("Upload".into(), |percent| format!("Uploading, {percent}%"))}</span>
            <input class="visually-hidden" type="file" multiple disabled=move || inert.get() || percent.get().is_some() on:change=on_change />
        </label>
    }
}

#[component]
fn Preview(workspace: Workspace, path: String, address: Address) -> impl IntoView {
    let (project, toaster, doomed) = (workspace.id(), Toaster::get(), path.clone());
    let delete = move || {
        let deleted = delete_file(workspace.id(), doomed.clone());
        toaster.attempt(async move {
            deleted.await?;
            workspace.files_changed.notify();
            address.replace(&[("file", "")]);
            Ok(())
        });
    };
    let (name, url) = (name_of(&path), paths::file(&project, &path));
    let source = url.clone();
    let content = match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "png" | "jpg" | "jpeg" | "gif" | "webp" | "avif" | "svg" => {
            view! { <img src=source alt=name.clone() /> }.into_any()
        }
        "mp4" | "m4v" | "mov" | "webm" => {
            view! { <video src=source controls playsinline></video> }.into_any()
        }
        "mp3" | "m4a" | "wav" | "ogg" | "flac" => view! { <audio src=source controls></audio> }.into_any(),
        _ => fetched(use_fetch(move || preview_text(project.clone(), path.clone())), |text| match text {
            Some(text) => view! { <pre tabindex="0">{text}</pre> }.into_any(),
            None => view! { <p class="muted">"There is no preview for this kind of file."</p> }.into_any(),
        }),
    };
    view! {
        <Dialog title=name.clone() wide=true on_close=move || address.replace(&[("file", "")])>
            <div class="preview">{content}</div>
            <div class="form-end">
                <Confirm action="Delete" warning="This cannot be undone. Videos that have been presented are copies, and stay." on_confirm=delete />
                <a class="button" href=url download=name><Icon icon=LuDownload /><span>"Download"</span></a>
            </div>
        </Dialog>
    }
}
