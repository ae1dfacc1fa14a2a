//! Exit codes and output of the commands.

use std::{fs, process::Output};

use serde_json::Value;

use crate::support::{COMPOSITION, PASSWORD, Server, agentworks};

#[track_caller]
fn fails(output: Output, code: i32, cause: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && stderr.contains(cause), "{}: {stderr}", output.status);
}

#[test]
fn render_then_check_exit_by_the_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        |line: &str| agentworks(folder.path()).current_dir(&folder).args(line.split(' ')).output().unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    fs::write(folder.path().join("a/index.html"), COMPOSITION).unwrap();

    assert!(run("render a -o a.mp4 --fps 24 --set title=Hi").status.success());
    let checked = run("check a.mp4 --json --duration 1 --size 320x180");
    let report: Value = serde_json::from_slice(&checked.stdout).unwrap();
    assert_eq!(
        (checked.status.code(), &report["verdict"], &report["frames"]),
        (Some(0), &"pass".into(), &24.into())
    );

    fails(run("check a.mp4 --size 1920x1080"), 1, "did not pass");
    fails(run("check a/index.html"), 1, "did not pass");
    fails(run("check missing.mp4"), 1, "missing.mp4");
    fails(run("render a -o b.mp4 --set titel=Hi"), 1, "The composition declares: title");
    fails(run("render --template nothing -o b.mp4"), 1, "Choose from: launch-teaser");
    fails(run("render --template numbers -o b.mp4 --set accent=purplish"), 1, "must be a colour");
    fails(run("render -o b.mp4"), 2, "required");
    assert!(!folder.path().join("b.mp4").exists());
}

#[tokio::test]
async fn refusals_exit_1_and_wrong_usage_exits_2() {
    let server = Server::start().await;
    server.user("one", false);
    fails(server.run(&["user", "add", "ONE", "--password-stdin"], PASSWORD), 1, "already a user");
    fails(server.run(&["user", "add", "two", "--password-stdin"], "short"), 1, "8 to 1024 characters");
    fails(server.run(&["user", "add", "two"], ""), 2, "--password-stdin");
    fails(server.run(&["token", "create", "two"], ""), 1, "no user named two");
    fails(server.run(&["provider", "login", "nothing", "--user", "one"], ""), 1, "no provider named nothing");
    fails(server.run(&["serve", "--port", "0"], ""), 1, "Another server is using");
    fails(server.run(&["serve", "--port", server.url.rsplit(':').next().unwrap()], ""), 1, "Cannot listen");
}
