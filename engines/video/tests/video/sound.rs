//! What a render sounds like.

use crate::support::*;

/// One second at a level of 0.2, then one at 0.4.
const STEPS: &str = "-f lavfi -i aevalsrc=if(lt(t\\,1)\\,0.2\\,0.4)*sin(2*PI*1000*t):s=44100:d=2";

/// Asserts the tone's level over the 10 ms around each time.
#[track_caller]
fn assert_levels(project: &Project, expected: &[(f64, f32)]) {
    let samples = project.samples();
    for &(seconds, level) in expected {
        let window = &samples[(seconds * 48_000.0) as usize - 240..][..480];
        let found = (window.iter().map(|sample| sample * sample).sum::<f32>() / 240.0).sqrt();
        assert!((found - level).abs() < 0.015, "at {seconds} s expected {level} and found {found}");
    }
}

#[tokio::test]
async fn a_sound_keeps_its_start_offset_length_and_volume() {
    let audio = r#"<audio id="a" src="звук 1.wav" data-start="0.5" data-duration="1" data-media-start="0.75" data-volume="0.5"></audio>"#;
    let project = Project::new(&page(2.0, audio)).with_media("звук 1.wav", STEPS);
    assert!(project.render().await.has_audio);
    assert_eq!(
        project.probe("a", "codec_name,sample_rate,channels,start_time,duration"),
        "aac,48000,2,0.000000,2.000000"
    );
    assert_eq!(project.probe("v", "start_time,duration"), "0.000000,2.000000");
    assert_levels(&project, &[(0.49, 0.0), (0.51, 0.1), (0.74, 0.1), (0.76, 0.2), (1.49, 0.2), (1.51, 0.0)]);
}

#[tokio::test]
async fn fades_end_with_the_film_when_the_sound_is_longer() {
    let audio = r#"<audio id="a" src="a.mp3" data-start="0" data-fade-in="0.4" data-fade-out="0.2"></audio>"#;
    let project = Project::new(&page(1.0, audio)).with_media("a.mp3", &format!("{STEPS} -b:a 320k"));
    project.render().await;
    assert_levels(&project, &[(0.1, 0.05), (0.2, 0.1), (0.6, 0.2), (0.9, 0.1)]);
}

#[tokio::test]
async fn sounds_add_up_and_muted_footage_stays_out() {
    let body = r#"<audio id="a" src="a.wav" data-start="0" data-duration="0.6"></audio>
        <audio id="late" src="a.wav" data-start="5"></audio>
        <video id="b" src="b.mp4" data-start="0.3" data-duration="0.6"></video>
        <video id="c" src="b.mp4" data-start="0" data-duration="1" muted></video>"#;
    let project = Project::new(&page(1.0, body))
        .with_media("a.wav", STEPS)
        .with_media("b.mp4", &format!("{STEPS} -f lavfi -i color=s=32x32:d=2 -pix_fmt yuv420p"));
    project.render().await;
    assert_levels(&project, &[(0.15, 0.2), (0.45, 0.4), (0.75, 0.2), (0.95, 0.0)]);
}

#[tokio::test]
async fn a_sub_compositions_sound_plays_within_its_slot() {
    let host = r#"<div data-composition-id="part" data-composition-src="parts/part.html" data-start="0.5" data-duration="0.7"></div>"#;
    let part = r#"<template><div data-composition-id="part" data-width="160" data-height="90">
        <audio id="a" src="../a.wav" data-start="0.2" data-duration="2"></audio></div></template>"#;
    let project = Project::new(&page(1.5, host)).with("parts/part.html", part).with_media("a.wav", STEPS);
    project.render().await;
    assert_levels(&project, &[(0.3, 0.0), (0.69, 0.0), (0.71, 0.2), (1.19, 0.2), (1.21, 0.0)]);
}

#[tokio::test]
async fn a_sound_loops_at_its_playback_rate() {
    let audio =
        r#"<audio id="a" src="a.wav" loop data-start="0" data-duration="2" data-playback-rate="2"></audio>"#;
    let project = Project::new(&page(2.0, audio)).with_media("a.wav", STEPS);
    project.render().await;
    assert_levels(&project, &[(0.25, 0.2), (0.75, 0.4), (1.25, 0.2), (1.75, 0.4)]);
}

#[tokio::test]
async fn a_sound_that_is_not_one_fails_by_name() {
    let project = Project::new(&page(1.0, r#"<audio id="a" src="a.mp3" data-start="0"></audio>"#))
        .with("a.mp3", "words");
    assert_says(&project.failure().await, "a.mp3 has no sound that can be read");
}

#[tokio::test]
async fn cuts_from_deep_in_a_file_land_on_their_samples() {
    // The level steps up at 601 s. The cuts cross the edge of one of the mix's windows.
    let long = "-f lavfi -i aevalsrc=if(lt(t\\,601)\\,0.2\\,0.4)*sin(2*PI*1000*t):s=8000:d=603 -q:a 2";
    let cut = |index: usize, file| {
        let start = 7.75 + index as f64;
        format!(
            r#"<audio id="a{index}" src="{file}" data-start="{start}" data-duration="0.8" data-media-start="600.6"></audio>"#
        )
    };
    let files = ["a.m4a", "a.mp3", "a.flac"];
    let body: String = files.iter().enumerate().map(|(index, file)| cut(index, file)).collect();
    let project =
        files.iter().fold(Project::new(&page(11.0, &body)), |project, file| project.with_media(file, long));
    project.render().await;
    for start in [7.75, 8.75, 9.75] {
        let levels = [(-0.01, 0.0), (0.01, 0.2), (0.385, 0.2), (0.415, 0.4), (0.79, 0.4), (0.81, 0.0)];
        assert_levels(&project, &levels.map(|(offset, level)| (start + offset, level)));
    }
}
