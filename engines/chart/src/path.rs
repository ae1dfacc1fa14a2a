//! Writes SVG paths, to a tenth of a pixel.

use std::f64::consts::{PI, TAU};

use crate::number::push_digits;
use crate::{Mark, Style};

pub type Point = (f64, f64);

#[derive(Default)]
pub struct Path(pub String);

/// The middle of a pixel, where a thin stroke is sharp.
pub fn crisp(position: f64) -> f64 {
    position.floor() + 0.5
}

/// Angles run clockwise from the top.
pub fn polar(centre: Point, radius: f64, angle: f64) -> Point {
    (centre.0 + radius * angle.sin(), centre.1 - radius * angle.cos())
}

impl Path {
    fn command(&mut self, letter: char, numbers: &[f64]) {
        self.0.push(letter);
        for (index, number) in numbers.iter().enumerate() {
            if index > 0 {
                self.0.push(' ');
            }
            // Everything lies inside the frame, so nothing is negative.
            debug_assert!((-0.05..1e5).contains(number), "{number} is outside the frame");
            let tenths = (number * 10.0 + 0.5) as u64;
            push_digits(&mut self.0, tenths / 10, 1);
            if !tenths.is_multiple_of(10) {
                self.0.push('.');
                push_digits(&mut self.0, tenths % 10, 1);
            }
        }
    }

    pub fn line(&mut self, points: &[Point]) {
        for (index, &(x, y)) in points.iter().enumerate() {
            self.command(if index == 0 { 'M' } else { 'L' }, &[x, y]);
        }
    }

    pub fn polygon(&mut self, points: &[Point]) {
        self.line(points);
        self.0.push('Z');
    }

    pub fn rectangle(&mut self, from: Point, to: Point) {
        self.polygon(&[from, (to.0, from.1), to, (from.0, to.1)]);
    }

    pub fn dot(&mut self, at: Point) {
        self.line(&[at]);
        self.0.push_str("h0");
    }

    pub fn circle(&mut self, centre: Point, radius: f64) {
        let (x, y) = centre;
        self.line(&[(x, y - radius)]);
        for y in [y + radius, y - radius] {
            self.command('A', &[radius, radius, 0.0, 0.0, 1.0, x, y]);
        }
    }

    /// The part of a ring between two angles.
    pub fn sector(&mut self, centre: Point, inner: f64, outer: f64, from: f64, to: f64) {
        self.arc('M', centre, outer, from, to);
        // A whole ring has no seam.
        self.arc(if to - from >= TAU { 'M' } else { 'L' }, centre, inner, to, from);
        self.0.push('Z');
    }

    fn arc(&mut self, start: char, centre: Point, radius: f64, from: f64, to: f64) {
        let (x, y) = polar(centre, radius, from);
        self.command(start, &[x, y]);
        // In quarters, since rounding the ends of a longer arc moves its centre visibly.
        let parts = ((to - from).abs() / PI * 2.0).ceil();
        for part in 1..=parts as u8 {
            let (x, y) = polar(centre, radius, from + (to - from) * f64::from(part) / parts);
            self.command('A', &[radius, radius, 0.0, 0.0, u8::from(to > from).into(), x, y]);
        }
    }

    pub fn mark(self, colour: usize, style: Style) -> Mark {
        Mark { path: self.0, colour, style }
    }
}
