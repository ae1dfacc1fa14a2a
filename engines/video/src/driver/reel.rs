//! Makes the picture as two-second segments: finds those that the cache has, and films the rest.

use std::{
    fs::{self, File},
    iter,
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
    time::SystemTime,
};

use super::{
    Failure,
    encoder::Encoder,
    keys::Keys,
    legibility::{self, Sighting},
    report,
    stage::Stage,
};
use crate::{
    Capture, Format, Progress, TextFinding,
    protocol::{CACHE, Message, Order},
};

const SEGMENT_SECONDS: f64 = 2.0;
/// A browser and its encoder keep about this many cores busy.
const CORES_A_BROWSER: usize = 2;
const MAX_BROWSERS: usize = 6;
/// Less is not worth starting a browser for.
const LEAST_SEGMENTS_A_BROWSER: usize = 2;
const FINGERPRINT: &str = "import('/_lib/fingerprint.js').then((page) => page.fingerprint())";

pub struct Reel<'a> {
    pub order: &'a Order,
    pub capture: &'a Capture,
    pub frames: u32,
    /// A time before the page read any file.
    pub started: SystemTime,
    pub done: AtomicU32,
}

pub struct Picture {
    /// In order. Joined end to end they are the video track.
    pub files: Vec<PathBuf>,
    pub frames_reused: u32,
    pub text_findings: Vec<TextFinding>,
}

/// What passing through a segment showed.
struct Pass {
    key: Option<String>,
    samples: Vec<Vec<Sighting>>,
}

/// A finished segment: its first frame, its file, and what passing through it showed.
type Made = (u32, PathBuf, Pass);

