//! A chart once it is laid out, in pixels from its top left corner.

use std::f64::consts::TAU;

use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// An SVG path, to stroke faintly under the marks.
    pub grid: String,
    /// An SVG path: the baseline and the ticks, or the lines from a pie's slices to their labels.
    pub axes: String,
    /// In painting order.
    pub marks: Vec<Mark>,
    pub labels: Vec<Label>,
    /// In reading order, for arrow keys.
    pub stops: Vec<Stop>,
    pub(crate) reach: Reach,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub path: String,
    /// An index into the legend.
    pub colour: usize,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Filled.
    Solid,
    /// Filled, translucent.
    Wash,
    /// A 2px stroke.
    Line,
    /// Round-capped zero-length segments, with a 7px stroke.
    Dots,
    /// Filled, with a stroke in the page's colour.
    Slice,
}

/// Text in 12px Inter, never rotated.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub x: f64,
    /// The baseline.
    pub y: f64,
    pub text: String,
    /// "start", "middle" or "end".
    pub anchor: &'static str,
}

impl Label {
    /// The estimated left, top, right and bottom. It errs on the wide side.
    pub fn bounds(&self) -> [f64; 4] {
        let width = text::width(&self.text);
        let left = match self.anchor {
            "start" => self.x,
            "middle" => self.x - width / 2.0,
            _ => self.x - width,
        };
        [left, self.y - 10.0, left + width, self.y + 3.0]
    }
}

/// A tooltip, and the point it belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub x: f64,
    pub y: f64,
    /// An SVG path to stroke, not fill, while the tooltip is shown.
    pub highlight: String,
    pub title: String,
    /// Colour, name and value.
    pub lines: Vec<(usize, String, String)>,
}

/// How a pointer picks a stop.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Reach {
    #[default]
    Across,
    Down,
    Distance,
    /// `ends` holds the angle at which each slice ends, clockwise from the top.
    Around {
        centre: (f64, f64),
        ends: Vec<f64>,
    },
}

impl Drawing {
    /// The stop that a pointer here means. `None` only when there are no stops.
    pub fn nearest(&self, x: f64, y: f64) -> Option<usize> {
        let (across, down) = match &self.reach {
            Reach::Across => (1.0, 0.0),
            Reach::Down => (0.0, 1.0),
            Reach::Distance => (1.0, 1.0),
            Reach::Around { centre, ends } => {
                let angle = (x - centre.0).atan2(centre.1 - y).rem_euclid(TAU);
                return ends.iter().position(|&end| angle < end).or(ends.len().checked_sub(1));
            }
        };
        let distances =
            self.stops.iter().map(|stop| across * (stop.x - x).powi(2) + down * (stop.y - y).powi(2));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }
}
