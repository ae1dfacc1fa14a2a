//! A product's home: its projects as a searchable grid.

use icondata_lu::{LuArchive, LuArchiveRestore, LuEllipsis, LuPencil, LuPlus, LuSearch};
use leptos::prelude::*;
use leptos_router::{LazyRoute, lazy_route};

use super::{
    Address, Surface,
    kit::{Dialog, EmptyState, Field, Form, Icon, Menu, Select, Submit, Toaster, use_inert},
    page::{page, route_param, set_title},
    shell::{Shell, remember_place},
    surface::product_icon,
};
use crate::{
    ProjectId,
    pages::{ProjectsData, api::load_projects},
    paths,
    profiles::ProductInfo,
    projects::{
        MAX_TITLE_CHARS, ProjectInfo,
        api::{create_project, rename_project, set_project_archived},
    },
};

pub struct ProjectsPage;

#[lazy_route]
impl LazyRoute for ProjectsPage {
    fn data() -> Self {
        Self
    }

    fn view(_this: Self) -> AnyView {
        let product = route_param("product");
        page(move || product.get(), load_projects, |data| view! { <Projects data /> }.into_any())
    }
}

/// The grid's state, which its cards change.
#[derive(Clone, Copy)]
struct Grid {
    projects: RwSignal<Vec<ProjectInfo>>,
    renaming: RwSignal<Option<ProjectInfo>>,
    toaster: Toaster,
    product: StoredValue<ProductInfo>,
}

impl Grid {
    fn replace(self, changed: ProjectInfo) {
        self.projects.try_update(|projects| {
            projects
                .iter_mut()
                .filter(|project| project.id == changed.id)
                .for_each(|project| *project = changed.clone());
        });
    }

    fn set_archived(self, id: ProjectId, archived: bool) {
        self.toaster.attempt(async move {
            self.replace(set_project_archived(id.clone(), archived).await?);
            if archived {
                self.toaster.offer_undo("Project archived", move || self.set_archived(id.clone(), false));
            } else {
                self.toaster.say("Project restored");
            }
            Ok(())
        });
    }
}