impl Reel<'_> {
    /// `stage` is at the start.
    pub fn make(&self, stage: Stage) -> Result<Picture, Failure> {
        let segments = self.segments();
        let family = cached(&Keys::new(self.order, self.started).family());
        // Looking costs a pass through the page and a second browser, because a page need not look the
        // same when it is wound back. So a first render does not look.
        let looks = self.order.reuse && touch(&family);
        let (scout, mut spare) = if looks { (Some(stage), None) } else { (None, Some(stage)) };

        let (to_film, missing) = mpsc::channel();
        let missing = Mutex::new(missing);
        let next_missing = || missing.lock().ok()?.recv().ok();
        let (mut made, frames_reused) = thread::scope(|scope| {
            let workers: Vec<_> = (0..self.browsers(segments.len()))
                .map(|_| {
                    let stage = spare.take();
                    scope.spawn(move || self.film(stage, iter::from_fn(next_missing)))
                })
                .collect();
            let mut made = self.look_up(scout, &segments, to_film)?;
            let is_reused = |frames: &&Range<u32>| made.iter().any(|(start, ..)| *start == frames.start);
            let frames_reused = segments.iter().filter(is_reused).map(|frames| frames.len() as u32).sum();
            for worker in workers {
                made.extend(joined(worker)?);
            }
            Ok::<_, Failure>((made, frames_reused))
        })?;
        if self.order.reuse {
            File::create(family)?;
        }

        made.sort_by_key(|(start, ..)| *start);
        let (files, samples): (Vec<_>, Vec<_>) =
            made.into_iter().map(|(_, file, pass)| (file, pass.samples)).unzip();
        Ok(Picture { files, frames_reused, text_findings: legibility::findings(&samples.concat()) })
    }

    /// Returns the segments that the cache has. Each other one goes to be filmed as soon as it is known.
    fn look_up(
        &self,
        mut scout: Option<Stage>,
        segments: &[Range<u32>],
        to_film: mpsc::Sender<Range<u32>>,
    ) -> Result<Vec<Made>, Failure> {
        let (mut keys, mut found) = (Keys::new(self.order, self.started), Vec::new());
        for frames in segments {
            let pass = scout.as_mut().map(|stage| self.pass(stage, &mut keys, frames, None)).transpose()?;
            let file =
                pass.as_ref().and_then(|pass| pass.key.as_deref()).map(cached).filter(|file| touch(file));
            if let Some((file, pass)) = file.zip(pass) {
                self.advance(frames.len() as u32);
                found.push((frames.start, file, pass));
            } else {
                // The receiver outlives this function.
                let _ = to_film.send(frames.clone());
            }
        }
        Ok(found)
    }

    /// A WebM file cannot be joined from parts as they are, so it is one segment.
    fn segments(&self) -> Vec<Range<u32>> {
        let length =
            if self.order.format == Format::Webm { self.frames } else { segment_frames(self.order.fps) };
        (0..self.frames)
            .step_by(length as usize)
            .map(|start| start..self.frames.min(start + length))
            .collect()
    }

    fn browsers(&self, segments: usize) -> usize {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let worthwhile = (cores / CORES_A_BROWSER).min(segments / LEAST_SEGMENTS_A_BROWSER).min(MAX_BROWSERS);
        self.order.browsers.unwrap_or(worthwhile).max(1)
    }

    /// Films `segments`, which come in order, with one browser and one encoder.
    fn film(
        &self,
        stage: Option<Stage>,
        segments: impl Iterator<Item = Range<u32>>,
    ) -> Result<Vec<Made>, Failure> {
        let mut stage = match stage {
            Some(stage) => stage,
            None => Stage::open(self.order, self.capture)?.0,
        };
        let mut segments = segments.peekable();
        if segments.peek().is_none() {
            return Ok(Vec::new());
        }
        let folder = tempfile::tempdir_in(&self.order.scratch)?.keep();
        let mut encoder = Encoder::start(self.order, &folder)?;
        let mut keys = Keys::new(self.order, self.started);
        let (mut passes, mut next) = (Vec::new(), 0);
        for frames in segments {
            skip(&mut stage, next..frames.start)?;
            passes.push((frames.start, self.pass(&mut stage, &mut keys, &frames, Some(&mut encoder))?));
            next = frames.end;
        }
        // Nothing enters the cache until its capture has been checked.
        stage.verify()?;
        drop(stage);
        encoder.finish()?;

        let keep = |(number, (start, pass)): (usize, (u32, Pass))| {
            let file = Encoder::segment(&folder, number);
            let Some(kept) = pass.key.as_deref().map(cached) else { return Ok((start, file, pass)) };
            File::open(&file)?.sync_data()?;
            fs::rename(file, &kept)?;
            Ok((start, kept, pass))
        };
        passes.into_iter().enumerate().map(keep).collect()
    }

    /// Steps through one segment, and films it if there is an encoder.
    fn pass(
        &self,
        stage: &mut Stage,
        keys: &mut Keys<'_>,
        frames: &Range<u32>,
        mut encoder: Option<&mut Encoder>,
    ) -> Result<Pass, Failure> {
        let (mut prints, mut samples) = (Vec::new(), Vec::new());
        for frame in frames.clone() {
            stage.seek(frame)?;
            if self.order.reuse {
                prints.push(serde_json::from_value(stage.evaluate(FINGERPRINT)?)?);
            }
            if legibility::is_sampled(frame, self.order.fps) {
                samples.push(legibility::sample(stage, frame, self.order.fps)?);
            }
            if let Some(encoder) = encoder.as_deref_mut() {
                stage.shoot(encoder, frame == frames.start)?;
                self.advance(1);
            }
        }
        Ok(Pass {
            key: self.order.reuse.then(|| keys.segment(frames, &prints, stage.page().files())),
            samples,
        })
    }

    pub fn advance(&self, frames: u32) {
        let frames_done = self.done.fetch_add(frames, Ordering::Relaxed) + frames;
        report(&Message::Progress(Progress { frames_done, frames: self.frames }));
    }
}

pub fn segment_frames(fps: f64) -> u32 {
    (SEGMENT_SECONDS * fps).round() as u32
}

/// The page plays the frames between two seeks itself. In strides, so that none outlasts our patience.
pub fn skip(stage: &mut Stage, frames: Range<u32>) -> Result<(), Failure> {
    frames.step_by(30).try_for_each(|frame| stage.seek(frame))
}

pub fn joined<T>(worker: thread::ScopedJoinHandle<'_, Result<T, Failure>>) -> Result<T, Failure> {
    worker.join().map_err(|_| std::io::Error::other("a thread panicked"))?
}

fn cached(key: &str) -> PathBuf {
    Path::new(CACHE).join(key)
}

/// Marks a file as just used, and says whether it is there.
fn touch(file: &Path) -> bool {
    File::open(file).and_then(|file| file.set_modified(SystemTime::now())).is_ok()
}
