//! Maps values to pixels, and keeps the labels under a plot apart and inside the frame.

use crate::Label;
use crate::steps::distinct;
use crate::text::{self, LINE};

/// The least space between two labels side by side.
pub const GAP: f64 = 8.0;

#[derive(Clone, Copy)]
pub struct Scale {
    pub values: (f64, f64),
    pub pixels: (f64, f64),
}

impl Scale {
    pub fn at(&self, value: f64) -> f64 {
        let (low, high) = self.values;
        let share = if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 };
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    /// A scale that puts values which differ only by rounding error in the middle.
    pub fn tolerant((low, high): (f64, f64), pixels: (f64, f64)) -> Self {
        Self { values: (low, if distinct(low, high) { high } else { low }), pixels }
    }
}

/// A place along the bottom of a plot, with up to two lines of text.
pub struct Tick {
    pub x: f64,
    pub lines: [String; 2],
}

impl Tick {
    pub fn new(x: f64, text: String) -> Self {
        Self { x, lines: [text, String::new()] }
    }
}

/// Labels for the ticks, moved in from the frame's edges, and whether all had room. The rest are left out.
pub fn place(ticks: &[Tick], baseline: f64, width: f64) -> (Vec<Label>, bool) {
    let (mut labels, mut complete) = (Vec::new(), true);
    for line in 0..2 {
        let mut free = 0.0;
        for tick in ticks.iter().filter(|tick| !tick.lines[line].is_empty()) {
            let text = &tick.lines[line];
            let half = text::width(text) / 2.0;
            let x = tick.x.min(width - half).max(half);
            if x - half < free || half * 2.0 > width {
                complete = false;
                continue;
            }
            free = x + half + GAP - 0.01;
            labels.push(Label { x, y: baseline + LINE * line as f64, text: text.clone(), anchor: "middle" });
        }
    }
    (labels, complete)
}

pub fn fit(ticks: &[Tick], width: f64) -> bool {
    place(ticks, 0.0, width).1
}

/// The most ticks, up to `most` intervals, whose labels have room.
pub fn densest(most: usize, width: f64, ticks: &dyn Fn(usize) -> Vec<Tick>) -> Option<Vec<Tick>> {
    (2..=most.clamp(3, 12)).rev().map(ticks).find(|ticks| ticks.len() > 1 && fit(ticks, width))
}