#[component]
fn Projects(data: ProjectsData) -> impl IntoView {
    let ProjectsData { viewer, product, projects, profiles } = data;
    remember_place(&product.id, None);
    let name = product.name.clone();
    set_title(move || format!("Projects · {name}"));
    let (surface, address, inert) = (Surface::of(&product.id), Address::current(), use_inert());
    let grid = Grid {
        projects: RwSignal::new(projects),
        renaming: RwSignal::new(None),
        toaster: Toaster::get(),
        product: StoredValue::new(product.clone()),
    };
    let (search, show, creating) = (address.watch("q"), address.watch("show"), RwSignal::new(false));
    let archived = move || show.with(|show| show == "archived");

    let shown = Memo::new(move |_| {
        let (search, archived) = (search.get().to_lowercase(), archived());
        let matches = |project: &&ProjectInfo| {
            let title = project.title.to_lowercase();
            project.archived == archived && search.split_whitespace().all(|word| title.contains(word))
        };
        grid.projects.read().iter().filter(matches).cloned().collect::<Vec<_>>()
    });
    let nothing = move || {
        let (icon, title, text) = match (search.read().is_empty(), archived()) {
            (false, _) => (LuSearch, "No matches", "Try fewer words, or look among the other projects."),
            (true, true) => {
                (LuArchive, "Nothing archived", "Archive a project from its menu to put it away here.")
            }
            (true, false) => (surface.icon, "No projects yet", "Choose New project and say what you want."),
        };
        shown.read().is_empty().then(|| view! { <EmptyState icon title text /> })
    };

    let (product_id, tagline) = (product.id.clone(), product.tagline.clone());
    let create = move || {
        let product = product_id.clone();
        let submit = Submit::new(move |fields| {
            let profile =
                Some(fields.text("profile")).filter(|id| !id.is_empty()).unwrap_or_else(|| product.clone());
            let created = create_project(profile, fields.text("title"));
            async move { created.await.map(|project| address.go(paths::project(&project.product, &project.id))) }
        });
        let choices = Some(profiles.clone()).filter(|all| all.len() > 1);
        view! {
            <Dialog title="New project" on_close=move || creating.set(false)>
                <Form submit action="Create project" busy="Creating…">
                    <TitleField value="" />
                    {choices.map(|choices| view! { <Select label="Profile" name="profile" choices chosen="" /> })}
                </Form>
            </Dialog>
        }
    };
    let rename = move |project| {
        view! { <Rename project on_renamed=move |project| grid.replace(project) on_close=move || grid.renaming.set(None) /> }
    };

    view! {
        <Shell viewer product=Some(product)>
            <main class="page">
                <div class="page-head">
                    <div class="grow"><h1>"Projects"</h1><p class="muted">{tagline}</p></div>
                    <button class="button primary" disabled=inert on:click=move |_| creating.set(true)>
                        <Icon icon=LuPlus /><span>"New project"</span>
                    </button>
                </div>
                <div class="toolbar">
                    <nav class="tabs" aria-label="Which projects">
                        <a href=move || address.with(&[("show", "")]) aria-current=move || (!archived()).then_some("page")>"Active"</a>
                        <a href=move || address.with(&[("show", "archived")]) aria-current=move || archived().then_some("page")>"Archived"</a>
                    </nav>
                    <label class="search">
                        <Icon icon=LuSearch />
                        <input
                            type="search"
                            placeholder="Search projects"
                            aria-label="Search projects"
                            disabled=inert
                            value=search.get_untracked()
                            on:input=move |event| address.replace(&[("q", &event_target_value(&event))])
                        />
                    </label>
                </div>
                <ul class="grid" aria-label="Projects">
                    <For each=move || shown.get() key=|project| (project.id.clone(), project.title.clone(), project.archived) let:project>
                        <Card project grid />
                    </For>
                </ul>
                {nothing}
                {(surface.starter)(None)}
            </main>
            {move || creating.get().then(&create)}
            {move || grid.renaming.get().map(rename)}
            {(surface.dialogs)(None)}
        </Shell>
    }
}

#[component]
fn Card(project: ProjectInfo, grid: Grid) -> impl IntoView {
    let ProjectInfo { id, product, title, archived, thumbnail_url, updated, .. } = project.clone();
    let picture = match thumbnail_url {
        Some(url) => view! { <img src=url alt="" loading="lazy" /> }.into_any(),
        None => grid.product.with_value(product_icon),
    };
    let (icon, action) = if archived { (LuArchiveRestore, "Restore") } else { (LuArchive, "Archive") };
    let (inert, menu_id, label) = (use_inert(), format!("menu-{id}"), format!("Options for {title}"));
    view! {
        <li class="card">
            <a href=paths::project(&product, &id)>
                <span class="picture">{picture}</span>
                <strong dir="auto">{title}</strong>
                <small>{format!("Edited {updated}")}</small>
            </a>
            <Menu id=menu_id label button=|| view! { <Icon icon=LuEllipsis /> }>
                <button disabled=inert on:click=move |_| grid.renaming.set(Some(project.clone()))>
                    <Icon icon=LuPencil /><span>"Rename"</span>
                </button>
                <button disabled=inert on:click=move |_| grid.set_archived(id.clone(), !archived)>
                    <Icon icon /><span>{action}</span>
                </button>
            </Menu>
        </li>
    }
}

#[component]
pub fn Rename(
    project: ProjectInfo,
    #[prop(into)] on_renamed: Callback<(ProjectInfo,)>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let submit = Submit::new(move |fields| {
        let renamed = rename_project(project.id.clone(), fields.text("title"));
        async move {
            on_renamed.try_run((renamed.await?,));
            on_close.try_run(());
            Ok(())
        }
    });
    view! {
        <Dialog title="Rename project" on_close>
            <Form submit action="Rename" busy="Renaming…"><TitleField value=project.title /></Form>
        </Dialog>
    }
}

#[component]
pub fn TitleField(#[prop(into)] value: String) -> impl IntoView {
    view! { <Field label="Project name" name="title" value autofocus=true max_length=Some(MAX_TITLE_CHARS) /> }
}
