//! Secrets reach commands, and nobody else.

use std::process::Command;

use serde_json::json;

use crate::support::{ProductFolder, Project, Server, call, say};

const VALUE: &str = "s3cret/value+of-the-shop";
const TOOLS: &str = "execute_shell_command, read_file, request_secret";

async fn assert_nowhere(server: &Server, project: &Project) {
    let told = json!([
        server.model.requests(),
        project.events().await,
        project.owner.get(&project.url("secrets")).await.ok()
    ]);
    assert!(!told.to_string().contains(VALUE), "{told}");
    let found = Command::new("grep")
        .args(["-rlF", "--exclude-dir=projects", VALUE])
        .arg(server.state())
        .output()
        .unwrap();
    assert_eq!((found.status.code(), String::from_utf8_lossy(&found.stdout)), (Some(1), "".into()));
}

#[tokio::test]
async fn a_command_gets_the_projects_and_the_declared_ones_and_the_model_never_reads_them() {
    let folder = ProductFolder::new(TOOLS, "  secrets: [{ name: SHARED }]");
    let (server, project) = folder.serve("api").await;
    for (url, value) in [
        (project.url("secrets/OWN"), VALUE),
        ("/api/secrets/SHARED".into(), "for-all"),
        ("/api/secrets/OTHER".into(), "not-for-it"),
    ] {
        project.owner.put(&url, json!({"value": value})).await.ok();
    }
    project.shell("echo ${#OWN} ${#SHARED} ${#OTHER}").await.succeeded_with("24 7 0");
    project
        .shell("echo $OWN | tee work/a; printf $OWN | base64 >&2; false")
        .await
        .failed_with("[secret OWN]\n\nstderr:\n[secret OWN]");
    project.tool("read_file", json!({"path": "work/a"})).await.succeeded_with("[secret OWN]");
    assert_nowhere(&server, &project).await;

    Project::of("shop", &project.owner, &server.model)
        .await
        .shell("echo ${#OWN} ${#SHARED}")
        .await
        .succeeded_with("0 7");
    assert_eq!(server.user("other", true).get("/api/secrets").await.ok(), json!([]));
    project.owner.delete(&project.url("secrets/OWN")).await.ok();
    project.shell("echo ${#OWN}.").await.succeeded_with("\n0.");
    for (name, value) in [("LD_PRELOAD", VALUE), ("lower", VALUE), ("SHORT", "abc")] {
        assert_eq!(
            project.owner.put(&project.url(&format!("secrets/{name}")), json!({"value": value})).await.status,
            400
        );
    }
}

#[tokio::test]
async fn there_are_none_where_they_are_disabled() {
    let folder = ProductFolder::new("execute_shell_command", "");
    let (_server, project) = folder.serve("api").await;
    project.owner.put(&project.url("secrets/OWN"), json!({"value": VALUE})).await.ok();
    folder.declare("execute_shell_command", "  runtime: { capabilities: { secrets: disabled } }");
    project.owner.post(&project.url("upgrade"), json!({})).await.ok();

    project.shell("echo ${#OWN}.").await.succeeded_with("\n0.");
    assert_eq!(project.owner.put(&project.url("secrets/OWN"), json!({"value": VALUE})).await.status, 403);
}

#[tokio::test]
async fn a_required_secret_and_one_that_the_agent_wants_are_asked_for_in_a_form() {
    let folder = ProductFolder::new(
        TOOLS,
        "  secrets: [{ name: TILL, required: true, description: Opens the till. }]",
    );
    let (server, project) = folder.serve("claude-code").await;
    project.send("Open up.").await.ok();
    let question = project.question().await;
    assert_eq!((&question["secret"], &question["detail"]), (&json!("TILL"), &json!("Opens the till.")));
    assert_eq!(project.status().await, "waiting");
    project.answer(&question, json!({"accepted": false})).await.ok();
    assert_eq!(
        project.ending().await["failure"]["message"],
        "This product cannot run without TILL. Retry to be asked again."
    );
    assert!(server.model.requests().is_empty());

    let count = call("execute_shell_command", json!({"command": "echo is ${#TILL} and ${#SAFE} long"}));
    server.model.queue([
        call("request_secret", json!({"name": "SAFE", "reason": "To bank."})),
        count,
        say("Done."),
    ]);
    project.retry().await;
    let question = project.question().await;
    assert_eq!(project.answer(&question, json!({"accepted": true, "value": "abc"})).await.status, 400);
    project.answer(&question, json!({"accepted": true, "value": "till-key"})).await.ok();
    assert_eq!(
        project.answer(&question, json!({"accepted": true, "value": "changed-key"})).await.status,
        409
    );
    project.answer(&project.question().await, json!({"accepted": true, "value": VALUE})).await.ok();
    assert_eq!(project.ending().await["outcome"], "completed");
    assert!(project.history().contains("is 8 and 24 long"), "{}", project.history());
    assert_nowhere(&server, &project).await;

    server.model.queue([call("request_secret", json!({"name": "MORE", "reason": ""}))]);
    project.send("Again.").await.ok();
    let question = project.question().await;
    assert_eq!(project.cancel().await["status"], "idle");
    assert_eq!(project.answer(&question, json!({"accepted": true, "value": VALUE})).await.status, 409);
}
