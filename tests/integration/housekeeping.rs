//! Finding, moving, deleting and packing a project's files.

use std::{fs, io::Write, net::TcpStream, os::unix::fs::symlink, process::Command};

use serde_json::{Value, json};

use crate::support::{Project, Server, eventually};

async fn paths(project: &Project, query: &str) -> Vec<Value> {
    project
        .owner
        .get(&project.url(&format!("files?{query}")))
        .await
        .ok()
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["path"].clone())
        .collect()
}

#[tokio::test]
async fn a_move_and_a_restore_never_replace_anything() {
    let (_server, project) = Server::on("api", "video-studio", &[]).await;
    for path in ["work/Tides/may.txt", "work/Tides/june.txt"] {
        project.write(path, path).await.ok();
    }
    assert_eq!(paths(&project, "q=MAY tides").await, ["work/Tides/may.txt"]);
    assert_eq!(paths(&project, "q=sqlite").await, [""; 0]);
    for (from, to, status) in [
        ("work/Tides/may.txt", "work/Tides/june.txt", 409),
        ("work/Tides", "work/Tides/inner", 400),
        ("work/Tides", "db/tides", 403),
        ("uploads", "old", 403),
        ("work/none", "work/some", 404),
        ("work/Tides", "outputs/2027/tides", 204),
    ] {
        assert_eq!(
            project.owner.post(&project.url("move"), json!({"from": from, "to": to})).await.status,
            status,
            "{from} {to}"
        );
    }

    let deleted = project.owner.delete(&project.url("files/outputs/2027/tides")).await;
    assert_eq!(paths(&project, "q=.txt").await, [""; 0]);
    project.write("outputs/2027/tides/new.txt", "").await.ok();
    let trash = async || project.owner.get(&project.url("trash")).await.ok();
    assert_eq!(
        trash().await,
        json!([{"path": "outputs/2027/tides", "receipt": deleted.header("trash-receipt")}])
    );
    let restore = async |receipt: &str| {
        project.owner.post(&project.url(&format!("trash/{receipt}/restore")), json!({})).await
    };
    assert_eq!(restore("0%2F..%2F..").await.status, 404);
    assert_eq!(
        restore(deleted.header("trash-receipt")).await.ok(),
        json!({"path": "outputs/2027/tides (2)"})
    );
    assert_eq!(trash().await, json!([]));
    assert_eq!(project.read("outputs/2027/tides%20(2)/may.txt").await.text(), "work/Tides/may.txt");
}

#[tokio::test]
async fn a_zip_has_the_folder_and_nothing_from_outside_it() {
    let (server, project) = Server::on("api", "video-studio", &[]).await;
    project.write("work/a/%D0%BE%D1%82%D1%87%D1%91%D1%82%20%232.txt", "Привет".repeat(100_000)).await.ok();
    symlink(server.state().join("master.key"), server.workspace(&project).join("work/key")).unwrap();
    symlink("..", server.workspace(&project).join("work/a/round")).unwrap();
    let listing = async |query: &str| {
        let file = server.state().join("a.zip");
        fs::write(&file, project.owner.get(&project.url(&format!("zip{query}"))).await.bytes).unwrap();
        let script = "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); print(*[f'{n}:{len(z.read(n))}' for n in z.namelist()], sep='|', end='')";
        String::from_utf8(
            Command::new("python3").args(["-X", "utf8", "-c", script]).arg(file).output().unwrap().stdout,
        )
        .unwrap()
    };
    assert_eq!(listing("").await, "outputs/:0|uploads/:0|work/:0|work/a/:0|work/a/отчёт #2.txt:1200000");
    assert_eq!(listing("?folder=work/a").await, "a/отчёт #2.txt:1200000");
}

#[tokio::test]
async fn the_upload_limit_is_a_setting_and_not_even_a_crash_leaves_half_a_file() {
    let (mut server, project) = Server::on("api", "video-studio", &["--max-upload-mb", "1"]).await;
    assert_eq!(
        project.write("work/a", vec![0; 1_000_001]).await.refusal(),
        "413 too_large: The file is over the limit of 1.0 MB."
    );

    let token = String::from_utf8(server.run(&["token", "create", "admin"], "").stdout).unwrap();
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let url = project.url("files/work/new/a");
    write!(
        socket,
        "PUT {url} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {}\r\nContent-Length: 9\r\n\r\nhalf",
        token.trim()
    )
    .unwrap();
    let halves = |server: &Server| {
        Command::new("find").arg(server.state()).args(["-name", ".pending-*"]).output().unwrap().stdout
    };
    eventually("the upload to begin", async || (!halves(&server).is_empty()).then_some(())).await;
    server.kill();
    server.restart();
    assert_eq!((halves(&server), paths(&project, "folder=work").await), (vec![], vec![]));
}
