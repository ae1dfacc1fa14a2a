//! Draws chosen moments as pictures, with no encoder.

use std::fs;

use image::{RgbImage, imageops};

use super::{
    Failure, legibility, planes,
    stage::{Film, Pixels, Stage},
};
use crate::{
    Size, TextFinding,
    check::jpeg,
    protocol::{Order, still_name},
};

/// Large enough to judge small text; a model shrinks anything much larger.
const MAX_SIDE: u32 = 1280;

struct Still {
    size: Size,
    bgra: Vec<u8>,
}

impl Film for Still {
    fn add(
        &mut self,
        kind: Pixels,
        fill: impl FnOnce(&mut [u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Pixels::Planes = kind else { return fill(&mut self.bgra) };
        let mut frame = vec![0; planes::bytes(self.size)];
        fill(&mut frame)?;
        Ok(planes::to_bgra(&frame, self.size, planes::FILM, &mut self.bgra)?)
    }

    fn repeat(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}

/// Writes a JPEG for each of `moments`, which are in order, and returns what is wrong with their text.
pub fn draw(
    order: &Order,
    mut stage: Stage,
    frames: u32,
    moments: &[f64],
) -> Result<Vec<TextFinding>, Failure> {
    let seconds = f64::from(frames) / order.fps;
    if let Some(late) = moments.iter().find(|&&moment| moment > seconds) {
        return Err(Failure::Page(format!("{late} s is past the end: the composition lasts {seconds:.2} s")));
    }
    let mut still = Still { size: order.size, bgra: vec![0; order.size.pixels() * 4] };
    let (mut findings, mut next) = (Vec::new(), 0);
    for (number, moment) in moments.iter().enumerate() {
        let frame = ((moment * order.fps).round() as u32).min(frames - 1);
        if frame >= next {
            let visits = stage.page().visit(frame..frame + 1, false, |_| true)?;
            let sightings = visits.into_iter().filter_map(|visit| visit.sightings).flatten().collect();
            findings
                .extend(legibility::sample(sightings, frame, order.fps).into_iter().map(|seen| seen.finding));
            stage.shoot(&mut still, true)?;
            next = frame + 1;
        }
        let bytes = jpeg(&shrunk(&still.bgra, order.size)).map_err(std::io::Error::other)?;
        fs::write(order.scratch.join(still_name(number)), bytes)?;
    }
    stage.verify().map(|()| findings)
}

fn shrunk(bgra: &[u8], Size { width, height }: Size) -> RgbImage {
    let picture = RgbImage::from_fn(width, height, |x, y| {
        let at = (y * width + x) as usize * 4;
        image::Rgb([bgra[at + 2], bgra[at + 1], bgra[at]])
    });
    let longest = width.max(height).max(MAX_SIDE);
    let side = |side: u32| (side * MAX_SIDE / longest).max(1);
    imageops::resize(&picture, side(width), side(height), imageops::Triangle)
}
