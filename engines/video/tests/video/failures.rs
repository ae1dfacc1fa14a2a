//! A render that cannot be right fails soon, names the cause and leaves nothing behind.

use std::{
    fs,
    os::unix::fs::symlink,
    process::Command,
    time::{Duration, Instant},
};

use agentworks_video::render;
use serde_json::json;
use tokio::sync::Notify;

use crate::support::*;

async fn assert_fails(body: &str, words: &str) {
    let started = Instant::now();
    assert_says(&Project::new(&page(1.0, body)).failure().await, words);
    assert!(started.elapsed() < Duration::from_secs(9), "{body} ran into a time limit");
}

#[tokio::test]
async fn a_script_error_is_named_with_its_line() {
    assert_fails("<script>absent()</script>", "ReferenceError: absent is not defined\n    at index.html:4")
        .await;
    assert_fails("<script>\nlet = = 1</script>", "SyntaxError: Unexpected token '='\n    at index.html:5")
        .await;
    assert_fails("<script>Promise.reject(new Error('half a 😀'.slice(0, -1)))</script>", "Error: half a")
        .await;
    let late = "<script>addEventListener('hf-seek', ({ detail }) => { if (detail.time > 0.95) throw new Error('late') })</script>";
    assert_fails(late, "Error: late").await;
}

#[tokio::test]
async fn an_error_that_the_runtime_would_swallow_still_fails() {
    let build = "<script>(window.__hf ??= {}).buildReady = { a: (async () => absent())() }</script>";
    assert_fails(build, "absent is not defined").await;
    let seek = "<script>window.__hfAnime = [{ seek() { absent() } }]</script>";
    assert_fails(seek, "absent is not defined").await;

    let host = r#"<div data-composition-id="part" data-composition-src="part.html" data-start="0" data-duration="1"></div>"#;
    let part = r#"<template><div data-composition-id="part"><script>absent()</script></div></template>"#;
    assert_says(
        &Project::new(&page(1.0, host)).with("part.html", part).failure().await,
        "absent is not defined",
    );
}

#[tokio::test]
async fn an_anime_animation_left_to_the_clock_fails() {
    let body = r#"<p>Hi</p><script src="/_lib/anime.js"></script><script>anime.animate('p', { x: 99, duration: 10 })</script>"#;
    assert_fails(body, "window.__hfAnime").await;
}

