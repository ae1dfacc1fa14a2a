//! A scratch project, and ffmpeg as an independent witness of what a video holds.
#![allow(clippy::unwrap_used)]

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use agentworks_video::{Driver, RenderJob, Rendered, render};
use image::RgbImage;
use tempfile::TempDir;

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const BLACK: [u8; 3] = [0, 0, 0];
pub const WHITE: [u8; 3] = [255, 255, 255];

pub fn driver() -> Driver {
    let arguments = ["render_driver", "--exact", "--ignored", "--nocapture", "--quiet"];
    Driver { program: env::current_exe().unwrap(), arguments: arguments.map(String::from).into() }
}

/// A black 160x90 page that lasts `seconds`, in which `.fill` covers the frame.
pub fn page(seconds: f64, body: &str) -> String {
    format!(
        r#"<!doctype html>
<html><head><style>body {{ margin: 0; background: #000; color: #fff }} .fill {{ position: fixed; inset: 0; width: 100%; height: 100% }}</style></head>
<body><div data-composition-id="main" data-width="160" data-height="90" data-start="0" data-duration="{seconds}">
{body}
</div></body></html>"#
    )
}

pub struct Project {
    folder: TempDir,
    pub job: RenderJob,
}

impl Project {
    pub fn new(html: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("out")).unwrap();
        let job = RenderJob {
            root: folder.path().join("root"),
            output: folder.path().join("out/video.mp4"),
            ..RenderJob::default()
        };
        Self { folder, job }.with("index.html", html)
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.place(path), content).unwrap();
        self
    }

    /// Adds a file that ffmpeg makes from `arguments`.
    pub fn with_media(self, path: &str, arguments: &str) -> Self {
        make(&self.place(path), arguments);
        self
    }

    pub async fn render(&self) -> Rendered {
        render(&driver(), &self.job, |_| {}).await.map_err(|error| error.to_string()).unwrap()
    }

    /// The message of a render that fails, and leaves nothing behind.
    pub async fn failure(&self) -> String {
        let message = render(&driver(), &self.job, |_| {}).await.unwrap_err().to_string();
        assert_eq!(self.files_made(), 0);
        message
    }

    pub fn files_made(&self) -> usize {
        fs::read_dir(self.folder.path().join("out")).unwrap().count()
    }

    /// The output's frames, converted by the colour tags that it carries.
    pub fn frames(&self) -> Vec<RgbImage> {
        let size = self.probe("v", "width,height");
        let (width, height) = size.split_once(',').unwrap();
        let (width, height): (u32, u32) = (width.parse().unwrap(), height.parse().unwrap());
        let bytes = self.decode("-sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo");
        let frames = bytes.chunks((width * height * 3) as usize);
        frames.map(|frame| RgbImage::from_raw(width, height, frame.to_vec()).unwrap()).collect()
    }

    /// The output's left channel at 48 kHz.
    pub fn samples(&self) -> Vec<f32> {
        let bytes = self.decode("-af pan=mono|c0=c0 -f f32le");
        bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)).collect()
    }

    pub fn probe(&self, stream: &str, entries: &str) -> String {
        let arguments =
            format!("-v error -select_streams {stream} -show_entries stream={entries} -of csv=p=0");
        let text = run(Command::new("ffprobe").args(arguments.split(' ')).arg(&self.job.output));
        String::from_utf8(text).unwrap().trim().to_owned()
    }

    fn decode(&self, options: &str) -> Vec<u8> {
        run(ffmpeg().arg("-i").arg(&self.job.output).args(options.split(' ')).arg("-"))
    }

    fn place(&self, path: &str) -> PathBuf {
        let path = self.job.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

pub fn make(file: &Path, arguments: &str) {
    run(ffmpeg().args(arguments.split_whitespace()).arg(file));
}

#[track_caller]
pub fn assert_colour(frame: &RgbImage, x: u32, y: u32, expected: [u8; 3]) {
    let found = frame.get_pixel(x, y).0;
    let close = found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 4);
    assert!(close, "at {x},{y} expected {expected:?} and found {found:?}");
}

#[track_caller]
pub fn assert_says(message: &str, words: &str) {
    assert!(message.contains(words), "expected {words:?} in {message:?}");
}

/// How many pixels of the top row are bright: the width of a white bar on black.
pub fn bar_width(frame: &RgbImage) -> u32 {
    (0..frame.width()).filter(|&x| frame.get_pixel(x, 0)[1] > 128).count() as u32
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-y"]);
    command
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
