//! What a confined folder and a confined process can and cannot reach.
#![cfg(test)]

use std::{fs, io::Write, os::unix::fs::symlink, time::Duration};

use agentworks_sandbox::{Finished, Folder, FolderError, ProjectPath, Sandbox};
use tempfile::TempDir;

fn path(text: &str) -> ProjectPath {
    text.parse().unwrap()
}

/// A `project` folder with an upload in it, and a secret beside it.
fn project() -> (TempDir, Folder) {
    let root = TempDir::new().unwrap();
    fs::create_dir_all(root.path().join("project/uploads")).unwrap();
    fs::write(root.path().join("project/uploads/logo.png"), "logo").unwrap();
    fs::write(root.path().join("secret"), "secret").unwrap();
    let folder = Folder::open(&root.path().join("project")).unwrap();
    (root, folder)
}

fn names(folder: &Folder, inside: &str) -> Vec<String> {
    folder.list(Some(&path(inside))).unwrap().into_iter().map(|entry| entry.name).collect()
}

async fn shell(sandbox: &Sandbox, command: &str) -> Finished {
    sandbox.run("bash", ["-c", command], Duration::from_secs(20), 1000).await.unwrap()
}

#[test]
fn a_link_out_of_the_folder_is_neither_read_listed_nor_written_through() {
    let (root, folder) = project();
    symlink(root.path().join("secret"), root.path().join("project/uploads/absolute")).unwrap();
    symlink("../..", root.path().join("project/uploads/up")).unwrap();

    assert!(matches!(folder.open_file(&path("uploads/absolute")), Err(FolderError::Outside(_))));
    assert!(matches!(folder.open_file(&path("uploads/up/secret")), Err(FolderError::Outside(_))));
    assert_eq!(names(&folder, "uploads"), ["logo.png"]);
    assert!(matches!(folder.write(&path("uploads/up/secret"), &b"x"[..]), Err(FolderError::NotAFolder(_))));
    folder.write(&path("uploads/absolute"), &b"x"[..]).unwrap();
    assert_eq!(fs::read_to_string(root.path().join("secret")).unwrap(), "secret");
}

#[test]
fn a_link_inside_the_folder_is_read_but_not_written_through() {
    let (root, folder) = project();
    symlink("uploads", root.path().join("project/alias")).unwrap();

    folder.open_file(&path("alias/logo.png")).unwrap();
    assert!(matches!(folder.write(&path("alias/logo.png"), &b"x"[..]), Err(FolderError::NotAFolder(_))));
    assert!(matches!(folder.remove(&path("alias/logo.png")), Err(FolderError::NotAFolder(_))));
}

#[test]
fn a_named_pipe_is_refused_without_waiting() {
    let (root, folder) = project();
    std::process::Command::new("mkfifo").arg(root.path().join("project/pipe")).status().unwrap();
    assert!(matches!(folder.open_file(&path("pipe")), Err(FolderError::NotAFile(_))));
}

#[test]
fn an_abandoned_write_leaves_nothing_and_a_taken_name_keeps_both() {
    let (root, folder) = project();
    folder.create(&path("uploads/logo.png")).unwrap().write_all(b"half").unwrap();
    assert_eq!(fs::read_dir(root.path().join("project/uploads")).unwrap().count(), 1);

    let kept = folder.create(&path("uploads/logo.png")).unwrap().keep_both().unwrap();
    assert_eq!(kept, path("uploads/logo (2).png"));
    assert_eq!(fs::read_to_string(root.path().join("project/uploads/logo.png")).unwrap(), "logo");
}

#[tokio::test]
async fn a_program_sees_only_what_it_was_given() {
    let (root, _) = project();
    let sandbox = Sandbox::new().read_only(root.path().join("project"), "/project");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();

    assert_eq!(shell(&sandbox, "cat /project/uploads/logo.png").await.stdout.to_string(), "logo");
    let variables = shell(&sandbox, "env | cut -d= -f1 | sort | xargs").await.stdout.to_string();
    assert_eq!(variables, "HOME LANG PATH PWD SHLVL _\n");
    for refused in [
        format!("cat {}/secret", root.path().display()),
        format!("echo > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port()),
        "touch /project/new".into(),
        "mount -o remount,rw /project".into(),
    ] {
        assert_ne!(shell(&sandbox, &refused).await.exit_code, Some(0), "{refused}");
    }
}

#[tokio::test]
async fn a_timeout_ends_detached_processes_too() {
    let (root, _) = project();
    let sandbox = Sandbox::new().writable(root.path(), "/out");
    let command = "setsid sh -c 'sleep 1; touch /out/survived' >/dev/null 2>&1 & sleep 30";

    let finished = sandbox.run("bash", ["-c", command], Duration::from_millis(400), 100).await.unwrap();
    tokio::time::sleep(Duration::from_millis(1500)).await;
    assert_eq!(finished.exit_code, None);
    assert!(!root.path().join("survived").exists());
}

#[tokio::test]
async fn a_folder_given_by_its_handle_is_the_only_one_writable_and_the_handle_stays_outside() {
    let (root, folder) = project();
    let handle = folder.real_folder(&"work/out".parse().unwrap()).unwrap();
    let sandbox =
        Sandbox::new().read_only(root.path().join("project"), "/p").writable_folder(handle, "/p/work/out");
    let command = "touch /p/work/out/a /p/work/b 2>/dev/null; find /p/work -name '?'; ls /proc/1/fd";
    assert_eq!(shell(&sandbox, command).await.stdout.to_string(), "/p/work/out/a\n0\n1\n2\n9\n");

    std::os::unix::fs::symlink("out", root.path().join("project/work/link")).unwrap();
    assert!(folder.real_folder(&"work/link".parse().unwrap()).is_err());
}

#[tokio::test]
async fn long_output_keeps_its_start_and_its_end() {
    let output = shell(&Sandbox::new(), "seq 100000").await.stdout.to_string();
    assert!(output.starts_with("1\n2\n") && output.ends_with("99999\n100000\n"), "{output}");
    assert!(output.contains("[587895 bytes left out]"), "{output}");
}

#[tokio::test]
async fn a_program_dropped_at_any_moment_of_its_start_does_not_live_on() {
    let (root, _) = project();
    let sandbox = Sandbox::new().writable(root.path(), "/out");
    for microseconds in (0..8000).step_by(200) {
        let start = sandbox.spawn("sh", ["-c", "sleep 1; touch /out/survived"]);
        drop(tokio::time::timeout(Duration::from_micros(microseconds), start).await);
    }
    // A crowd keeps each sandbox's first process waiting for its turn.
    let mut crowd = tokio::task::JoinSet::new();
    for sandbox in vec![sandbox; 60] {
        crowd.spawn(async move { drop(sandbox.spawn("sh", ["-c", "sleep 3; touch /out/survived"]).await) });
    }
    crowd.join_all().await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    tokio::time::sleep(Duration::from_millis(1500)).await;
    assert!(!root.path().join("survived").exists());
}
