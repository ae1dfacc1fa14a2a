//! One ffmpeg that plays one clip forwards, and writes just the frames that the film will show.

use std::{
    fs::File,
    io::{self, ErrorKind, Read},
    mem,
    os::unix::fs::FileExt,
    process::{Child, ChildStdout, Command, Stdio},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

use nix::fcntl::{FcntlArg, fcntl};

use super::{colour::Conversion, source::Source};
use crate::{
    Size,
    driver::{Failure, planes},
    programs::Ffmpeg,
};

/// Containers round timestamps, WebM to the millisecond, and a position just short of one would show the
/// frame before. Not a round number, so that no frame of a usual rate falls exactly on the edge.
const NUDGE_SECONDS: f64 = 0.001_013_7;
/// Further ahead than this, a new seek is quicker than reading on.
const MAX_SKIPPED_FRAMES: f64 = 45.0;
/// So that ffmpeg decodes on while the page is being drawn.
const FRAMES_AHEAD: usize = 2;
/// How ffmpeg words a file that was cut short, which it otherwise takes for the end.
const TRUNCATED: [&str; 2] = ["partial file", "ended prematurely"];

/// Everything but the position that decides which pixels come out.
#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    /// Seconds of the file for each frame of the film.
    pub step: f64,
    pub size: Size,
    pub is_enlarged: bool,
}

pub struct Decoder {
    source: Arc<Source>,
    settings: Settings,
    conversion: Conversion,
    ffmpeg: Child,
    /// Frames as they have been read, and the way back for their buffers.
    ahead: Receiver<io::Result<Vec<u8>>>,
    used: Sender<Vec<u8>>,
    log: File,
    /// The position of the first frame, and how many frames have been read after it.
    start: f64,
    steps: u32,
    frame: Vec<u8>,
}

impl Decoder {
    /// A decoder that is at the frame on show at `position`.
    pub fn open(
        programs: &Ffmpeg,
        source: &Arc<Source>,
        settings: Settings,
        position: f64,
    ) -> Result<Self, Failure> {
        // A seek can land late: some containers have no index, and others index by decoding time.
        let mut margin = 0.0;
        loop {
            let from = position - margin;
            let mut decoder = Self::start(programs, source, settings, position, from)?;
            let outcome = decoder.read();
            let is_in_time = |first| first <= source.origin + position + NUDGE_SECONDS;
            if from <= 0.0 || (outcome.is_ok() && decoder.first_timestamp().is_some_and(is_in_time)) {
                return outcome.map(|_| decoder);
            }
            margin = margin * 4.0 + 1.0;
        }
    }

    /// Reads on to `position` and says whether the picture changed. `None` if that takes a new decoder.
    pub fn advance(&mut self, settings: Settings, position: f64) -> Result<Option<bool>, Failure> {
        let ahead = (position - self.position()) / settings.step;
        let is_on_a_frame = (ahead - ahead.round()).abs() < 1e-6;
        if settings != self.settings || !is_on_a_frame || !(0.0..=MAX_SKIPPED_FRAMES).contains(&ahead.round())
        {
            return Ok(None);
        }
        let mut changed = false;
        for _ in 0..ahead.round() as u32 {
            self.steps += 1;
            changed |= self.read()?;
        }
        Ok(Some(changed))
    }

    /// Writes the current frame as BGRA.
    pub fn pixels(&self, bgra: &mut [u8]) -> io::Result<()> {
        self.conversion.finish(&self.frame, self.settings.size, bgra)
    }

    /// The current frame, if it came as planes in the film's own coding.
    pub fn planes(&self) -> Option<&[u8]> {
        matches!(self.conversion, Conversion::Planes(planes::FILM)).then_some(&self.frame)
    }

    pub fn size(&self) -> Size {
        self.settings.size
    }

