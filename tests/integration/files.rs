//! A project's files over HTTP.

use std::{fs, io::Write, net::TcpStream, os::unix::fs::symlink};

use reqwest::Method;
use serde_json::json;

use crate::support::{PASSWORD, Project, Server, eventually};

async fn project() -> (Server, Project) {
    let server = Server::start().await;
    let project = Project::create(&server.user("owner", false), &server.model).await;
    (server, project)
}

#[tokio::test]
async fn ranges_and_etags_work() {
    let (_server, project) = project().await;
    project.write("outputs/a.mp4", "0123456789").await.ok();
    let path = project.url("files/outputs/a.mp4");
    let whole = project.owner.get(&path).await;
    assert_eq!([whole.header("content-type"), whole.header("accept-ranges")], ["video/mp4", "bytes"]);

    for (range, status, content_range, body) in [
        ("bytes=2-4", 206, "bytes 2-4/10", "234"),
        ("bytes=7-", 206, "bytes 7-9/10", "789"),
        ("bytes=-2", 206, "bytes 8-9/10", "89"),
        ("bytes=8-999", 206, "bytes 8-9/10", "89"),
        ("bytes=0-1,4-5", 200, "", "0123456789"),
    ] {
        let part = project.owner.with("range", range).get(&path).await;
        assert_eq!(
            (part.status, part.header("content-range"), &*part.text()),
            (status, content_range, body),
            "{range}"
        );
    }
    let past = project.owner.with("range", "bytes=10-").get(&path).await;
    assert_eq!((past.status, past.header("content-range")), (416, "bytes */10"));

    let tag = whole.header("etag");
    assert_eq!(project.owner.with("if-none-match", tag).get(&path).await.status, 304);
    project.write("outputs/a.mp4", "abcdefghij").await.ok();
    assert_eq!(
        project.owner.with("range", "bytes=2-4").with("if-range", tag).get(&path).await.text(),
        "abcdefghij"
    );
}

#[tokio::test]
async fn an_uploads_name_survives_and_never_replaces_another() {
    let (_server, project) = project().await;
    let name = agentworks_app::paths::escape("отчёт 2026 (final) #2.pdf");
    let upload = async |content: &str| {
        project.owner.send(Method::POST, &project.url(&format!("uploads/{name}")), content).await.ok()
    };

    assert_eq!(upload("first").await, json!({"path": "uploads/отчёт 2026 (final) #2.pdf", "size": 5}));
    assert_eq!(upload("second").await["path"], "uploads/отчёт 2026 (final) #2 (2).pdf");
    assert_eq!(project.read(&format!("uploads/{name}")).await.text(), "first");
}

#[tokio::test]
async fn an_upload_that_is_cut_short_or_too_large_leaves_nothing() {
    let (server, project) = project().await;
    let login =
        server.visitor().post("/api/auth/login", json!({"username": "owner", "password": PASSWORD})).await;
    let begin = |length: u64| {
        let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        let (path, cookie) = (project.url("files/uploads/a.mov"), login.header("set-cookie"));
        write!(socket, "PUT {path} HTTP/1.1\r\nhost: a\r\ncookie: {cookie}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n").unwrap();
        socket
    };
    let files = || {
        let parts = fs::read_dir(server.state().join("tmp"))
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().is_file());
        parts.count() + fs::read_dir(server.workspace(&project).join("uploads")).unwrap().count()
    };

    let socket = begin(1000);
    eventually("the upload to start", async || (files() == 1).then_some(())).await;
    drop(socket);
    eventually("the part to be removed", async || (files() == 0).then_some(())).await;

    let reply = std::io::read_to_string(begin(5_000_000_001)).unwrap();
    assert!(reply.starts_with("HTTP/1.1 413") && reply.contains("over the limit of 5.0 GB"), "{reply}");
    assert_eq!(files(), 0);
}

#[tokio::test]
async fn no_file_is_served_so_that_it_could_run_as_our_origin() {
    let (_server, project) = project().await;
    for (name, kind) in [
        ("a.html", "text/html; charset=utf-8"),
        ("a.svg", "image/svg+xml"),
        ("a.js", "text/plain; charset=utf-8"),
    ] {
        project.write(&format!("uploads/{name}"), "<script>alert(1)</script>").await.ok();
        let reply = project.read(&format!("uploads/{name}")).await;
        assert_eq!([reply.header("content-type"), reply.header("x-content-type-options")], [kind, "nosniff"]);
        assert!(reply.header("content-security-policy").starts_with("sandbox; default-src 'none'"));
    }
}

#[tokio::test]
async fn no_path_or_link_leads_out_of_the_project() {
    let (server, project) = project().await;
    let (work, key) = (server.workspace(&project).join("work"), server.state().join("master.key"));
    let before = fs::read(&key).unwrap();
    symlink(&key, work.join("key")).unwrap();
    symlink("../../../..", work.join("state")).unwrap();

    for (path, refusal) in [
        ("..%2F..%2F..%2Fmaster.key", "may not contain .."),
        ("%2Fetc%2Fpasswd", "must be relative"),
        ("work/key", "leads outside the project"),
        ("work/state/master.key", "leads outside the project"),
    ] {
        assert!(project.read(path).await.refusal().contains(refusal), "{path}");
    }
    for path in ["..%2F..%2F..%2Fmaster.key", "work/state/master.key", "db/db.sqlite", "uploads"] {
        let url = project.url(&format!("files/{path}"));
        for method in [Method::PUT, Method::DELETE] {
            assert!(matches!(project.owner.send(method, &url, "x").await.status, 400 | 403), "{path}");
        }
    }
    assert_eq!(project.owner.send(Method::POST, &project.url("uploads/..%2Fx"), "x").await.status, 400);
    assert_eq!(project.owner.get(&project.url("snapshots/..%2F..%2F..%2Fmaster.key/a")).await.status, 400);
    assert_eq!(fs::read(&key).unwrap(), before);
}
