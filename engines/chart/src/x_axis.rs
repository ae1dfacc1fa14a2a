//! Places rows from left to right, and chooses the ticks under them.

use crate::axis::{self, Scale, Tick};
use crate::calendar::Date;
use crate::check::MAX_BARS;
use crate::rows::{Kind, Rows};
use crate::steps::{Steps, distinct};
use crate::time::{self, Grain};
use crate::{Form, names};

pub struct XAxis {
    /// The middle of each row.
    pub places: Vec<f64>,
    /// The room that a row has, for bars and names.
    pub band: f64,
    pub ticks: Vec<Tick>,
}

impl XAxis {
    /// There must be at least one row.
    pub fn new(rows: &Rows, left: f64, right: f64, width: f64) -> Self {
        if let Kind::Names(names) = &rows.kind {
            return Self::named(names, &rows.xs, left, right, width);
        }
        let bars = rows.chart.form == Form::Bar;
        // Months differ in length, but their bars should be evenly spaced.
        let by_month = bars && matches!(rows.kind, Kind::Times(Grain::Month | Grain::Year));
        let even = |x: f64| if by_month { Date::at(x as i64).months() as f64 } else { x };
        let xs: Vec<f64> = rows.xs.iter().map(|&x| even(x)).collect();
        let (low, high) = (xs[0], xs[xs.len() - 1]);
        let closest =
            xs.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).fold(f64::MAX, f64::min);
        let slots = (high - low) / closest + 1.0;
        if bars && (slots > 2.0 * MAX_BARS as f64 || (slots > 1.0 && !distinct(low, high))) {
            // To scale, these bars would be too thin to see.
            let titles: Vec<String> = (0..xs.len()).map(|row| rows.title(row)).collect();
            let names: Vec<&str> = titles.iter().map(String::as_str).collect();
            let indices: Vec<f64> = (0..xs.len()).map(|row| row as f64).collect();
            return Self::named(&names, &indices, left, right, width);
        }
        let band = (right - left) / slots;
        let inset = match rows.chart.form {
            Form::Bar => band / 2.0,
            Form::Scatter => 10.0,
            _ => 0.0,
        };
        let scale = Scale::tolerant((low, high), (left + inset, right - inset));
        let ticks = ticks(rows, &|x| scale.at(even(x)), right - left, width);
        Self { places: xs.iter().map(|&x| scale.at(x)).collect(), band, ticks }
    }

    fn named(names: &[&str], indices: &[f64], left: f64, right: f64, width: f64) -> Self {
        let band = (right - left) / names.len() as f64;
        let ticks =
            names::whole(names, left, band).unwrap_or_else(|| names::thinned(names, left, band, width));
        Self { places: indices.iter().map(|index| left + (index + 0.5) * band).collect(), band, ticks }
    }
}

fn ticks(rows: &Rows, place: &dyn Fn(f64) -> f64, length: f64, width: f64) -> Vec<Tick> {
    let last = rows.xs.len() - 1;
    let (low, high) = (rows.xs[0], rows.xs[last]);
    let at_rows = |chosen: &[usize]| match rows.kind {
        Kind::Times(grain) => {
            dated(&chosen.iter().map(|&row| rows.xs[row]).collect::<Vec<_>>(), grain, place)
        }
        _ => chosen.iter().map(|&row| Tick::new(place(rows.xs[row]), rows.title(row))).collect(),
    };
    if !distinct(low, high) {
        return at_rows(&[0]);
    }
    if rows.chart.form == Form::Bar && last < 24 {
        let each = at_rows(&(0..=last).collect::<Vec<_>>());
        if axis::fit(&each, width) {
            return each;
        }
    }
    let whole = rows.xs.iter().all(|x| x.fract() == 0.0);
    let round = |most| {
        if let Kind::Times(grain) = rows.kind {
            let times = time::ticks(low, high, most, grain);
            return dated(&times, Grain::of(&times), place);
        }
        let steps = Steps::covering(low, high, most, whole);
        let label =
            |x| if matches!(rows.kind, Kind::Years) { (x as i64).to_string() } else { steps.label(x) };
        let slack = (high - low) * 1e-9;
        let inside = steps.values().filter(|x| (low - slack..=high + slack).contains(x));
        inside.map(|x| Tick::new(place(x), label(x))).collect()
    };
    axis::densest(((length / 60.0) as usize).max(6), width, &round).unwrap_or_else(|| at_rows(&[0, last]))
}

/// The second line, such as the year, appears only where it changes.
fn dated(times: &[f64], grain: Grain, place: &dyn Fn(f64) -> f64) -> Vec<Tick> {
    let mut previous = String::new();
    let tick = |&time: &f64| {
        let (label, context) = grain.label(time);
        let changed = if context == previous { String::new() } else { context.clone() };
        previous = context;
        Tick { x: place(time), lines: [label, changed] }
    };
    times.iter().map(tick).collect()
}
