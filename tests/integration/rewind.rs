//! Going back to before a message, and undoing that.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::support::{COMPOSITION, Project, Server, call, eventually, say};

/// Has the agent run `command` for the message `text`, and returns that message's number.
async fn work(project: &Project, text: &str, command: &str) -> Value {
    project
        .turn(
            text,
            [call("execute_shell_command", json!({"command": command})), say(&format!("Did: {text}"))],
        )
        .await;
    project.events_of("user_message").await.pop().unwrap()["seq"].clone()
}

async fn rewind(project: &Project, before: &Value) -> Value {
    project.owner.post(&project.session_url("rewind"), json!({"before": before})).await.ok()["seq"].clone()
}

async fn export(project: &Project) -> String {
    project.owner.get(&project.session_url("export")).await.text()
}

fn bytes_in(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| bytes_in(&entry.path())).sum(),
        Err(_) => fs::metadata(path).map_or(0, |metadata| metadata.len()),
    }
}

#[tokio::test]
async fn a_rewind_takes_back_files_and_words_together_and_can_be_undone() {
    let (_server, project) = Server::with_project().await;
    work(&project, "Make it violet.", "echo violet > work/colour; echo old > work/gone").await;
    let second =
        work(&project, "Make it orange.", "echo orange > work/colour; rm work/gone; echo > outputs/new")
            .await;
    let (before, whole) = (project.events().await, export(&project).await);

    let rewound = rewind(&project, &second).await;
    assert_eq!(project.events().await[..before.len()], before);
    assert_eq!(
        [project.read("work/colour").await.text(), project.read("work/gone").await.text()],
        ["violet\n", "old\n"]
    );
    assert_eq!(project.read("outputs/new").await.status, 404);
    assert_eq!(
        export(&project).await,
        "# Launch\n\n## You\n\nMake it violet.\n\n## Assistant\n\nDid: Make it violet.\n"
    );
    assert_eq!(project.owner.get("/api/search?q=orange").await.ok(), json!([]));

    work(&project, "Make it green.", "echo green > work/colour").await;
    assert!(project.history().contains("Did: Make it violet.") && !project.history().contains("orange"));

    let undone = rewind(&project, &rewound).await;
    assert_eq!(
        (project.read("work/colour").await.text(), export(&project).await),
        ("orange\n".into(), whole)
    );
    assert_eq!(project.read("work/gone").await.status, 404);
    project.turn("And?", [say("Orange.")]).await;
    assert!(project.history().contains("Make it orange.") && !project.history().contains("Make it green."));

    rewind(&project, &undone).await;
    assert_eq!(project.read("work/colour").await.text(), "green\n");
}

#[tokio::test]
async fn a_rewind_leaves_uploads_presented_videos_and_spending() {
    let (_server, project) = Server::on("api", "video-studio", &[]).await;
    let first = work(&project, "Start.", "true").await;
    project.write("uploads/logo.txt", "logo").await.ok();
    project.write("work/a/index.html", COMPOSITION).await.ok();
    let steps = [
        call("render_video", json!({"composition": "work/a", "output": "outputs/a.mp4"})),
        call("check_video", json!({"path": "outputs/a.mp4"})),
        call("show_video", json!({"path": "outputs/a.mp4", "title": "A"})),
        say("There."),
    ];
    project.turn("Render.", steps).await;
    let (presented, usage) = (project.presentations().await, project.owner.get("/api/usage").await.ok());
    assert_eq!(usage[0]["turns"], 2);

    rewind(&project, &first).await;
    assert_eq!(
        [project.read("outputs/a.mp4").await.status, project.read("uploads/logo.txt").await.status],
        [404, 200]
    );
    assert_eq!(
        (&project.presentations().await, project.owner.get("/api/usage").await.ok()),
        (&presented, usage)
    );
    assert_eq!(project.owner.get(presented[0]["resources"][0]["url"].as_str().unwrap()).await.status, 200);
}

#[tokio::test]
async fn unchanged_footage_is_kept_once() {
    let (server, project) = Server::on("api", "video-studio", &[]).await;
    work(&project, "Film.", "head -c 5000000 /dev/urandom > work/clip.mp4").await;
    for number in 0..4 {
        work(&project, "More.", &format!("cp work/clip.mp4 outputs/{number}.mp4")).await;
    }
    let kept = bytes_in(&server.workspace(&project).with_file_name("history"));
    assert!((5_000_000..5_500_000).contains(&kept), "{kept}");
}

#[tokio::test]
async fn a_rewind_to_a_steer_keeps_the_turn_before_it_and_leaves_nothing_running() {
    let (server, project) = Server::on("api", "video-studio", &[]).await;
    server.model.queue([call("execute_shell_command", json!({"command": "echo one > work/a"}))]);
    project.send("Begin.").await.ok();
    eventually("the second request", async || server.model.requests().get(1).cloned()).await;
    project.send("Change it.").await.ok();
    let steer = project.events_of("user_message").await[1]["seq"].clone();
    let refused = project.owner.post(&project.session_url("rewind"), json!({"before": steer})).await;
    assert_eq!(refused.refusal(), "409 conflict: This project is busy. Wait for it, or press Stop.");
    server
        .model
        .queue([call("execute_shell_command", json!({"command": "echo two > work/a"})), say("Done.")]);
    project.ending().await;

    rewind(&project, &steer).await;
    assert_eq!(
        (project.read("work/a").await.text(), export(&project).await),
        ("one\n".into(), "# Launch\n\n## You\n\nBegin.\n".into())
    );
    let page = project.owner.get(&format!("/p/video-studio/{}", project.id)).await.text();
    assert!(page.contains("rewound to here") && !page.contains("spinner"));
    for wrong in [0, 2, 9999] {
        let refused = project.owner.post(&project.session_url("rewind"), json!({"before": wrong})).await;
        assert_eq!(refused.refusal(), format!("400 invalid: Event {wrong} is not a message or a rewind."));
    }
}
