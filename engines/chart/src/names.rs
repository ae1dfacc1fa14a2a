//! Labels names along the bottom of a plot: whole if they fit, then on two lines, then shortened or thinned.

use crate::axis::{self, GAP, Tick};
use crate::text;

/// Shortened to less than this, a name says too little.
const LEGIBLE: f64 = 76.0;

/// Every name in full, if there is room. The first band starts at `left`.
pub fn whole(names: &[&str], left: f64, band: f64) -> Option<Vec<Tick>> {
    let room = band - GAP;
    let tick = |(index, name): (usize, &&str)| {
        let lines = <[&str; 2]>::from(text::wrap(name, room));
        let fits = lines.iter().all(|line| text::width(line) <= room);
        fits.then(|| Tick { x: left + (index as f64 + 0.5) * band, lines: lines.map(String::from) })
    };
    names.iter().enumerate().map(tick).collect()
}

/// Every so many names, shortened if need be.
pub fn thinned(names: &[&str], left: f64, band: f64, width: f64) -> Vec<Tick> {
    let widest = widest(names);
    let mut stride = ((widest.min(LEGIBLE) + GAP) / band).ceil().max(1.0) as usize;
    let room = (stride as f64 * band - GAP).min(width / 2.0);
    loop {
        let tick = |(index, name): (usize, &&str)| {
            let lines = <[&str; 2]>::from(text::wrap(name, room));
            Tick { x: left + (index as f64 + 0.5) * band, lines: lines.map(|line| text::shorten(line, room)) }
        };
        let ticks: Vec<Tick> = names.iter().enumerate().step_by(stride).map(tick).collect();
        // A label moved in from the edge can crowd its neighbour.
        if ticks.len() < 2 || axis::fit(&ticks, width) {
            return ticks;
        }
        stride += stride.div_ceil(8);
    }
}

pub fn widest(names: &[&str]) -> f64 {
    names.iter().map(|name| text::width(name)).fold(0.0, f64::max)
}
