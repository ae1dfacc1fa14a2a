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
    page::{Page, Visit},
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

/// Work for a browser that films.
enum Step {
    /// Nothing before this frame will be filmed, so an idle browser can play up to it.
    Approach(u32),
    Film(Range<u32>),
}

/// A finished segment: its first frame, its file, and what passing through it showed.
type Made = (u32, PathBuf, Pass);

impl Reel<'_> {
    /// `stage` and `scout` are at the start.
    pub fn make(&self, stage: Stage, scout: Option<Page>) -> Result<Picture, Failure> {
        let (segments, mut spare) = (self.segments(), Some(stage));
        let (to_film, steps) = mpsc::channel();
        let steps = Mutex::new(steps);
        let next_step = || steps.lock().ok()?.recv().ok();
        let (mut made, frames_reused) = thread::scope(|scope| {
            let workers: Vec<_> = (0..self.browsers(segments.len()))
                .map(|_| {
                    let stage = spare.take();
                    scope.spawn(move || self.film(stage, iter::from_fn(next_step)))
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
            File::create(family(self.order, self.started))?;
        }

        made.sort_by_key(|(start, ..)| *start);
        let (files, samples): (Vec<_>, Vec<_>) =
            made.into_iter().map(|(_, file, pass)| (file, pass.samples)).unzip();
        Ok(Picture { files, frames_reused, text_findings: legibility::findings(&samples.concat()) })
    }

    /// Returns the segments that the cache has. Each other one goes to be filmed as soon as it is known.
    fn look_up(
        &self,
        mut scout: Option<Page>,
        segments: &[Range<u32>],
        to_film: mpsc::Sender<Step>,
    ) -> Result<Vec<Made>, Failure> {
        let (mut keys, mut found, mut has_missed) = (Keys::new(self.order, self.started), Vec::new(), false);
        for frames in segments {
            let look = |page: &mut Page| {
                self.visit(page, frames.clone()).map(|visits| self.pass(page, &mut keys, frames, visits))
            };
            let pass = scout.as_mut().map(look).transpose()?;
            let file =
                pass.as_ref().and_then(|pass| pass.key.as_deref()).map(cached).filter(|file| touch(file));
            let step = if let Some((file, pass)) = file.zip(pass) {
                self.advance(frames.len() as u32);
                found.push((frames.start, file, pass));
                Step::Approach(frames.end)
            } else {
                has_missed = true;
                Step::Film(frames.clone())
            };
            // After the first miss the browsers have better to do. The receiver outlives this function.
            if !has_missed || matches!(step, Step::Film(_)) {
                let _ = to_film.send(step);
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

    /// Takes `steps`, which come in order, with one browser and one encoder.
    fn film(&self, stage: Option<Stage>, steps: impl Iterator<Item = Step>) -> Result<Vec<Made>, Failure> {
        let mut stage = match stage {
            Some(stage) => stage,
            None => Stage::open(self.order, self.capture)?.0,
        };
        let folder = tempfile::tempdir_in(&self.order.scratch)?.keep();
        let mut encoder = Encoder::start(self.order, &folder, stage.has_footage())?;
        let mut keys = Keys::new(self.order, self.started);
        let mut passes = Vec::new();
        for step in steps {
            let frames = match step {
                Step::Approach(frame) => {
                    stage.page().play_until(frame)?;
                    continue;
                }
                Step::Film(frames) => frames,
            };
            let mut visits = Vec::new();
            for frame in frames.clone() {
                visits.extend(self.visit(stage.page(), frame..frame + 1)?);
                stage.shoot(&mut encoder, frame == frames.start)?;
                self.advance(1);
            }
            passes.push((frames.start, self.pass(stage.page(), &mut keys, &frames, visits)));
        }
        if passes.is_empty() {
            return Ok(Vec::new());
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

    fn visit(&self, page: &mut Page, frames: Range<u32>) -> Result<Vec<Visit>, Failure> {
        page.visit(frames, self.order.reuse, |frame| legibility::is_sampled(frame, self.order.fps))
    }

    /// Sums up the `visits` to a segment that `page` has just been through.
    fn pass(&self, page: &Page, keys: &mut Keys<'_>, frames: &Range<u32>, visits: Vec<Visit>) -> Pass {
        let (mut prints, mut samples) = (Vec::new(), Vec::new());
        for (frame, Visit { print, sightings }) in frames.clone().zip(visits) {
            prints.push(print);
            samples.extend(sightings.map(|sightings| legibility::sample(sightings, frame, self.order.fps)));
        }
        Pass { key: self.order.reuse.then(|| keys.segment(frames, &prints, page.used())), samples }
    }

    pub fn advance(&self, frames: u32) {
        let frames_done = self.done.fetch_add(frames, Ordering::Relaxed) + frames;
        report(&Message::Progress(Progress { frames_done, frames: self.frames }));
    }
}

pub fn segment_frames(fps: f64) -> u32 {
    (SEGMENT_SECONDS * fps).round() as u32
}

/// A page in which to look for cached segments. It takes a second browser, because a page need not look the
/// same when it is wound back, so a first render has none.
pub fn scout(order: &Order, started: SystemTime) -> Result<Option<Page>, Failure> {
    if !order.reuse || !touch(&family(order, started)) {
        return Ok(None);
    }
    let mut page = Page::blank(order)?;
    page.load(order)?;
    Ok(Some(page))
}

/// The file that says that a render like this one has filled the cache.
fn family(order: &Order, started: SystemTime) -> PathBuf {
    cached(&Keys::new(order, started).family())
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
