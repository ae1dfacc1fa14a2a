//! Raw capture and screenshots are held to the same picture, whoever runs them.

use std::{
    env, fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Command,
};

use agentworks_video::{Capture, render, render_by_screenshots};

use crate::support::*;

const NOBODY: u32 = 65534;
const BODY: &str = r#"<div class="fill" style="background:linear-gradient(90deg,red 50%,blue 50%)"></div>
<div class="fill" style="top:70%;background:lime" data-start="0.1" data-duration="0.1"></div>
<div class="fill" style="height:16px;background:#000"></div>
<div class="fill" style="height:16px;background:#fff;animation:grow 0.2s linear both"></div>
<p style="position:fixed;top:30%;left:10px;margin:0;font:20px Inter;rotate:-8deg">Both ways</p>
<style>@keyframes grow { from { width: 0 } to { width: 120px } }</style>"#;

#[tokio::test]
async fn both_ways_give_the_right_picture_at_landscape_portrait_and_odd_sizes() {
    for (width, height) in [(320, 180), (180, 320), (333, 187)] {
        let size = format!(r#"data-width="{width}" data-height="{height}""#);
        let project = Project::new(&page(0.2, BODY).replace(r#"data-width="160" data-height="90""#, &size));
        let (right, bottom) = (width / 2 * 2 - 1, height / 2 * 2 - 1);
        let inspect = || {
            let frames = project.frames();
            assert_eq!(frames.iter().map(bar_width).collect::<Vec<_>>(), [0, 20, 40, 60, 80, 100]);
            assert_eq!(frames[0].dimensions(), (right + 1, bottom + 1));
            assert_colour(&frames[2], 0, bottom, RED);
            assert_colour(&frames[2], right, bottom, BLUE);
            assert_colour(&frames[3], right, bottom, GREEN);
            frames
        };
        assert_eq!(render(&driver(), &project.job, |_| {}).await.unwrap().capture, Capture::Raw);
        let raw = inspect();
        assert_ne!(
            render_by_screenshots(&driver(), &project.job, |_| {}).await.unwrap().capture,
            Capture::Raw
        );
        assert!(inspect() == raw, "the two differ at {width}x{height}");
    }
}

/// Root runs the test above again as an ordinary user, and an ordinary user as root of a namespace.
#[test]
fn both_ways_also_work_for_the_other_kind_of_user() {
    let folder = tempfile::tempdir().unwrap();
    let tests = folder.path().join("tests");
    fs::copy(env::current_exe().unwrap(), &tests).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();

    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let mut command = Command::new(if is_root { "env" } else { "unshare" });
    if is_root {
        command.uid(NOBODY).gid(NOBODY);
    } else {
        command.arg("--map-root-user");
    }
    let run = command.arg(tests).arg("capture::both_ways_give").current_dir(&folder).output().unwrap();
    assert_says(&String::from_utf8_lossy(&run.stdout), "test result: ok. 1 passed");
}
