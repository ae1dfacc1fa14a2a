//! One ffmpeg that plays one clip forwards, and writes just the frames that the film will show.

use std::{
    fs::File,
    io::{ErrorKind, Read},
    mem,
    os::unix::fs::FileExt,
    process::{Child, ChildStdout, Command, Stdio},
    sync::Arc,
    thread,
};

use nix::fcntl::{FcntlArg, fcntl};

use super::{colour::Conversion, source::Source};
use crate::{Size, driver::Failure, programs::Ffmpeg};

/// Containers round timestamps, WebM to the millisecond, and a position just short of one would show the
/// frame before. Not a round number, so that no frame of a usual rate falls exactly on the edge.
const NUDGE_SECONDS: f64 = 0.001_013_7;
/// Further ahead than this, a new seek is quicker than reading on.
const MAX_SKIPPED_FRAMES: f64 = 45.0;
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
    output: ChildStdout,
    log: File,
    /// The position of the first frame, and how many frames have been read after it.
    start: f64,
    steps: u32,
    frame: Vec<u8>,
    previous: Vec<u8>,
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
                return outcome.map(|()| decoder);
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
            self.read()?;
            changed |= self.frame != self.previous;
        }
        Ok(Some(changed))
    }

    /// Writes the current frame as BGRA.
    pub fn pixels(&self, bgra: &mut [u8]) -> Result<(), Failure> {
        Ok(self.conversion.finish(&self.frame, self.settings.size, bgra)?)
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
        let (source, previous) = (source.clone(), frame.clone());
        Ok(Self {
            source,
            settings,
            conversion,
            ffmpeg,
            output,
            log,
            start: position,
            steps: 0,
            frame,
            previous,
        })
    }

    fn position(&self) -> f64 {
        self.start + f64::from(self.steps) * self.settings.step
    }

    fn read(&mut self) -> Result<(), Failure> {
        mem::swap(&mut self.frame, &mut self.previous);
        // The last frame repeats for ever, so any end is a failure.
        let has_ended = match self.output.read_exact(&mut self.frame) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => true,
            outcome => outcome.map(|()| false)?,
        };
        let log = self.log();
        if !has_ended && !TRUNCATED.iter().any(|words| log.contains(words)) {
            return Ok(());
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

impl Drop for Decoder {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait());
    }
}
