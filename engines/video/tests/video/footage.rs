//! `<video>` elements show the right frame at each time.

use crate::support::*;

/// Two seconds in which frame `n` has a white bar `2n + 2` pixels wide.
fn numbered(rate: u32) -> String {
    format!(
        "-f lavfi -i color=s=160x90:r={rate}:d=2,geq=lum='if(lt(X,2*N+2),235,16)':cb=128:cr=128 -pix_fmt yuv420p"
    )
}

/// The number of the footage's frame in each frame of the render; -1 where there is none.
async fn shown(seconds: f64, attributes: &str, file: &str, rate: u32) -> Vec<i32> {
    let video = format!(r#"<video id="clip" class="fill" src="{file}" {attributes}></video>"#);
    let project = Project::new(&page(seconds, &video)).with_media(file, &numbered(rate));
    assert!(!project.render().await.has_audio);
    project.frames().iter().map(|frame| bar_width(frame) as i32 / 2 - 1).collect()
}

#[tokio::test]
async fn footage_follows_its_start_and_offset_frame_for_frame() {
    for file in ["clip.mp4", "clip.webm"] {
        let frames =
            shown(1.5, r#"data-start="0.2" data-duration="1" data-media-start="0.5""#, file, 30).await;
        assert_eq!(frames, [vec![-1; 6], (15..45).collect(), vec![-1; 9]].concat(), "{file}");
    }
}

#[tokio::test]
async fn slower_footage_that_runs_out_holds_its_last_frame() {
    let frames =
        shown(1.0, r#"muted data-start="0" data-duration="1" data-media-start="1.5""#, "a.mp4", 10).await;
    assert_eq!(frames, (0..30).map(|frame| (15 + frame / 3).min(19)).collect::<Vec<_>>());
}

#[tokio::test]
async fn footage_loops_at_its_playback_rate() {
    let attributes =
        r#"muted loop data-start="0" data-duration="1" data-media-start="1" data-playback-rate="2""#;
    let frames = shown(1.0, attributes, "a.mp4", 30).await;
    assert_eq!(frames, (0..30).map(|frame| 30 + frame * 2 % 30).collect::<Vec<_>>());
}

#[tokio::test]
async fn footage_keeps_its_colours_fit_position_and_transform() {
    let video = r#"<video id="v" src="a.mp4" muted data-start="0" data-duration="1" style="position: fixed; width: 80px;
        height: 90px; object-fit: contain; object-position: bottom; background: #00f; translate: 80px"></video>"#;
    let green = "-f lavfi -i color=0x10b981:s=160x80:d=1,format=rgb24,scale=out_color_matrix=bt709,format=yuv420p \
        -colorspace bt709 -color_primaries bt709 -color_trc bt709";
    let project = Project::new(&page(0.1, video)).with_media("a.mp4", green);
    project.render().await;
    for frame in project.frames() {
        assert_colour(&frame, 40, 70, BLACK);
        assert_colour(&frame, 120, 40, BLUE);
        assert_colour(&frame, 120, 70, [0x10, 0xb9, 0x81]);
    }
}

#[tokio::test]
async fn a_file_of_many_ranges_is_read_at_its_far_end() {
    let noise_then_bar = "-f lavfi -i color=s=320x180:r=30:d=4,noise=alls=100:allf=t,drawbox=w=200:h=40:c=white:t=fill:enable=gte(n\\,110),\
        drawbox=x=200:h=40:c=black:t=fill -pix_fmt yuv420p -preset ultrafast -qp 1 -g 10";
    let video = r#"<video id="v" class="fill" src="big.mp4" muted data-start="0" data-duration="1" data-media-start="3.8"></video>"#;
    let project = Project::new(&page(0.1, video)).with_media("big.mp4", noise_then_bar);
    assert!(project.job.root.join("big.mp4").metadata().unwrap().len() > 5 << 20);
    project.render().await;
    assert_eq!(bar_width(&project.frames()[0]), 100);
}

#[tokio::test]
async fn footage_that_the_browser_cannot_decode_fails_by_name() {
    let video = r#"<video id="v" src="old.avi" muted data-start="0" data-duration="1"></video>"#;
    let project = Project::new(&page(1.0, video)).with_media("old.avi", &numbered(10));
    assert_says(&project.failure().await, "cannot decode the picture of old.avi. Convert it to H.264");
}
