use std::{fs, os::unix::fs::symlink, path::Path};

use agentworks_dependencies::{DependencyError, Installed, Store};
use agentworks_sandbox::Egress;
use axum::{
    Router,
    http::{StatusCode, Uri},
};
use serde_json::json;
use tempfile::tempdir;

use crate::{assert_says, commit, declared, git, registry::Registry, serve, write};

fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: For tests\nlicense: MIT\n---\n{body}")
}

async fn install(store: &Store, source: &str, hours: Option<u32>) -> Result<Installed, DependencyError> {
    let source = json!({"id": "vendor", "source": source, "install": ["core"], "refresh_hours": hours});
    store.skills(&declared(source), None, &Egress::default()).await
}

fn body(installed: &Installed) -> String {
    fs::read_to_string(installed.folder.join("core/SKILL.md")).unwrap().lines().last().unwrap().into()
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[tokio::test]
async fn a_folder_gives_only_the_named_skills_and_no_links() {
    let home = tempdir().unwrap();
    let source = home.path().join("vendor");
    write(home.path(), &[("private.txt", "private")]);
    write(
        &source,
        &[
            ("packs/video/first/SKILL.md", &skill("core", "Real")),
            (".agent/SKILL.md", &skill("core", "Stale")),
            ("other/SKILL.md", &skill("other", "Other")),
            ("shared.md", "Shared"),
        ],
    );
    let first = source.join("packs/video/first");
    symlink("../../../shared.md", first.join("shared.md")).unwrap();
    symlink(home.path().join("private.txt"), first.join("private.txt")).unwrap();
    symlink(".", first.join("again")).unwrap();

    let store = Store::new(home.path().join("store"));
    let source =
        declared(json!({"id": "vendor", "source": "./vendor", "install": ["core"], "refresh_hours": 0}));
    let install = async || store.skills(&source, Some(home.path()), &Egress::default()).await.unwrap();
    let installed = install().await;
    assert_eq!(body(&installed), "Real");
    assert_eq!(names(&installed.folder), ["core"]);
    assert_eq!(names(&installed.folder.join("core")), ["SKILL.md", "shared.md"]);
    assert!(!installed.folder.join("core/shared.md").is_symlink());

    assert_eq!(install().await, installed);
    write(&first, &[("new.md", "New")]);
    assert_ne!(install().await.lock, installed.lock);
}

#[tokio::test]
async fn a_repository_is_followed_when_a_refresh_is_due_and_outlived_when_it_is_gone() {
    let (home, repository) = (tempdir().unwrap(), tempdir().unwrap());
    let (store, url) = (Store::new(home.path().into()), format!("file://{}", repository.path().display()));
    let one = commit(repository.path(), &[("skills/core/SKILL.md", &skill("core", "One"))]);
    let first = install(&store, &url, Some(24)).await.unwrap();
    assert_eq!(first.lock, one);

    let two = commit(repository.path(), &[("skills/core/SKILL.md", &skill("core", "Two"))]);
    assert_eq!(install(&store, &url, Some(24)).await.unwrap(), first);
    assert_eq!(install(&store, &url, None).await.unwrap(), first);
    let second = install(&store, &url, Some(0)).await.unwrap();
    assert_eq!((&second.lock, &*body(&second), &*body(&first)), (&two, "Two", "One"));
    assert_eq!(install(&store, &format!("{url}#{}", &one[..10]), None).await.unwrap().lock, one);

    drop(repository);
    assert_eq!(install(&Store::new(home.path().into()), &url, Some(0)).await.unwrap(), second);
}

#[tokio::test]
async fn a_repository_is_fetched_from_its_own_host_at_a_tag() {
    let (home, repository) = (tempdir().unwrap(), tempdir().unwrap());
    let tagged = commit(repository.path(), &[("SKILL.md", &skill("core", "One"))]);
    git(repository.path(), &["tag", "v1"]);
    let latest = commit(repository.path(), &[("SKILL.md", &skill("core", "Two"))]);
    let root = repository.path().to_owned();
    let files =
        move |uri: Uri| async move { fs::read(root.join(&uri.path()[1..])).or(Err(StatusCode::NOT_FOUND)) };
    let url = serve(Router::new().fallback(files)).await + "/.git";

    let store = Store::new(home.path().into());
    let installed = install(&store, &format!("{url}#v1"), None).await.unwrap();
    assert_eq!((&installed.lock, &*body(&installed)), (&tagged, "One"));
    assert_eq!(names(&installed.folder.join("core")), ["SKILL.md"]);
    assert_eq!(install(&store, &url, None).await.unwrap().lock, latest);
    assert_says(
        install(&store, &format!("{url}#v9"), None).await.unwrap_err(),
        "no branch, tag or commit v9",
    );
}

#[tokio::test]
async fn a_package_comes_from_its_scopes_registry_once_for_all_callers() {
    let (home, main, scoped) = (tempdir().unwrap(), Registry::start().await, Registry::start().await);
    let manifest = json!({"name": "@vendor/skills", "version": "1.2.0"});
    let lock = scoped.publish(manifest, &[("skills/core/SKILL.md", &skill("core", "Packed"))]);
    let store = main
        .store(home.path(), &format!("@vendor:registry={}/npm/\n{}", scoped.origin, scoped.credentials()));

    let call = async || install(&store, "npm:@vendor/skills@^1", Some(24)).await.unwrap();
    let (first, second) = tokio::join!(call(), call());
    assert_eq!((&first, &first.lock, &*body(&first)), (&second, &lock, "Packed"));
    assert_eq!(scoped.take_requests().iter().filter(|path| path.ends_with(".tgz")).count(), 1);
    assert_eq!(call().await, first);
    assert_eq!([scoped.take_requests(), main.take_requests()].concat(), [""; 0]);
}

#[tokio::test]
async fn npms_proxy_is_used() {
    let (home, mut proxy, unused) = (tempdir().unwrap(), Registry::start().await, Registry::start().await);
    // The proxy answers in the registry's name.
    let address = std::mem::replace(&mut proxy.origin, unused.origin.clone());
    proxy.publish(json!({"name": "skills", "version": "1.0.0"}), &[("SKILL.md", &skill("core", "Proxied"))]);
    let store = unused.store(home.path(), &format!("proxy={address}"));
    // The app installs from tasks.
    let installed = tokio::spawn(async move { install(&store, "npm:skills", None).await }).await.unwrap();
    assert_eq!(body(&installed.unwrap()), "Proxied");
    assert_eq!(unused.take_requests(), [""; 0]);
}

#[tokio::test]
async fn a_wrong_skill_is_explained_and_nothing_unfinished_stays() {
    let (home, source) = (tempdir().unwrap(), tempdir().unwrap());
    let store = Store::new(home.path().into());
    let install = async || install(&store, source.path().to_str().unwrap(), None).await;
    write(source.path(), &[("other/SKILL.md", &skill("other", "Other"))]);
    assert_says(install().await.unwrap_err(), "no skill `core`. In `install`, choose from: other.");
    write(source.path(), &[("core/SKILL.md", "No front matter")]);
    assert_says(install().await.unwrap_err(), "Start the file with ---");
    let shelf = home.path().join(&names(home.path())[0]);
    assert_eq!(names(&shelf), ["turn"]);

    write(&shelf, &[("unfinished-by-a-crash/core/SKILL.md", "Half")]);
    write(source.path(), &[("core/SKILL.md", &skill("core", "Whole"))]);
    assert_eq!(body(&install().await.unwrap()), "Whole");
    assert!(!shelf.join("unfinished-by-a-crash").exists());
}
