//! Chromium as a child process, and the DevTools messages on its pipe.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, PipeWriter, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Instant,
};

use command_fds::{CommandFdExt, FdMapping};
use serde_json::Value;
use tempfile::TempDir;

use super::Failure;

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // Our sandbox is around it, and Chromium's own cannot start in there.
    "--no-sandbox",
    "--no-zygote",
    // Nothing is drawn until we ask, and then all of it is.
    "--deterministic-mode",
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    "--disable-new-content-rendering-timeout",
    "--disable-threaded-animation",
    "--disable-checker-imaging",
    "--disable-image-animation-resync",
    "--disable-background-timer-throttling",
    "--disable-features=PaintHolding",
    // The same pixels on every machine.
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--force-color-profile=srgb",
    "--force-device-scale-factor=1",
    "--hide-scrollbars",
    "--mute-audio",
    // Software compositing keeps the whole frame in one buffer that we can read; WebGL still works.
    "--disable-gpu-compositing",
    "--ui-disable-partial-swap",
    "--use-gl=angle",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--force-gpu-mem-available-mb=2048",
];
/// Our scripts must read the rules of a remote style, and a remote picture must not taint a canvas. There
/// is nothing for origins to guard: the browser has no network and no cookies, and we answer every request.
const ONE_ORIGIN: &str = "--disable-web-security";
const LOG: &str = "stderr.log";

pub struct Pipe {
    process: Child,
    commands: PipeWriter,
    messages: Receiver<Value>,
    profile: TempDir,
}

impl Pipe {
    pub fn launch(chromium: &Path, has_remote: bool) -> Result<Self, Failure> {
        let profile = tempfile::tempdir()?;
        let (their_input, commands) = io::pipe()?;
        let (output, their_output) = io::pipe()?;
        // Chromium takes at most four.
        let raster_threads = thread::available_parallelism()?.get().min(4);
        let process = Command::new(chromium)
            .args(FLAGS)
            .args(has_remote.then_some(ONE_ORIGIN))
            .arg(format!("--num-raster-threads={raster_threads}"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .fd_mappings(vec![
                FdMapping { parent_fd: their_input.into(), child_fd: 3 },
                FdMapping { parent_fd: their_output.into(), child_fd: 4 },
            ])
            .map_err(io::Error::other)?
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(profile.path().join(LOG))?)
            .spawn()
            .map_err(|error| Failure::Browser(error.to_string()))?;

        let (sender, messages) = mpsc::sync_channel(256);
        thread::spawn(move || {
            let texts = BufReader::with_capacity(1 << 16, output).split(0).map_while(Result::ok);
            texts.filter_map(|text| parse(&text)).try_for_each(|message| sender.send(message))
        });
        Ok(Self { process, commands, messages, profile })
    }

    pub fn send(&mut self, message: &Value) -> Result<(), Failure> {
        let mut bytes = serde_json::to_vec(message)?;
        bytes.push(0);
        self.commands.write_all(&bytes).map_err(|_| self.ended())
    }

    /// `None` when `deadline` passes first.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<Value>, Failure> {
        let Some(patience) = deadline.checked_duration_since(Instant::now()) else { return Ok(None) };
        match self.messages.recv_timeout(patience) {
            Ok(message) => Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.ended()),
        }
    }

    fn ended(&self) -> Failure {
        let log = fs::read_to_string(self.profile.path().join(LOG)).unwrap_or_default();
        Failure::Browser(log.lines().next_back().unwrap_or("it ended without a word").to_owned())
    }
}

/// A page's strings may hold half a surrogate pair, which JSON allows and Rust does not. Such a
/// message may report an error, so it is kept with its escapes spelled out.
fn parse(text: &[u8]) -> Option<Value> {
    let spelled_out = || String::from_utf8_lossy(text).replace("\\ud", "\\\\ud");
    serde_json::from_slice(text).or_else(|_| serde_json::from_str(&spelled_out())).ok()
}

impl Drop for Pipe {
    fn drop(&mut self) {
        // Debian starts Chromium from a script, so a kill alone could miss it.
        let _ = self.send(&serde_json::json!({ "id": 0, "method": "Browser.close" }));
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
