//! Rendering, checking and presenting, and the ways round the check that are closed.

use serde_json::{Value, json};

use crate::support::{COMPOSITION, Project, Server};

async fn make(project: &Project, source: &str) {
    let command =
        format!("ffmpeg -v error -y -f lavfi -i {source}:s=320x180:d=3 -pix_fmt yuv420p outputs/a.mp4");
    project.shell(&command).await.succeeded_with("Exit code 0");
}

fn video() -> Value {
    json!({"path": "outputs/a.mp4"})
}

fn titled() -> Value {
    json!({"path": "outputs/a.mp4", "title": "First cut"})
}

#[tokio::test]
async fn a_composition_is_rendered_checked_and_presented_as_a_fixed_copy() {
    let (server, project) = Server::with_project().await;
    project.write("work/a/index.html", COMPOSITION).await.ok();
    let render = json!({"composition": "work/a", "output": "outputs/a.mp4"});
    project.tool("render_video", render).await.succeeded_with("320x180, 30 fps, 30 frames");
    let checked = project.tool("check_video", video()).await;
    checked.succeeded_with("Verdict: pass");
    assert!(checked.has_image);

    let report = project.read("work/quality/a/quality-report.json").await.ok();
    assert_eq!([&report["verdict"], &report["candidate_path"]], ["pass", "outputs/a.mp4"]);
    let frames = report["sampled_frames"].as_array().unwrap();
    assert!(frames.len() >= 6);
    for path in frames.iter().map(|frame| &frame["path"]).chain([&report["contact_sheet_path"]]) {
        assert!(
            project
                .read(&format!("work/quality/a/{}", path.as_str().unwrap()))
                .await
                .bytes
                .starts_with(b"\xff\xd8")
        );
    }

    let show = json!({"path": "outputs/a.mp4", "title": "First cut", "qa_report_path": "work/quality/a/quality-report.json"});
    project.tool("show_video", show).await.succeeded_with("can now play");
    let (shown, original) =
        (project.presentations().await[0].clone(), project.read("outputs/a.mp4").await.bytes);
    assert_eq!(
        [&shown["kind"], &shown["title"], &shown["resources"][0]["sha256"]],
        [&json!("media.video"), &json!("First cut"), &report["sha256"]]
    );
    assert_eq!(project.events_of("presentation_created").await[0]["presentation_id"], shown["id"]);

    let url = shown["resources"][0]["url"].as_str().unwrap();
    project.shell("echo spoilt > outputs/a.mp4").await;
    assert_eq!(project.owner.get(url).await.bytes, original);
    assert_eq!(server.user("other", true).get(url).await.status, 404);
}

#[tokio::test]
async fn a_report_written_by_the_agent_proves_nothing() {
    let (_server, project) = Server::with_project().await;
    let path = "work/quality/a/quality-report.json";
    let with_report = json!({"path": "outputs/a.mp4", "title": "First cut", "qa_report_path": path});
    make(&project, "color=black").await;

    let invented =
        json!({"schema_version": 1, "candidate_path": "outputs/a.mp4", "verdict": "pass"}).to_string();
    project.tool("write_file", json!({"path": path, "content": invented})).await.succeeded_with("Wrote");
    project.tool("show_video", with_report.clone()).await.failed_with("has not been checked");

    assert!(project.tool("check_video", video()).await.text.contains("Verdict: FAIL"));
    project.shell(&format!(r#"sed -i 's/"fail"/"pass"/' {path}"#)).await.succeeded_with("");
    assert_eq!(project.read(path).await.ok()["verdict"], "pass");
    project.tool("show_video", with_report).await.failed_with("did not pass its check");
    assert_eq!(project.presentations().await, json!([]));
}

#[tokio::test]
async fn replacing_a_checked_video_voids_its_verdict() {
    let (_server, project) = Server::with_project().await;
    make(&project, "testsrc2=r=30").await;
    project.tool("check_video", video()).await.succeeded_with("Verdict: pass");

    make(&project, "testsrc=r=30").await;
    project.tool("show_video", titled()).await.failed_with("has changed since");
    assert_eq!(project.presentations().await, json!([]));

    project.tool("check_video", video()).await.succeeded_with("Verdict: pass");
    for _ in 0..2 {
        project.tool("show_video", titled()).await.succeeded_with("can now play");
    }
    let shown = project.presentations().await;
    assert_eq!((shown.as_array().unwrap().len(), &shown[0]["revision"]), (1, &json!(2)));
}

#[tokio::test]
async fn leaving_out_the_length_that_a_video_missed_does_not_pass_it() {
    let (_server, project) = Server::with_project().await;
    make(&project, "testsrc2=r=30").await;
    for check in [json!({"path": "outputs/a.mp4", "duration_seconds": 8}), video()] {
        assert!(project.tool("check_video", check).await.text.contains("Verdict: FAIL"));
    }
    let outcomes: Vec<Value> =
        project.events_of("activity_ended").await.iter().map(|event| event["succeeded"].clone()).collect();
    assert_eq!(outcomes, [true, false, false]);
}

#[tokio::test]
async fn a_declared_still_passes_and_the_viewer_is_given_the_reason() {
    let (_server, project) = Server::with_project().await;
    make(&project, "color=teal").await;
    let declared = json!({"path": "outputs/a.mp4", "intended_still": "It is a holding slide"});
    project.tool("check_video", declared).await.succeeded_with("Verdict: pass");
    project.tool("show_video", titled()).await.succeeded_with("can now play");

    assert!(project.presentations().await[0]["payload"].to_string().contains("It is a holding slide"));
}

#[tokio::test]
async fn a_render_reads_nothing_outside_the_project_and_writes_nothing_read_only() {
    let (server, project) = Server::with_project().await;
    project.write("work/a/index.html", format!("{COMPOSITION}<script src=\"key.js\"></script>")).await.ok();
    project.shell(&format!("ln -s {}/master.key work/a/key.js", server.state().display())).await;

    for (output, refusal) in
        [("outputs/a.mp4", "key.js"), ("uploads/a.mp4", "read-only"), ("db/a.mp4", "managed by the server")]
    {
        project
            .tool("render_video", json!({"composition": "work/a", "output": output}))
            .await
            .failed_with(refusal);
        assert_eq!(project.read(output).await.status, 404);
    }
}

#[tokio::test]
async fn unreadable_text_is_told_to_the_model_early_and_enters_the_report() {
    let (_server, project) = Server::with_project().await;
    let outside =
        r#"<h1 id="far" style="position:absolute;top:60px;left:280px;margin:0;color:#fff">Outside</h1>"#;
    project.write("work/a/index.html", format!("{COMPOSITION}{outside}")).await.ok();

    let previewed = project.tool("preview_frames", json!({"composition": "work/a", "times": [0.5]})).await;
    previewed.succeeded_with("At 0.5 s, “Outside” runs outside the frame (h1#far");
    assert!(previewed.has_image);

    let render = json!({"composition": "work/a", "output": "outputs/a.mp4"});
    project.tool("render_video", render.clone()).await.succeeded_with("h1#far");
    let again = project.tool("render_video", render).await;
    again.succeeded_with("30 frames (30 unchanged)");
    again.succeeded_with("h1#far");
    project.tool("check_video", video()).await.succeeded_with("WARNING: The text can be read");
    let finding = &project.read("work/quality/a/quality-report.json").await.ok()["text_findings"][0];
    assert_eq!([&finding["problem"], &finding["element"]], ["outside_frame", "h1#far"]);
}
