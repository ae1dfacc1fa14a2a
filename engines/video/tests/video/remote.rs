//! Remote files: fetched once through the rule, then frozen. The servers are the tests' own, on loopback.
#![allow(clippy::unwrap_used)]

use std::{fs, time::Duration};

use agentworks_sandbox::{Egress, HostPattern};
use agentworks_video::{Cache, Remote, preview};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
    sync::watch,
};

use crate::support::*;

/// A site that sends no CORS headers. Its picture has the colour last sent, and `/slow.js` outlasts the
/// page's patience.
async fn site() -> (String, watch::Sender<&'static str>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (paint, colour) = watch::channel("blue");
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut lines = BufReader::new(&mut stream).lines();
            let first = lines.next_line().await.unwrap().unwrap();
            while lines.next_line().await.unwrap().is_some_and(|line| !line.is_empty()) {}
            let found = |kind: &str, body: &[u8]| (format!("200 OK\r\nContent-Type: {kind}"), body.to_vec());
            let (head, body) = match first.split(' ').nth(1).unwrap() {
                "/latest" => ("302 Found\r\nLocation: /v2/main.js".to_owned(), Vec::new()),
                "/v2/main.js" => found("text/javascript", b"export { colour } from './part.js'"),
                "/v2/part.js" => found("text/javascript", b"export const colour = 'red'"),
                "/css?family=Far" => found(
                    "text/css",
                    b"@font-face { font-family: Far; src: url(far) } #styled { background: lime }",
                ),
                "/far" => found("font/ttf", &a_font()),
                "/picture" => {
                    let svg = format!(
                        r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9" fill="{}"/></svg>"#,
                        *colour.borrow()
                    );
                    found("image/svg+xml", svg.as_bytes())
                }
                "/slow.js" => {
                    tokio::time::sleep(Duration::from_secs(11)).await;
                    found("text/javascript", b"document.body.style.background = 'red'")
                }
                _ => ("404 Not Found".to_owned(), Vec::new()),
            };
            let head = format!("HTTP/1.1 {head}\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).await.unwrap();
        }
    });
    (url, paint)
}

fn a_font() -> Vec<u8> {
    let found = std::process::Command::new("fc-match").args(["-f", "%{file}", "Noto Sans"]).output().unwrap();
    fs::read(String::from_utf8(found.stdout).unwrap()).unwrap()
}

fn online(url: &str, body: &str) -> Project {
    let mut project = Project::new(&page(0.2, body));
    let egress = Egress::only(&[HostPattern::of_url(url).unwrap()]);
    project.job.remote = Some(Remote { egress, folder: project.job.root.with_file_name("frozen") });
    project
}

#[tokio::test]
async fn modules_styles_fonts_and_pictures_are_frozen_and_repeat_offline() {
    let (url, _) = site().await;
    let body = format!(
        r#"<link rel="stylesheet" href="{url}/css?family=Far">
<style>.band {{ display: block; width: 160px; height: 30px }}</style>
<div class="band" id="scripted"></div><div class="band" id="styled"></div><canvas class="band" id="pad"></canvas>
<img id="picture" src="{url}/picture" hidden>
<script type="module">
  import {{ colour }} from "{url}/latest";
  addEventListener("hf-seek", () => {{
    if (document.fonts.check("9px Far")) scripted.style.background = colour;
    pad.getContext("2d").drawImage(picture, 0, 0, 300, 150);
    pad.toDataURL();
  }});
</script>"#
    );
    let mut project = online(&url, &body);
    preview(&driver(), &project.job, &[0.1]).await.map_err(|error| error.to_string()).unwrap();
    project.job.remote.as_mut().unwrap().egress = Egress::default();
    project.render().await;
    let frame = project.frames().pop().unwrap();
    for (y, colour) in [(15, RED), (45, GREEN), (75, BLUE)] {
        assert_colour(&frame, 80, y, colour);
    }
}

#[tokio::test]
async fn cached_segments_follow_the_frozen_copy() {
    let (url, paint) = site().await;
    let mut project = online(&url, &format!(r#"<img class="fill" src="{url}/picture">"#));
    project.job.cache = Some(Cache::new(project.job.root.with_file_name("cache"), "test"));
    let frames = project.render().await.frames;
    paint.send("red").unwrap();
    assert_eq!(project.render().await.frames_reused, frames);
    assert_colour(&project.frames()[0], 80, 45, BLUE);

    fs::remove_dir_all(&project.job.remote.as_ref().unwrap().folder).unwrap();
    project.render().await;
    assert_colour(&project.frames()[0], 80, 45, RED);
}

#[tokio::test]
async fn a_slow_download_is_not_held_against_the_page() {
    let (url, _) = site().await;
    let project = online(&url, &format!(r#"<script src="{url}/slow.js"></script>"#));
    project.render().await;
    assert_colour(&project.frames()[0], 80, 45, RED);
}

#[tokio::test]
async fn what_is_not_fetched_fails_the_render_by_name() {
    let ((url, _), (other, _)) = (site().await, site().await);
    for (tag, address, cause) in [
        ("img", format!("{other}/picture"), "An administrator can allow"),
        ("img", format!("{url}/gone"), "status 404"),
        ("video", format!("{url}/clip.mp4"), "remote audio and video are not fetched"),
    ] {
        let message = online(&url, &format!(r#"<{tag} src="{address}"></{tag}>"#)).failure().await;
        assert_says(&message, &address);
        assert_says(&message, cause);
    }
}
