//! The kinds of file that a render makes, and stills.

use std::{fs, process::Command};

use agentworks_video::preview;

use crate::support::*;

/// The left half is red for two seconds and then blue. The rest has no background.
const HALF: &str = r#"<style>body { background: none !important }</style>
<div class="fill" style="width:50%;background:red" data-start="0" data-duration="2"></div>
<div class="fill" style="width:50%;background:blue" data-start="2" data-duration="1"></div>
<audio id="tone" src="tone.wav" data-start="0"></audio>"#;

fn project(output: &str) -> Project {
    let mut project = Project::new(&page(3.0, HALF)).with_media("tone.wav", "-f lavfi -i sine=d=3");
    project.job.output.set_file_name(output);
    project
}

#[tokio::test]
async fn an_mp4_starts_fast_and_has_even_times_across_its_segments() {
    let mut project = project("video.mp4");
    project.job.fps = Some(29.97);
    project.render().await;

    let tags = "codec_name,color_range,color_space,color_transfer,color_primaries,r_frame_rate,avg_frame_rate,start_time,nb_frames";
    assert_eq!(project.probe("v", tags), "h264,tv,bt709,bt709,bt709,30000/1001,30000/1001,0.000000,90");
    let bytes = fs::read(&project.job.output).unwrap();
    assert!(memchr::memmem::find(&bytes, b"moov").unwrap() < memchr::memmem::find(&bytes, b"mdat").unwrap());

    let packets = "-v error -select_streams v -show_entries packet=pts_time -of csv=p=0".split(' ');
    let times = Command::new("ffprobe").args(packets).arg(&project.job.output).output().unwrap().stdout;
    let times: Vec<f64> =
        String::from_utf8(times).unwrap().lines().map(|time| time.parse().unwrap()).collect();
    assert!(
        times.iter().zip(0..).all(|(time, frame)| (time - f64::from(frame) * 1.001 / 30.0).abs() < 1e-4),
        "{times:?}"
    );
}

#[tokio::test]
async fn the_largest_size_renders_at_the_highest_rate() {
    let corner = r#"<p style="position: fixed; right: 0; bottom: 0; margin: 0; width: 40px; height: 40px; background: red"></p>"#;
    let html = page(0.05, corner).replace(r#""160""#, r#""3840""#).replace(r#""90""#, r#""2160""#);
    let mut project = Project::new(&html);
    project.job.fps = Some(60.0);
    assert_eq!(project.render().await.capture, agentworks_video::Capture::Raw);
    assert_eq!(project.probe("v", "width,height,r_frame_rate,nb_frames"), "3840,2160,60/1,3");
    assert_colour(&project.frames()[2], 3820, 2140, RED);
}

#[tokio::test]
async fn webm_has_sound_and_gif_has_none() {
    for (output, picture, sound) in [("video.WebM", "vp9", "opus"), ("video.gif", "gif", "")] {
        let project = project(output);
        assert_eq!(project.render().await.has_audio, !sound.is_empty());
        assert_eq!([project.probe("v", "codec_name"), project.probe("a", "codec_name")], [picture, sound]);
        let frames = project.frames();
        assert_colour(&frames[10], 40, 45, RED);
        assert_colour(frames.last().unwrap(), 40, 45, BLUE);
        assert_colour(&frames[10], 120, 45, WHITE);
    }
}

#[tokio::test]
async fn webm_keeps_transparency_when_asked_and_other_formats_refuse() {
    let mut project = project("video.mp4");
    project.job.alpha = true;
    assert_says(&project.failure().await, "Only WebM can be transparent");
    project.job.output.set_extension("mov");
    assert_says(&project.failure().await, "must end in .mp4, .webm or .gif");

    project.job.output.set_extension("webm");
    project.render().await;
    // ffmpeg's own VP9 decoder drops the alpha.
    let decode = ["-v", "error", "-c:v", "libvpx-vp9", "-i", project.job.output.to_str().unwrap()];
    let row = Command::new("ffmpeg")
        .args(decode)
        .args("-frames:v 1 -pix_fmt rgba -f rawvideo -".split(' '))
        .output()
        .unwrap()
        .stdout;
    assert!(
        row[40 * 4] > 250 && row[40 * 4 + 3] > 250 && row[120 * 4 + 3] < 5,
        "{:?} {:?}",
        &row[160..164],
        &row[480..484]
    );
}

#[tokio::test]
async fn a_preview_gives_the_chosen_moments_in_order_and_makes_no_file() {
    let project = project("video.mp4");
    let (_, stills) = preview(&driver(), &project.job, &[3.0, 1.9, 1.9]).await.unwrap();
    assert_eq!(stills.iter().map(|(moment, _)| *moment).collect::<Vec<_>>(), [1.9, 1.9, 3.0]);
    for ((_, jpeg), colour) in stills.iter().zip([RED, RED, BLUE]) {
        assert_colour(&image::load_from_memory(jpeg).unwrap().into_rgb8(), 40, 45, colour);
    }
    assert_eq!(project.files_made(), 0);

    let refusal = async |moments| preview(&driver(), &project.job, moments).await.unwrap_err().to_string();
    assert_says(&refusal(&[4.0]).await, "lasts 3.00 s");
    assert_says(&refusal(&[]).await, "from 1 to 8 times");
}
