//! A dashboard's revisions, and what its frame is given.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{ProductFolder, Project, Reply};

const TOOLS: &str = "validate_workspace_ui, activate_workspace_ui, execute_shell_command";

async fn build(project: &Project, body: &str, capabilities: &str) {
    let manifest = format!(
        "schema_version: 1\nid: tides\nsurfaces: [{{ id: main, title: Tides, slot: workspace-main }}]\nrequested_capabilities: [{capabilities}]"
    );
    project.write("ui/manifest.yaml", manifest).await.ok();
    project
        .write("ui/index.html", format!("<!doctype html><html lang=en><title>Tides</title>{body}"))
        .await
        .ok();
}

async fn open(project: &Project) -> Value {
    project.owner.post(&format!("/api/ui/frames/{}", project.id), json!({"surface": "main"})).await.ok()
}

async fn call(project: &Project, frame: &Value, call: Value) -> Reply {
    project.owner.post("/api/ui/bridge", json!({"ticket": frame["ticket"], "call": call})).await
}

#[tokio::test]
async fn only_an_activated_copy_is_shown_and_an_earlier_one_can_come_back() {
    let folder = ProductFolder::new(TOOLS, "");
    let (server, project) = folder.serve("api").await;
    let page = async || server.visitor().get(open(&project).await["url"].as_str().unwrap()).await.text();
    let activate = async || project.tool("activate_workspace_ui", json!({})).await;
    build(&project, "<h1>First</h1>", "").await;
    project.tool("validate_workspace_ui", json!({})).await.succeeded_with("It is valid.");
    assert_eq!(
        project
            .owner
            .post(&format!("/api/ui/frames/{}", project.id), json!({"surface": "main"}))
            .await
            .status,
        404
    );
    activate().await.succeeded_with("Revision 1 is active.");
    let first = open(&project).await;

    build(&project, "<img src='https://a.example/a.png'>", "").await;
    activate().await.failed_with("Nothing was changed.\nui/index.html:1:");
    build(&project, "<h1>Second</h1>", "").await;
    project.shell("ln -s ../db/db.sqlite ui/data.json").await.succeeded_with("");
    activate().await.failed_with("ui/data.json is a link");
    assert!(page().await.contains("First"));
    project.shell("rm ui/data.json").await.succeeded_with("");
    activate().await.succeeded_with("Revision 2 is active.");
    activate().await.succeeded_with("Revision 2 is active.");
    assert!(page().await.contains("Second"));
    assert_eq!(server.visitor().get(first["url"].as_str().unwrap()).await.status, 401);

    let change = async |body| project.owner.json(Method::PATCH, &project.url("ui"), body).await;
    assert_eq!(change(json!({"revision": 3})).await.status, 404);
    assert_eq!(change(json!({"revision": 1})).await.ok()["active"]["revision"], 1);
    assert!(page().await.contains("First"));
    assert_eq!(change(json!({"revision": null})).await.ok()["active"], Value::Null);
}

#[tokio::test]
async fn a_frame_has_only_what_it_asks_for_the_profile_allows_and_the_user_leaves_on() {
    let folder = ProductFolder::new(TOOLS, "");
    let (server, project) = folder.serve("api").await;
    build(&project, "", "database.read, workspace-files.read, agent.send-message").await;
    project
        .tool("activate_workspace_ui", json!({}))
        .await
        .succeeded_with("It does not get agent.send-message");
    project.shell("echo '<script></script>' >work/a.html; printf 'a,b\\nx,2' >work/a.csv; ln -s ../db/db.sqlite work/db").await.succeeded_with("");
    let frame = open(&project).await;
    assert_eq!(frame["capabilities"], json!(["database.read", "workspace-files.read"]));
    let url = |rest: &str| format!("/frames/{}/{rest}", frame["ticket"].as_str().unwrap());
    let query = json!({"method": "query", "sql": "SELECT ? AS said", "params": ["'; --"]});

    assert_eq!(call(&project, &frame, query.clone()).await.ok(), json!([{"said": "'; --"}]));
    assert_eq!(
        call(&project, &frame, json!({"method": "table", "view": {"file": "work/a.csv"}})).await.ok(),
        json!([{"a": "x", "b": 2.0}])
    );
    assert_eq!(
        call(&project, &frame, json!({"method": "query", "sql": "CREATE TABLE a (b)"})).await.status,
        400
    );
    assert_eq!(call(&project, &frame, json!({"method": "presentations"})).await.status, 403);
    assert_eq!(call(&project, &frame, json!({"method": "send", "text": "Hi"})).await.status, 403);
    assert_eq!(
        server
            .user("other", true)
            .post("/api/ui/bridge", json!({"ticket": frame["ticket"], "call": query}))
            .await
            .status,
        404
    );

    let visitor = server.visitor();
    assert!(
        visitor
            .get(&url("files/work/a.html"))
            .await
            .header("content-security-policy")
            .starts_with("sandbox; default-src 'none'")
    );
    for (rest, status) in [
        ("files/db/db.sqlite", 403),
        ("files/work/db", 403),
        ("page/work/a.html", 404),
        ("snapshots/a/b", 403),
    ] {
        assert_eq!(visitor.get(&url(rest)).await.status, status, "{rest}");
    }
    assert_eq!(visitor.with("sec-fetch-dest", "document").get(&url("page/index.html")).await.status, 403);
    assert_eq!(
        visitor.get(&url("page/index.html").replacen("/frames/", "/frames/AAAA", 1)).await.status,
        401
    );

    project
        .owner
        .json(Method::PATCH, &project.url("ui"), json!({"denied": ["workspace-files.read"]}))
        .await
        .ok();
    assert_eq!(visitor.get(&url("files/work/a.html")).await.status, 403);
    assert!(server.run(&["user", "disable", "admin"], "").status.success());
    assert_eq!(visitor.get(&url("page/index.html")).await.status, 401);
}
