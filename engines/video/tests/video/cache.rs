//! The segment cache: it saves work, and never shows a stale frame.

use std::{fs, path::Path};

use agentworks_video::Cache;
use image::RgbImage;
use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{RngAlgorithm, TestRng, TestRunner},
};

use crate::support::*;

/// One number for each thing that can be edited.
#[derive(Clone, Copy, Debug, Default)]
struct Edits([u32; 8]);

/// Four scenes of two seconds each, which is one segment.
fn write(
    project: Project,
    Edits([text, css, script, canvas, asset, timing, keyframe, in_flow]): Edits,
) -> Project {
    let body = format!(
        r#"<link rel="stylesheet" href="style.css">
<section class="fill" data-start="0" data-duration="2"><b style="visibility:hidden">{spacer}</b><b id="built"></b></section>
<section class="fill" data-start="2" data-duration="2"><h1>Take {text}</h1><i id="bar"></i></section>
<section class="fill" data-start="4" data-duration="2" style="background:url(tile.svg)">
  <h1 data-start="{late}" data-duration="0.5">Late</h1></section>
<section class="fill" data-start="6" data-duration="2"><canvas id="pad" width="160" height="90"></canvas></section>
<script src="script.js"></script>
<script>
  bar.animate({{ width: ["0px", "{reach}px"] }}, {{ delay: 2000, duration: 2000, fill: "both" }});
  addEventListener("hf-seek", ({{ detail }}) => {{
    const pen = pad.getContext("2d");
    pen.reset(); pen.fillStyle = "red"; pen.fillRect(detail.time * 10, {row}, 30, 30);
  }});
</script>"#,
        spacer = "M".repeat(in_flow as usize),
        late = 4.2 + f64::from(timing) * 0.1,
        reach = 60 + keyframe * 10,
        row = canvas * 6,
    );
    let style = format!(
        "h1 {{ margin: {}px 0 0 }} #bar {{ display: block; height: 9px; background: lime }}",
        css * 4
    );
    let tile = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="99" height="30"><rect width="{}" height="20" fill="blue"/></svg>"#,
        10 + asset * 8
    );
    project
        .with("index.html", page(8.0, &body))
        .with("style.css", style)
        .with("script.js", format!("built.textContent = 'No. {script}';"))
        .with("tile.svg", tile)
}

fn cached(mut project: Project, root: &Path) -> Project {
    project.job.cache = Some(Cache::new(root.into(), "project"));
    project
}

/// The largest difference of any channel of any pixel.
fn worst_difference(one: &[RgbImage], other: &[RgbImage]) -> u8 {
    assert_eq!(one.len(), other.len());
    let channels = one.iter().zip(other).flat_map(|(one, other)| one.iter().zip(other.iter()));
    channels.map(|(one, other)| one.abs_diff(*other)).fold(0, u8::max)
}

/// Two encodings of the same frames differ by less than this, and every edit here by far more.
const CODING_NOISE: u8 = 48;

