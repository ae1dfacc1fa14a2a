//! The program that runs inside the sandbox, beside Chromium and ffmpeg.
//!
//! It is in there because raw capture reads the browser's memory, and because it opens whatever
//! files the page asks for.

mod browser;
mod camera;
mod encoder;
mod failure;
mod framebuffer;
mod library;
mod mix;
mod page;
mod pipe;
mod site;
mod stage;

use std::{
    io::{self, Write},
    ops::Range,
    path::Path,
    process::ExitCode,
};

use self::{encoder::Encoder, failure::Failure, stage::Stage};
use crate::{
    Capture, Progress, Rendered, composition,
    protocol::{Message, OUTPUT, Order},
};

/// Takes one order on standard input and reports on standard output. It needs no async runtime.
pub fn main() -> ExitCode {
    let order = serde_json::from_reader(io::stdin().lock()).map_err(Failure::from);
    match order.and_then(|order| render(&order)) {
        Ok(rendered) => {
            report(&Message::Done(rendered));
            ExitCode::SUCCESS
        }
        Err(failure) => {
            report(&Message::Failed(failure.to_string().chars().take(2000).collect()));
            ExitCode::FAILURE
        }
    }
}

fn render(order: &Order) -> Result<Rendered, Failure> {
    match attempt(order, order.capture.clone()) {
        // From a fresh browser, because a page need not look the same when it is wound back.
        Err(Failure::RawCapture(reason)) => attempt(order, Capture::Screenshots { reason }),
        outcome => outcome,
    }
}

fn attempt(order: &Order, capture: Capture) -> Result<Rendered, Failure> {
    let (mut stage, loaded) = Stage::open(order, &capture)?;
    let frames = composition::frame_count(order.duration_seconds.unwrap_or(loaded.seconds), order.fps)?;
    let duration_seconds = f64::from(frames) / order.fps;
    let progress = |frames_done| report(&Message::Progress(Progress { frames_done, frames }));
    progress(0);

    let sound = mix::mix(&order.ffmpeg, &loaded.sounds, duration_seconds)?;
    let encoder = Encoder::start(order, sound, Path::new(OUTPUT))?;
    film(&mut stage, encoder, 0..frames, progress)?;
    let has_audio = sound.is_some();
    Ok(Rendered { size: order.size, fps: order.fps, frames, duration_seconds, has_audio, capture })
}

/// Captures and encodes one run of frames.
fn film(
    stage: &mut Stage,
    mut encoder: Encoder,
    frames: Range<u32>,
    progress: impl Fn(u32),
) -> Result<(), Failure> {
    for frame in frames.clone() {
        stage.seek(frame)?;
        stage.shoot(&mut encoder, frame == frames.start)?;
        progress(frame + 1);
    }
    stage.verify()?;
    encoder.finish()
}

fn report(message: &Message) {
    // If nobody is listening, the sandbox is about to be ended anyway.
    let _ = serde_json::to_string(message).map(|line| writeln!(io::stdout(), "{line}"));
}
