//! `<video>` elements show the right frame at each time.

use std::fs;

use agentworks_video::Quality;
use image::RgbImage;

use crate::support::*;

/// Changes no pixel, but keeps a clip from being blended outside the browser.
const THROUGH_BROWSER: &str = "filter: brightness(1)";
const TEAL: [u8; 3] = [0x10, 0xb9, 0x81];

/// Two seconds in which frame `n` has a white bar `2n + 2` pixels wide.
fn numbered(rate: u32) -> String {
    format!(
        "-f lavfi -i color=s=160x90:r={rate}:d=2,geq=lum='if(lt(X,2*N+2),235,16)':cb=128:cr=128 -pix_fmt yuv420p"
    )
}

/// The number of the footage's frame in each frame of the render; -1 where there is none.
async fn shown(seconds: f64, attributes: &str, file: &str, rate: u32) -> Vec<i32> {
    shown_of(seconds, attributes, file, &numbered(rate)).await
}

/// The same for any footage with such bars. Both routes must agree.
async fn shown_of(seconds: f64, attributes: &str, file: &str, recipe: &str) -> Vec<i32> {
    let html = |style| {
        page(
            seconds,
            &format!(r#"<video id="clip" class="fill" src="{file}" style="{style}" {attributes}></video>"#),
        )
    };
    let project = Project::new(&html("")).with_media(file, recipe);
    assert!(!project.render().await.has_audio);
    let blended = numbers(&project);
    let project = project.with("index.html", html(THROUGH_BROWSER));
    project.render().await;
    assert_eq!(numbers(&project), blended, "{file}");
    blended
}

fn numbers(project: &Project) -> Vec<i32> {
    project.frames().iter().map(|frame| bar_width(frame) as i32 / 2 - 1).collect()
}

/// A clip that is on show from start to end.
fn clip(file: &str, style: &str) -> String {
    format!(
        r#"<video id="{file}" src="{file}" muted data-start="0" data-duration="9" style="position: fixed; {style}"></video>"#
    )
}

async fn first_frame(project: &Project) -> RgbImage {
    project.render().await;
    project.frames().swap_remove(0)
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
        assert_colour(&frame, 120, 70, TEAL);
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
async fn hevc_and_streams_without_an_index_are_exact_from_the_middle() {
    let attributes = r#"muted data-start="0" data-duration="1" data-media-start="0.9""#;
    for (file, codec) in [
        ("видео 1 (新).mov", "-c:v libx265 -tag:v hvc1 -x265-params keyint=15:log-level=none"),
        ("camcorder.ts", "-c:v libx264 -g 20"),
        ("old.avi", "-q:v 2"),
    ] {
        let frames = shown_of(0.4, attributes, file, &format!("{} {codec}", numbered(30))).await;
        assert_eq!(frames, (27..39).collect::<Vec<_>>(), "{file}");
    }
}

#[tokio::test]
async fn a_screen_recording_holds_each_frame_until_the_next() {
    let sparse = numbered(30).replace(
        " -pix_fmt",
        ",select='eq(n,0)+eq(n,3)+between(n,20,22)+gte(n,28)' -vsync vfr -g 2 -pix_fmt",
    );
    let attributes = r#"muted data-start="0" data-duration="1" data-media-start="0.5""#;
    let frames = shown_of(0.5, attributes, "screen.mp4", &sparse).await;
    assert_eq!(frames, [3, 3, 3, 3, 3, 20, 21, 22, 22, 22, 22, 22, 22, 28, 29]);
}

#[tokio::test]
async fn a_recording_that_states_no_length_and_starts_with_its_sound_is_exact() {
    let live = format!("-f lavfi -i sine=d=2 {} -c:a libopus -live 1", numbered(30));
    let frames = shown_of(0.3, r#"muted data-start="0" data-media-start="1.7""#, "live.webm", &live).await;
    assert_eq!(frames, (51..60).collect::<Vec<_>>());
}

#[tokio::test]
async fn every_matrix_and_range_gives_the_same_colour() {
    let kinds = [
        ("32x32", "out_color_matrix=bt601,format=yuv420p -colorspace smpte170m"),
        ("32x32", "out_color_matrix=bt709,format=yuv420p -colorspace bt709"),
        ("32x32", "out_color_matrix=bt601,format=yuv420p"),
        ("1280x720", "out_color_matrix=bt709,format=yuv420p"),
        ("32x32", "out_color_matrix=bt709:out_range=pc,format=yuvj420p -colorspace bt709 -color_range pc"),
        ("32x32", "out_color_matrix=bt709:out_range=pc,format=yuv420p10le -colorspace bt709 -color_range pc"),
        ("32x32", "out_color_matrix=bt709,format=yuv444p -colorspace bt709"),
        ("8x8", "out_color_matrix=bt709,format=yuv420p -colorspace bt709"),
    ];
    let place = |index| format!("left: {}px; width: 20px; height: 32px; object-fit: fill", index * 20);
    let body: String = (0..kinds.len()).map(|index| clip(&format!("{index}.mp4"), &place(index))).collect();
    let project =
        kinds.iter().enumerate().fold(Project::new(&page(0.1, &body)), |project, (index, (size, kind))| {
            let recipe = format!(
                "-f lavfi -i color=0x10b981:s={size}:d=0.1,format=rgb24 -vf scale=flags=accurate_rnd:{kind}"
            );
            project.with_media(&format!("{index}.mp4"), &recipe)
        });
    let frame = first_frame(&project).await;
    for index in 0..kinds.len() as u32 {
        assert_colour(&frame, index * 20 + 10, 16, TEAL);
    }
}

#[tokio::test]
async fn hdr_keeps_its_middle_tones() {
    for transfer in ["arib-std-b67", "smpte2084"] {
        let hdr = format!(
            "-f lavfi -i color=0xa06040:s=160x90:d=0.1,format=gbrp -vf zscale=tin=bt709:pin=bt709:t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le \
            -c:v libx265 -x265-params log-level=none:lossless=1 -color_trc {transfer} -color_primaries bt2020 -colorspace bt2020nc"
        );
        let project = Project::new(&page(0.1, &clip("a.mov", ""))).with_media("a.mov", &hdr);
        assert_colour(&first_frame(&project).await, 80, 45, [0xa0, 0x60, 0x40]);
    }
}

#[tokio::test]
async fn a_clip_is_as_large_as_it_is_shown_when_turned_stretched_or_odd() {
    let white = "-f lavfi -i color=white:s=80x40:d=0.1,format=yuv444p";
    let body = [
        clip("turned.mp4", "left: 0"),
        clip("wide.mp4", "left: 50px"),
        clip("odd.webm", "left: 50px; top: 50px"),
    ];
    let project = Project::new(&page(0.1, &body.concat()))
        .with_media("flat.mp4", &format!("{white},drawbox=w=20:c=red:t=fill -pix_fmt yuv420p"))
        .with_media("wide.mp4", &format!("{white},scale=40:40,setsar=2 -pix_fmt yuv420p"))
        .with_media("odd.webm", &format!("{white},scale=33:21,setsar=1 -pix_fmt yuv420p"));
    // The matrix of a track's header, as 16.16 numbers: a quarter turn clockwise.
    let mut file = fs::read(project.job.root.join("flat.mp4")).unwrap();
    let matrix = file.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let turn = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes).concat();
    file[matrix..][..turn.len()].copy_from_slice(&turn);

    let frame = first_frame(&project.with("turned.mp4", file)).await;
    assert_colour(&frame, 20, 8, RED);
    let is_lit = |x, y| frame.get_pixel(x, y)[1] > 128;
    let width = |y| (0..160).filter(|&x| is_lit(x, y)).count();
    assert_eq!([width(30), width(45), width(70), width(71), width(80)], [40 + 80, 40, 40 + 33, 40, 0]);
}

#[tokio::test]
async fn webm_with_alpha_shows_what_is_behind_it() {
    let half = "-f lavfi -i color=red:s=160x90:d=0.1,format=rgba,geq=r=255:g=0:b=0:a='255*lt(X,80)' -pix_fmt yuva420p";
    let body = format!(r#"<div class="fill" style="background: #00f"></div>{}"#, clip("a.webm", ""));
    let frame = first_frame(&Project::new(&page(0.1, &body)).with_media("a.webm", half)).await;
    assert_colour(&frame, 40, 45, RED);
    assert_colour(&frame, 120, 45, BLUE);
}

#[tokio::test]
async fn blending_outside_the_browser_gives_the_browsers_picture() {
    // Only the first is blended without leaving its planes.
    compare_routes("left: -10px; top: 8px", "bt709").await;
    compare_routes("left: -9px; top: 7px", "smpte170m").await;
}

async fn compare_routes(place: &str, matrix: &str) {
    let html = |style| {
        let video = clip("a.mp4", &format!("{place}; border-radius: 30px; opacity: 0.8; {style}"));
        let caption = r#"<style>@keyframes in { from { translate: 60px; opacity: 0 } } body { background: #237 }</style>
            <p data-start="0.1" data-duration="0.3" style="position: fixed; top: 30px; background: #f008; animation: in 0.1s">Caption</p>"#;
        page(0.5, &(video + caption))
    };
    // Smooth but for one moving edge, so that the encoder's noise hides neither a wrong shade nor a wrong place.
    // Its colours are all within RGB, since only the browser cuts off those that are not.
    let ramps = "-f lavfi -i color=s=160x90:r=15:d=1,geq=lum='50+Y+70*gt(X,80+5*N)':cb=100+X/4:cr=140 -pix_fmt yuv420p";
    let mut project = Project::new(&html("")).with_media("a.mp4", &format!("{ramps} -colorspace {matrix}"));
    project.job.quality = Quality::High;
    project.render().await;
    let blended = project.frames();
    let project = project.with("index.html", html(THROUGH_BROWSER));
    project.render().await;
    for (number, (ours, theirs)) in blended.iter().zip(project.frames()).enumerate() {
        let differences = || ours.iter().zip(theirs.iter()).map(|(a, b)| u32::from(a.abs_diff(*b)));
        let (mean, worst) = (f64::from(differences().sum::<u32>()) / ours.len() as f64, differences().max());
        assert!(
            mean < 1.5 && worst < Some(40),
            "{place} {matrix}: frame {number} differs by {mean}, and at worst {worst:?}"
        );
    }
}

#[tokio::test]
async fn effects_on_and_over_footage_apply() {
    let halves = "-f lavfi -i color=0x404040:s=160x90:d=1,drawbox=w=80:c=white:t=fill -pix_fmt yuv420p";
    let over = |start, style| {
        format!(r#"<div class="fill" data-start="{start}" data-duration="0.1" style="{style}"></div>"#)
    };
    let body = [
        "<style>@keyframes flip { to, from { scale: -1 1 } }</style>".to_owned(),
        clip("a.mp4", "animation: flip 0.1s 0.3s"),
        over(0.1, "backdrop-filter: invert(1)"),
        over(0.2, "background: #fff; mix-blend-mode: difference"),
    ];
    let project = Project::new(&page(0.5, &body.concat())).with_media("a.mp4", halves);
    project.render().await;
    let frames = project.frames();
    for (number, grey) in [(1, 0x40), (4, 0xbf), (7, 0xbf), (10, 0xff), (13, 0x40)] {
        assert_colour(&frames[number], 120, 45, [grey; 3]);
    }
}

#[tokio::test]
async fn cuts_follow_each_other_without_a_gap() {
    let cut = |index: i32| {
        let (start, from) = (f64::from(index) / 10.0, f64::from(15 - index * 2) / 10.0);
        format!(
            r#"<video id="c{index}" class="fill" src="a.mp4" muted data-start="{start}" data-duration="0.1" data-media-start="{from}"></video>"#
        )
    };
    let project =
        Project::new(&page(0.6, &(0..6).map(cut).collect::<String>())).with_media("a.mp4", &numbered(30));
    project.render().await;
    assert_eq!(numbers(&project), (0..18).map(|frame| 45 - frame / 3 * 6 + frame % 3).collect::<Vec<_>>());
}

#[tokio::test]
async fn footage_that_is_missing_unreadable_or_cut_short_fails_by_name() {
    let project = Project::new(&page(2.0, &clip("a b.mp4", "")));
    assert_says(&project.failure().await, "a b.mp4");
    let project = project.with("a b.mp4", "words");
    assert_says(&project.failure().await, "a b.mp4 has no picture that can be read");

    for (file, options) in [("a.mp4", "-movflags +faststart"), ("a.mkv", "")] {
        let noise =
            format!("-f lavfi -i color=s=160x90:r=30:d=2,noise=alls=50:allf=t -pix_fmt yuv420p {options}");
        let project = Project::new(&page(2.0, &clip(file, ""))).with_media(file, &noise);
        let whole = fs::read(project.job.root.join(file)).unwrap();
        assert_says(
            &project.with(file, &whole[..whole.len() / 2]).failure().await,
            &format!("{file} is damaged near"),
        );
    }
}

#[tokio::test]
async fn a_script_that_copies_footage_gets_the_frame_of_the_moment() {
    let flat = "canvas.getContext('2d').drawImage(video, 0, 0, video.videoWidth, video.videoHeight)";
    let bitmap = "seek.detail.waitUntil(createImageBitmap(video).then((bitmap) => canvas.getContext('2d').drawImage(bitmap, 0, 0)))";
    let texture = "const gl = window.gl ??= canvas.getContext('webgl2', { preserveDrawingBuffer: true, antialias: false });
        const texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, video);
        gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.createFramebuffer());
        gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
        gl.blitFramebuffer(0, 0, 160, 90, 0, 0, 160, 90, gl.COLOR_BUFFER_BIT, gl.NEAREST)";
    for copy in [flat, bitmap, texture] {
        let body = format!(
            r#"<video id="video" src="a.mp4" muted data-start="0" data-media-start="0.5" style="display: none"></video>
            <canvas id="canvas" class="fill" width="160" height="90"></canvas>
            <script>addEventListener("hf-seek", (seek) => {{ {copy} }})</script>"#
        );
        let project = Project::new(&page(0.3, &body)).with_media("a.mp4", &numbered(30));
        project.render().await;
        assert_eq!(numbers(&project), (15..24).collect::<Vec<_>>(), "{copy}");
    }
}

#[tokio::test]
async fn nested_footage_fails_instead_of_showing_nothing() {
    let video = "<video src='a.mp4'></video>";
    let declared = |mode| format!(r#"<div><template shadowrootmode="{mode}">{video}</template></div>"#);
    let late = format!(
        r#"<p id="host"></p><script>setTimeout(() => host.attachShadow({{ mode: "closed" }}).innerHTML = "{video}", 100)</script>"#
    );
    for body in [declared("open"), declared("closed"), late, format!(r#"<iframe srcdoc="{video}"></iframe>"#)]
    {
        let project = Project::new(&page(0.2, &body)).with_media("a.mp4", &numbered(10));
        assert_says(&project.failure().await, "in an iframe or a shadow root");
    }
}

#[tokio::test]
async fn footage_that_is_swapped_during_the_film_fails_instead_of_showing_the_old_file() {
    let script = r#"<script>addEventListener("hf-seek", ({ detail }) => {
        if (detail.time > 0.1) document.querySelector("video").src = "b.mp4" })</script>"#;
    let project = Project::new(&page(0.3, &(clip("a.mp4", "") + script)))
        .with_media("a.mp4", &numbered(10))
        .with_media("b.mp4", &numbered(10));
    assert_says(&project.failure().await, "b.mp4 was put in a <video> after the page became ready");
}