#[tokio::test]
async fn after_each_random_edit_a_cached_render_equals_an_uncached_one() {
    let root = tempfile::tempdir().unwrap();
    let mut runner =
        TestRunner::new_with_rng(Default::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let order = Just((0..8).collect::<Vec<usize>>()).prop_shuffle().new_tree(&mut runner).unwrap().current();
    let mut edits = Edits::default();
    let mut project = cached(write(Project::new(""), edits), root.path());
    project.render().await;
    let (mut before, mut reused) = (project.frames(), 0);

    for kind in order {
        edits.0[kind] = (1..8_u32).new_tree(&mut runner).unwrap().current();
        project = write(project, edits);
        reused += project.render().await.frames_reused;
        let fresh = write(Project::new(""), edits);
        fresh.render().await;

        let (with_cache, without) = (project.frames(), fresh.frames());
        assert!(worst_difference(&before, &without) > 2 * CODING_NOISE, "{edits:?} changed nothing");
        let difference = worst_difference(&with_cache, &without);
        assert!(difference <= CODING_NOISE, "{edits:?} differs by {difference}");
        before = without;
    }
    assert!(reused >= 480, "only {reused} frames were reused");
}

#[tokio::test]
async fn an_edit_to_one_scene_renders_only_that_scene_and_what_cannot_be_read() {
    let root = tempfile::tempdir().unwrap();
    let project = cached(write(Project::new(""), Edits::default()), root.path());
    assert_eq!([project.render().await.frames_reused, project.render().await.frames_reused], [0, 240]);

    let mut project = write(project, Edits([1, 0, 0, 0, 0, 0, 0, 0]));
    assert_eq!(project.render().await.frames_reused, 120);
    assert_eq!(project.probe("v", "nb_frames,duration"), "8.000000,240");

    project.job.cache = Some(Cache::new(root.path().into(), "another"));
    assert_eq!(project.render().await.frames_reused, 0);
}

#[tokio::test]
async fn what_leaves_no_trace_in_the_page_is_still_rendered_again() {
    let root = tempfile::tempdir().unwrap();
    let html = |colour| {
        let inside = format!("<p style='position:fixed;inset:0;margin:0;background:{colour}'></p>");
        page(
            0.2,
            &format!(
                r#"<div id="host"></div><script>host.attachShadow({{ mode: "closed" }}).innerHTML = "{inside}"</script>"#
            ),
        )
    };
    let project = cached(Project::new(&html("red")), root.path());
    project.render().await;
    let project = project.with("index.html", html("blue"));
    project.render().await;
    assert_colour(&project.frames()[0], 80, 45, BLUE);
}

#[tokio::test]
async fn hidden_content_that_moves_what_is_shown_is_rendered_again() {
    let hidden = "position: absolute; visibility: hidden";
    for (body, before, after) in [
        (format!(r#"<div dir="auto"><p style="{hidden}">EDIT</p><p>Hi</p></div>"#), "Hello", "مرحبا"),
        (
            format!(
                r#"<p style="{hidden}; anchor-name: --a">EDIT</p><p style="position: absolute; left: anchor(--a right)">Hi"#
            ),
            "I",
            "WWW",
        ),
        (format!(r#"<ol><div style="{hidden}">EDIT</div><li>Hi</ol>"#), "<li>", "<li><li><li>"),
        (format!(r#"<style>:empty + p {{ color: red }}</style><i style="{hidden}">EDIT</i><p>Hi"#), "", "I"),
        (
            format!(
                r#"<style>:invalid {{ color: red }}</style><form><i style="{hidden}"><input EDIT></i>Hi</form>"#
            ),
            "",
            "required",
        ),
    ] {
        let root = tempfile::tempdir().unwrap();
        let project = cached(Project::new(&page(0.1, &body.replace("EDIT", before))), root.path());
        project.render().await;
        let frames = project.frames();
        let project = project.with("index.html", page(0.1, &body.replace("EDIT", after)));
        project.render().await;
        assert!(worst_difference(&frames, &project.frames()) > 2 * CODING_NOISE, "{body}");
    }
}

#[tokio::test]
async fn a_variable_renders_again_only_the_scenes_that_can_show_it() {
    let root = tempfile::tempdir().unwrap();
    let declared = r##"<html data-composition-variables='[{"id": "word", "type": "string", "label": "Word", "default": "I"},
        {"id": "tint", "type": "color", "label": "Tint", "default": "#f00"}]'>"##;
    let body = r#"<p class="fill" data-start="0" data-duration="2" data-var-text="word"></p>
        <div class="fill" data-start="2" data-duration="2"><div class="fill" style="background: var(--tint)"></div></div>"#;
    let mut project = cached(Project::new(&page(4.0, body).replace("<html>", declared)), root.path());
    project.render().await;
    let before = project.frames();

    project.job.variables.insert("word".into(), "MMMM".into());
    assert_eq!(project.render().await.frames_reused, 60);
    assert!(worst_difference(&before[..1], &project.frames()[..1]) > 2 * CODING_NOISE);
    project.job.variables.insert("tint".into(), "#00f".into());
    assert_eq!(project.render().await.frames_reused, 60);
    assert_colour(&project.frames()[60], 80, 45, BLUE);
}

#[tokio::test]
async fn a_style_sheet_that_a_script_adds_midway_is_waited_for() {
    let root = tempfile::tempdir().unwrap();
    let script = r#"<script>setTimeout(() => document.head.append(
        Object.assign(document.createElement("link"), { rel: "stylesheet", href: "late.css" })), 150)</script>"#;
    let project = cached(Project::new(&page(0.2, "<script></script>")), root.path());
    project.render().await;
    let project =
        project.with("index.html", page(0.2, script)).with("late.css", "html body { background: #00f }");
    project.render().await;
    assert_colour(&project.frames()[5], 80, 45, BLUE);
}

#[tokio::test]
async fn several_browsers_make_the_same_video_as_one() {
    let [one, mut three] = [(); 2].map(|()| write(Project::new(""), Edits::default()));
    three.job.browsers = Some(3);
    tokio::join!(one.render(), three.render());
    assert!(worst_difference(&one.frames(), &three.frames()) <= CODING_NOISE);
}

#[tokio::test]
async fn the_cache_keeps_the_latest_and_stays_within_its_size() {
    let root = tempfile::tempdir().unwrap();
    let old = root.path().join("other/segment");
    fs::create_dir(root.path().join("other")).unwrap();
    fs::write(&old, vec![0; 99_000]).unwrap();
    let mut project = Project::new(&page(0.2, "Hello"));
    project.job.cache = Some(Cache { max_bytes: 100_000, ..Cache::new(root.path().into(), "project") });

    project.render().await;
    assert!(!old.exists());
    assert_eq!(project.render().await.frames_reused, 6);
}
