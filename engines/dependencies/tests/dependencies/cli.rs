use std::{path::Path, process::Command, time::Duration};

use agentworks_dependencies::{DependencyError, InstalledCli, Store};
use agentworks_sandbox::{Egress, Sandbox};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{
    assert_says, commit, declared, node_modules,
    registry::{Registry, TOKEN},
    write,
};

async fn install(
    store: &Store,
    name: &str,
    binary: &str,
    verify: Value,
) -> Result<InstalledCli, DependencyError> {
    let cli = json!({
        "id": "tool", "package": {"name": name}, "execution": {"binary": binary}, "verify": verify, "refresh_hours": 0,
    });
    store.cli(&declared(cli), None, &Egress::default()).await
}

async fn output(sandbox: &Sandbox, command: &Path, arguments: &[&str]) -> String {
    let finished = sandbox.run(command, arguments, Duration::from_secs(60), 4096).await.unwrap();
    format!("{}{}", finished.stdout, finished.stderr).trim().into()
}

fn printing(expression: &str) -> String {
    format!("#!/usr/bin/env node\nconsole.log({expression})")
}

#[tokio::test]
async fn a_real_cli_and_one_from_a_folder_share_a_sandbox_read_only() {
    let (home, registry) = (tempdir().unwrap(), Registry::start().await);
    let lock = registry.publish_folder(&node_modules().join("semver"));
    let store = registry.store(home.path(), "");
    let semver = install(&store, "semver", "semver", json!({"args": ["1.0.0"]})).await.unwrap();
    assert_eq!(semver.lock, lock);

    let folder = home.path().join("major");
    let manifest = json!({"name": "major", "bin": "./cli.js", "dependencies": {"semver": "*"}});
    write(
        &folder,
        &[("package.json", &manifest.to_string()), ("cli.js", &printing("require('semver').major('4.5.6')"))],
    );
    let major = install(&store, folder.to_str().unwrap(), "major", Value::Null).await.unwrap();

    let (sandbox, semver) = semver.show_to(Sandbox::new());
    let (sandbox, major) = major.show_to(sandbox);
    assert_eq!(output(&sandbox, &semver, &["-i", "minor", "1.2.3"]).await, "1.3.0");
    assert_eq!(output(&sandbox, &major, &[]).await, "4");
    assert_says(output(&sandbox, Path::new("touch"), &[semver.to_str().unwrap()]).await, "Read-only");
}

#[tokio::test]
async fn the_last_good_copy_serves_when_a_new_one_fails_its_checks_or_the_registry_is_down() {
    let (home, registry) = (tempdir().unwrap(), Registry::start().await);
    let publish = |version: &str, ok: bool| {
        let report = printing(&format!("JSON.stringify({{checks: [{{name: 'FFmpeg', ok: {ok}}}]}})"));
        registry.publish(
            json!({"name": "tool", "version": version, "bin": {"tool": "cli.js"}}),
            &[("cli.js", &report)],
        )
    };
    let store = registry.store(home.path(), "");
    let install = async || install(&store, "tool", "tool", json!({"required_json_checks": ["FFmpeg"]})).await;

    publish("1.0.0", false);
    assert_says(install().await.unwrap_err(), "did not pass FFmpeg");
    let lock = publish("2.0.0", true);
    let good = install().await.unwrap();
    assert_eq!(good.lock, lock);
    publish("3.0.0", false);
    assert_eq!(install().await.unwrap(), good);
    let lock = publish("4.0.0", true);
    registry.state.lock().unwrap().down = true;
    assert_eq!(install().await.unwrap(), good);
    registry.state.lock().unwrap().down = false;
    assert_eq!(install().await.unwrap().lock, lock);
}

#[tokio::test]
async fn install_scripts_run_without_the_registrys_token() {
    let (home, registry) = (tempdir().unwrap(), Registry::start().await);
    let scripts = json!({"postinstall": "env > seen && cat $npm_config_userconfig >> seen"});
    let manifest = json!({"name": "tool", "version": "1.0.0", "bin": {"tool": "cli.js"}, "scripts": scripts});
    registry.publish(manifest, &[("cli.js", &printing("1"))]);
    let cli = install(&registry.store(home.path(), ""), "tool", "tool", Value::Null).await.unwrap();
    let holds = |text| Command::new("grep").args(["-rq", text]).arg(&cli.folder).status().unwrap().success();
    assert_eq!(["npm_lifecycle_event=postinstall", TOKEN, "_authToken"].map(holds), [true, false, false]);
}

#[tokio::test]
async fn a_cli_from_a_repository_builds_itself() {
    let (home, repository, registry) = (tempdir().unwrap(), tempdir().unwrap(), Registry::start().await);
    let scripts = json!({"prepare": "npm run build", "build": "cp source.js built.js"});
    let manifest = json!({"name": "tool", "bin": {"tool": "built.js"}, "scripts": scripts}).to_string();
    let lock = commit(repository.path(), &[("package.json", &manifest), ("source.js", &printing("'built'"))]);
    let (store, url) =
        (registry.store(home.path(), ""), format!("git+file://{}", repository.path().display()));
    let cli = install(&store, &url, "tool", Value::Null).await.unwrap();
    let (sandbox, command) = cli.show_to(Sandbox::new());
    assert_eq!((cli.lock, &*output(&sandbox, &command, &[]).await), (lock, "built"));
    assert_says(install(&store, &url, "tol", Value::Null).await.unwrap_err(), "choose from: tool.");
}

#[tokio::test]
async fn a_missing_package_and_an_unreachable_registry_are_explained() {
    let (home, registry) = (tempdir().unwrap(), Registry::start().await);
    let error = install(&registry.store(home.path(), ""), "absent", "absent", Value::Null).await.unwrap_err();
    assert_says(error, &format!("404 Not Found - GET {}/npm/absent", registry.origin));
    // Bound but not listening, so that the port is ours and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let origin = format!("http://{}", socket.local_addr().unwrap());
    let store = registry.store(home.path(), &format!("registry={origin}"));
    let error = install(&store, "absent", "absent", Value::Null).await.unwrap_err();
    assert_says(error, &format!("{origin} cannot be reached: Connection refused"));
}