#[tokio::test]
async fn a_missing_file_is_named() {
    assert_fails(r#"<img src="art/no such.png">"#, "art/no such.png does not exist").await;
    assert_fails(r#"<audio id="a" src="gone.mp3" data-start="0"></audio>"#, "gone.mp3 does not exist").await;
    assert_fails(r#"<script src="/_lib/gsap.js"></script>"#, "/_lib/gsap.js, which does not exist").await;
    let late = r#"<p data-start="0.9" data-duration="1" style="background: url(late.png)">Hi</p>"#;
    assert_fails(late, "late.png does not exist").await;
}

#[tokio::test]
async fn a_broken_picture_is_named() {
    let project = Project::new(&page(1.0, r#"<img src="logo.png">"#)).with("logo.png", "words");
    assert_says(&project.failure().await, "logo.png is not a picture");
}

#[tokio::test]
async fn a_broken_background_or_font_is_named() {
    for (style, words) in [
        ("p { background: url(bad.bin) }", "bad.bin is not a picture"),
        ("@font-face { font-family: Brand; src: url(bad.bin) }", "the font Brand is not one"),
    ] {
        let project =
            Project::new(&page(0.1, &format!("<style>{style}</style><p>Hi"))).with("bad.bin", "words");
        assert_says(&project.failure().await, words);
    }
}

#[tokio::test]
async fn a_remote_address_is_named() {
    let url = "https://cdn.example.invalid/a.js";
    assert_fails(
        &format!(r#"<script src="{url}"></script>"#),
        &format!("{url}, but a render has no network"),
    )
    .await;
    assert_fails("<script>location.reload()</script>", "tried to leave").await;
}

#[tokio::test]
async fn a_link_out_of_the_root_is_not_followed() {
    let project = Project::new(&page(1.0, r#"<script src="link.js"></script>"#)).with("../outside.js", "");
    symlink("../outside.js", project.job.root.join("link.js")).unwrap();
    assert_says(&project.failure().await, "link.js leads outside the project");
}

#[tokio::test]
async fn a_page_that_hangs_or_never_becomes_ready_fails() {
    let hangs =
        "<script>addEventListener('hf-seek', ({ detail }) => { if (detail.time == 0.5) for (;;); })</script>";
    let waits = "<script>(window.__hf ??= {}).buildReady = { intro: new Promise(() => {}) }</script>";
    let (hangs, waits) = (Project::new(&page(1.0, hangs)), Project::new(&page(1.0, waits)));
    let (hung, waited) = tokio::join!(hangs.failure(), waits.failure());
    assert_says(&hung, "stopped responding at 0.50 s");
    assert_says(&waited, "did not become ready within 10 seconds");
}

#[tokio::test]
async fn a_root_that_is_absent_or_past_the_limits_is_refused() {
    let edits = [
        ("data-composition-id", "id", "no root element"),
        (r#""160""#, r#""160px""#, "plain number in data-width"),
        (r#""160""#, r#""5000""#, "5000x90 is outside the limits"),
        ("data-start", r#"data-fps="120" data-start"#, "120 frames a second is outside"),
        (r#"duration="1""#, r#"duration="1801""#, "the limit is 1800"),
        (r#"duration="1""#, r#"duration="0""#, "no length"),
        (r#"data-duration="1""#, "", "no length"),
    ];
    for (from, to, words) in edits {
        assert_says(&Project::new(&page(1.0, "").replace(from, to)).failure().await, words);
    }
    let mut project = Project::new("");
    project.job.composition = Some("work".parse().unwrap());
    assert_says(&project.failure().await, "work/index.html does not exist");
}

#[tokio::test]
async fn a_wrong_variable_is_refused_with_the_declared_ones() {
    let html = r#"<html data-composition-variables='[{"id":"title","type":"string"},{"id":"count","type":"number"}]'>"#;
    for (id, value) in [("titel", json!("Hi")), ("count", json!("3"))] {
        let mut project = Project::new(&page(1.0, "").replace("<html>", html));
        project.job.variables.insert(id.to_owned(), value);
        let message = project.failure().await;
        assert_says(&message, id);
        assert_says(&message, "declares: title (string), count (number)");
    }
}

#[tokio::test]
async fn dropping_a_render_ends_its_processes_and_leaves_no_file() {
    // No other test has this rate, so it marks this render's encoder.
    let mut project = Project::new(&page(1800.0, ""));
    project.job.fps = Some(37.0);
    let encoding = || {
        let commands = fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
        commands.into_iter().any(|command| memchr::memmem::find(&command, b"\0fps=37000/1000\0").is_some())
    };
    let (driver, under_way) = (driver(), Notify::new());
    tokio::select! {
        outcome = render(&driver, &project.job, |progress| if progress.frames_done > 5 { under_way.notify_one() }) => panic!("{outcome:?}"),
        () = async { under_way.notified().await; assert!(encoding()) } => {}
    }
    assert_eq!(project.files_made(), 0);
    let dropped = Instant::now();
    while encoding() {
        assert!(dropped.elapsed() < Duration::from_secs(3));
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[test]
fn a_program_whose_file_is_gone_still_renders() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        r#"cp "$0" copy && exec 3<copy && rm copy && exec /proc/self/fd/3 --exact picture::webgl_draws"#;
    let run =
        Command::new("sh").args(["-c", script]).arg(driver().program).current_dir(&folder).output().unwrap();
    assert_says(&String::from_utf8_lossy(&run.stdout), "ok. 1 passed");
}

#[test]
fn a_render_and_a_check_can_move_between_threads() {
    fn is_send(_: impl Send) {}
    let project = Project::new("");
    is_send(render(&driver(), &project.job, |_| {}));
    is_send(agentworks_video::check(&project.job.output, &Default::default()));
}
