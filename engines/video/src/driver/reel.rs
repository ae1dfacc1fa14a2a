//! Makes the picture as two-second segments: finds those that the cache has, and films the rest.

use std::{
    fs::{self, File},
    ops::Range,
    path::{Path, PathBuf},
    sync::atomic::{AtomicU32, Ordering},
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

impl Reel<'_> {
    /// `stage` is at the start.
    pub fn make(&self, mut stage: Stage) -> Result<Picture, Failure> {
        let segments = self.segments();
        let family = cached(&Keys::new(self.order, self.started).family());
        let mut made: Vec<Option<(PathBuf, Pass)>> = segments.iter().map(|_| None).collect();
        let mut frames_reused = 0;

        // Looking costs a pass through the page and a second browser, so a first render does not.
        let stage = if self.order.reuse && touch(&family) {
            thread::scope(|scope| {
                // A page need not look the same when it is wound back, so filming gets a fresh one.
                let fresh = scope.spawn(|| Stage::open(self.order, self.capture));
                let mut keys = Keys::new(self.order, self.started);
                for (frames, made) in segments.iter().zip(&mut made) {
                    let pass = self.pass(&mut stage, &mut keys, frames, None)?;
                    if let Some(file) = pass.key.as_deref().map(cached).filter(|file| touch(file)) {
                        *made = Some((file, pass));
                        frames_reused += frames.len() as u32;
                        self.advance(frames.len() as u32);
                    }
                }
                drop(stage);
                joined(fresh).map(|(stage, _)| stage)
            })?
        } else {
            stage
        };

        let missing: Vec<&Range<u32>> =
            segments.iter().zip(&made).filter(|(_, made)| made.is_none()).map(|(frames, _)| frames).collect();
        let mut filmed = self.film_in_parallel(Some(stage), &missing)?.into_iter();
        let (files, passes): (Vec<_>, Vec<_>) =
            made.into_iter().filter_map(|made| made.or_else(|| filmed.next())).unzip();
        if self.order.reuse {
            File::create(family)?;
        }
        let samples: Vec<_> = passes.into_iter().flat_map(|pass| pass.samples).collect();
        Ok(Picture { files, frames_reused, text_findings: legibility::findings(&samples) })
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

    fn film_in_parallel(
        &self,
        mut stage: Option<Stage>,
        segments: &[&Range<u32>],
    ) -> Result<Vec<(PathBuf, Pass)>, Failure> {
        let cores = thread::available_parallelism()?.get();
        let worthwhile =
            (cores / CORES_A_BROWSER).min(segments.len() / LEAST_SEGMENTS_A_BROWSER).min(MAX_BROWSERS);
        let browsers = self.order.browsers.unwrap_or(worthwhile).max(1);
        thread::scope(|scope| {
            let shares = segments.chunks(segments.len().div_ceil(browsers).max(1));
            let workers: Vec<_> = shares
                .map(|share| {
                    let stage = stage.take();
                    scope.spawn(move || self.film(stage, share))
                })
                .collect();
            let mut filmed = Vec::new();
            for worker in workers {
                filmed.extend(joined(worker)?);
            }
            Ok(filmed)
        })
    }

    /// Films `segments`, which are in order, with one browser and one encoder.
    fn film(&self, stage: Option<Stage>, segments: &[&Range<u32>]) -> Result<Vec<(PathBuf, Pass)>, Failure> {
        let mut stage = match stage {
            Some(stage) => stage,
            None => Stage::open(self.order, self.capture)?.0,
        };
        let folder = tempfile::tempdir_in(&self.order.scratch)?.keep();
        let mut encoder = Encoder::start(self.order, &folder)?;
        let mut keys = Keys::new(self.order, self.started);
        let (mut passes, mut next) = (Vec::new(), 0);
        for frames in segments {
            skip(&mut stage, next..frames.start)?;
            passes.push(self.pass(&mut stage, &mut keys, frames, Some(&mut encoder))?);
            next = frames.end;
        }
        // Nothing enters the cache until its capture has been checked.
        stage.verify()?;
        drop(stage);
        encoder.finish()?;

        let keep = |(number, pass): (usize, Pass)| {
            let file = Encoder::segment(&folder, number);
            let Some(kept) = pass.key.as_deref().map(cached) else { return Ok((file, pass)) };
            File::open(&file)?.sync_data()?;
            fs::rename(file, &kept)?;
            Ok((kept, pass))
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
