//! The rows of the Files panel.

use icondata_lu::{LuDownload, LuEllipsis, LuFile, LuFolder, LuFolderOpen, LuPencil, LuSearch, LuTrash2};
use leptos::prelude::*;

use super::{Browser, changes};
use crate::{
    Result,
    files::{
        MAX_FOUND,
        api::{find_files, list_files},
    },
    paths,
    projects::FileEntry,
    ui::kit::{EmptyState, Icon, Menu, Problem, Skeleton, unique_id, use_fetch},
    words,
};

const AT_A_TIME: usize = 200;

pub fn folder(browser: Browser, path: String) -> AnyView {
    let entries = use_fetch(move || {
        browser.workspace.files_changed.track();
        list_files(browser.workspace.id(), path.clone())
    });
    list(browser, entries, false)
}

pub fn found(browser: Browser, words: Memo<String>) -> AnyView {
    let entries = use_fetch(move || {
        browser.workspace.files_changed.track();
        find_files(browser.workspace.id(), words.get())
    });
    list(browser, entries, true)
}

fn list(browser: Browser, entries: ReadSignal<Option<Result<Vec<FileEntry>>>>, is_search: bool) -> AnyView {
    let wanted = RwSignal::new(AT_A_TIME);
    let shown =
        move || entries.read().iter().flatten().flatten().take(wanted.get()).cloned().collect::<Vec<_>>();
    let count = Memo::new(move |_| {
        entries
            .read()
            .as_ref()
            .map(|entries| entries.as_ref().map(Vec::len).map_err(|error| error.message.clone()))
    });
    let end = move || {
        match count.get() {
        None => view! { <Skeleton /> }.into_any(),
        Some(Err(text)) => view! { <Problem text /> }.into_any(),
        Some(Ok(0)) if is_search => view! { <EmptyState icon=LuSearch title="No matches" text="Try a part of the file's name, or of its folder's." /> }.into_any(),
        Some(Ok(0)) => view! { <small>"Empty"</small> }.into_any(),
        Some(Ok(MAX_FOUND)) if is_search => view! { <small>"There may be more. Add a word to narrow it down."</small> }.into_any(),
        Some(Ok(count)) if count > wanted.get() => {
            view! { <button class="button quiet" on:click=move |_| *wanted.write() += AT_A_TIME>{format!("Show more of {}", words::count(count as i64))}</button> }.into_any()
        }
        Some(Ok(_)) => ().into_any(),
    }
    };
    view! {
        <div class="tree">
            <ul><For each=shown key=|entry| (entry.path.clone(), entry.is_folder, entry.size) children=move |entry| row(browser, entry, is_search) /></ul>
            {end}
        </div>
    }
    .into_any()
}

fn row(browser: Browser, FileEntry { name, path, is_folder, size }: FileEntry, shows_path: bool) -> AnyView {
    let project = browser.workspace.id();
    let url = if is_folder { paths::zip(&project, &path) } else { paths::file(&project, &path) };
    let (label, saved_as) = (
        if shows_path { path.clone() } else { name.clone() },
        if is_folder { String::new() } else { name.clone() },
    );
    let is_standard = ["uploads", "work", "outputs"].contains(&&*path);
    let path = StoredValue::new(path);
    let is_open = Memo::new(move |_| is_folder && browser.is_open(&path.read_value()));
    let href = move || match is_folder {
        true => browser
            .address
            .with(&[("panel", "files"), ("open", &browser.with(&path.read_value(), !is_open.get()))]),
        false => browser.address.with(&[("panel", "files"), ("file", &path.read_value())]),
    };
    let icon = move || view! { <Icon icon=if is_open.get() { LuFolderOpen } else if is_folder { LuFolder } else { LuFile } /> };
    let changes = (!is_standard).then(|| {
        view! {
            <button on:click=move |_| browser.renaming.set(Some(path.get_value()))><Icon icon=LuPencil /><span>"Rename or move"</span></button>
            <button on:click=move |_| changes::delete(browser, path.get_value())><Icon icon=LuTrash2 /><span>"Delete"</span></button>
        }
    });
    view! {
        <li>
            <div class="row">
                <a class="grow" href=href aria-expanded=move || is_folder.then(|| is_open.get().to_string())>{icon}<span dir="auto">{label}</span></a>
                {(!is_folder).then(|| view! { <small>{words::file_size(size)}</small> })}
                <Menu id=format!("file-{}", unique_id()) label=format!("Options for {name}") button=|| view! { <Icon icon=LuEllipsis /> }>
                    <a href=url download=saved_as><Icon icon=LuDownload /><span>{if is_folder { "Download as a zip" } else { "Download" }}</span></a>
                    {changes}
                </Menu>
            </div>
            {move || is_open.get().then(|| untrack(|| folder(browser, path.get_value())))}
        </li>
    }
    .into_any()
}