    fn start(
        programs: &Ffmpeg,
        source: &Arc<Source>,
        settings: Settings,
        position: f64,
        from: f64,
    ) -> Result<Self, Failure> {
        let picture = source.picture()?;
        let (convert, conversion) = Conversion::plan(picture, settings.size, settings.is_enlarged);
        let filters = [
            // The log is told when the first decoded frame is.
            "settb=1/1000000000,metadata=add:key=first:value=1:enable='eq(n,0)'",
            r"metadata=print:key=first:direct=1:file='pipe\:2'",
            "tpad=stop=-1:stop_mode=clone",
            // Each frame is stamped with the first step at which it is due, and the latest one due wins.
            &format!("setpts=ceil((T-({}))/{})/TB", source.origin + position + NUDGE_SECONDS, settings.step),
            "fps=1:start_time=0",
            &convert,
        ];
        let threads = thread::available_parallelism()?.get().min(4).to_string();
        let mut command = Command::new(&programs.ffmpeg);
        command.args(["-nostdin", "-v", "error", "-threads", &threads, "-filter_threads", &threads]);
        // A call's recording changes size as it goes, and new filters would start counting again.
        command.args(["-reinit_filter", "0"]);
        // In a stream without an index, errors after a seek are normal.
        if ["mov", "matroska"].iter().any(|name| source.header.format.format_name.starts_with(name)) {
            command.arg("-xerror");
        }
        // ffmpeg's own decoders for these drop the alpha.
        match picture.codec_name.as_str() {
            "vp8" if picture.has_alpha() => command.args(["-c:v", "libvpx"]),
            "vp9" if picture.has_alpha() => command.args(["-c:v", "libvpx-vp9"]),
            _ => &mut command,
        };
        let log = tempfile::tempfile()?;
        let mut ffmpeg = command
            .args(source.input(from))
            .args(["-map", &format!("0:{}", picture.index), "-vf", &filters.join(",")])
            .args(["-threads", "1", "-f", "rawvideo", "-"])
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?)
            .spawn()?;
        let output = ffmpeg.stdout.take().ok_or_else(|| Failure::Ffmpeg("it has no output".to_owned()))?;
        // Only for speed: a frame is fifty times the default size.
        let _ = fcntl(&output, FcntlArg::F_SETPIPE_SZ(1 << 20));
        let frame = vec![0; conversion.frame_bytes(settings.size)];
        let (ahead, used) = read_ahead(output, frame.len());
        let source = source.clone();
        Ok(Self { source, settings, conversion, ffmpeg, ahead, used, log, start: position, steps: 0, frame })
    }

    fn position(&self) -> f64 {
        self.start + f64::from(self.steps) * self.settings.step
    }

    /// Takes the next frame, and says whether it differs from the last.
    fn read(&mut self) -> Result<bool, Failure> {
        let next = self.ahead.recv().map_err(io::Error::other)?;
        let log = self.log();
        match next {
            Ok(frame) if !TRUNCATED.iter().any(|words| log.contains(words)) => {
                let changed = frame != self.frame;
                let _ = self.used.send(mem::replace(&mut self.frame, frame));
                return Ok(changed);
            }
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(error.into()),
            // The last frame repeats for ever, so any end is a failure.
            _ => {}
        }
        let complaint = log.lines().find(|line| !line.starts_with("frame:") && !line.starts_with("first="));
        let cause = complaint.and_then(|line| line.rsplit("] ").next()).unwrap_or("no frame came out");
        let (path, seconds) = (self.source.path.to_string(), self.position());
        Err(Failure::Damaged { path, seconds, cause: cause.chars().take(200).collect() })
    }

    fn first_timestamp(&self) -> Option<f64> {
        let nanoseconds: f64 = self.log().split_once(" pts:")?.1.split_whitespace().next()?.parse().ok()?;
        Some(nanoseconds / 1e9)
    }

    fn log(&self) -> String {
        let mut bytes = vec![0; 1 << 16];
        // Without moving the offset, which ffmpeg shares.
        let length = self.log.read_at(&mut bytes, 0).unwrap_or(0);
        String::from_utf8_lossy(&bytes[..length]).into_owned()
    }
}

/// Starts a thread that fills each buffer that it is handed back.
fn read_ahead(mut output: ChildStdout, length: usize) -> (Receiver<io::Result<Vec<u8>>>, Sender<Vec<u8>>) {
    let ((filled, ahead), (used, empty)) = (mpsc::channel(), mpsc::channel());
    let buffers = (0..FRAMES_AHEAD).map(move |_| vec![0; length]).chain(empty);
    thread::spawn(move || {
        buffers
            .into_iter()
            .try_for_each(|mut frame| filled.send(output.read_exact(&mut frame).map(|()| frame)))
    });
    (ahead, used)
}

impl Drop for Decoder {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait());
    }
}
