//! Fits margins, titles, ticks and grid lines around a plot.

use crate::axis::{self, GAP, Scale, Tick};
use crate::number::{is_currency, with_unit};
use crate::path::{Path, crisp};
use crate::rows::Rows;
use crate::steps::Steps;
use crate::text::{self, DROP, LINE};
use crate::x_axis::XAxis;
use crate::{Chart, Drawing, Form, Label, names};

/// Room at the frame's edge for a dot and the ring that highlights it.
const EDGE: f64 = 8.0;
const TITLE: f64 = 20.0;
const TICK_LABELS: f64 = 22.0;
/// The most height that margins take when bars lie on their side.
pub const SIDEWAYS_MARGINS: f64 = EDGE + 2.0 * TITLE + TICK_LABELS;

pub struct Frame {
    /// All but the marks and the stops.
    pub drawing: Drawing,
    /// The middle of each row, and the room it has.
    pub places: Vec<f64>,
    pub band: f64,
    pub scale: Scale,
}

impl Frame {
    /// Rows run from left to right, and values upwards.
    pub fn upright(rows: &Rows, width: f64, height: f64) -> Self {
        let (mut labels, top, floor) = titles(&value_title(rows.chart), &rows.chart.x_label, width, height);
        let (steps, texts) = value_steps(rows, (((floor - top - TICK_LABELS) / 34.0) as usize).min(8));
        let widest = texts.iter().map(|text| text::width(text)).fold(0.0, f64::max);
        let (left, right) = ((widest.ceil() + GAP).min(width - 40.0), width - EDGE);
        let XAxis { places, band, ticks } = XAxis::new(rows, left, right, width);
        let two_lines = ticks.iter().any(|tick| !tick.lines[1].is_empty());
        let bottom = floor - TICK_LABELS - if two_lines { LINE } else { 0.0 };
        let scale = Scale { values: steps.ends(), pixels: (crisp(bottom), crisp(top)) };

        let (mut grid, mut axes) = (Path::default(), Path::default());
        for (value, text) in steps.values().zip(texts) {
            let y = crisp(scale.at(value));
            if value == 0.0 { &mut axes } else { &mut grid }.line(&[(left, y), (right, y)]);
            if text::width(&text) <= left - GAP {
                labels.push(Label { x: left - GAP, y: y + DROP, text, anchor: "end" });
            }
        }
        if rows.chart.form != Form::Bar || ticks.len() < places.len() {
            for x in ticks.iter().map(|tick| crisp(tick.x)) {
                axes.line(&[(x, scale.pixels.0), (x, scale.pixels.0 + 4.0)]);
                if rows.chart.form == Form::Scatter {
                    grid.line(&[(x, scale.pixels.0), (x, scale.pixels.1)]);
                }
            }
        }
        labels.extend(axis::place(&ticks, bottom + 19.0, width).0);
        Self {
            drawing: Drawing { grid: grid.0, axes: axes.0, labels, ..Drawing::default() },
            places,
            band,
            scale,
        }
    }

    /// Names run downwards, and values to the right.
    pub fn sideways(rows: &Rows, names: &[&str], width: f64, height: f64) -> Self {
        let (mut labels, top, floor) = titles(&rows.chart.x_label, &value_title(rows.chart), width, height);
        let (top, bottom) = (top - DROP, floor - TICK_LABELS);
        let band = (bottom - top) / names.len() as f64;
        let places: Vec<f64> = (0..names.len()).map(|row| top + (row as f64 + 0.5) * band).collect();
        let room = names::widest(names).min(width * 0.4).ceil();
        // The title below belongs under the bars, not under their names.
        labels[1].x += (room / 2.0).min(labels[1].bounds()[0]);
        let stride = (LINE / band).ceil() as usize;
        for (name, place) in names.iter().zip(&places).skip(stride / 2).step_by(stride) {
            let (first, second) = if band >= 2.0 * LINE + 2.0 { text::wrap(name, room) } else { (*name, "") };
            let y = place + DROP - if second.is_empty() { 0.0 } else { LINE / 2.0 };
            for (line, y) in [(first, y), (second, y + LINE)] {
                labels.push(Label { x: room, y, text: text::shorten(line, room), anchor: "end" });
            }
        }

        let along = |most| {
            let (steps, texts) = value_steps(rows, most);
            let overhang = texts.last().map_or(0.0, |text| text::width(text) / 2.0).clamp(EDGE, 40.0);
            let scale =
                Scale { values: steps.ends(), pixels: (crisp(room + GAP), crisp(width - overhang - 1.0)) };
            let ticks =
                steps.values().zip(texts).map(|(value, text)| Tick::new(crisp(scale.at(value)), text));
            (scale, ticks.collect::<Vec<_>>())
        };
        let most = (((width - room) / 60.0) as usize).clamp(4, 10);
        let fitting = (3..=most).rev().map(along).find(|(_, ticks)| axis::fit(ticks, width));
        let (scale, ticks) = fitting.unwrap_or_else(|| along(2));
        let (mut grid, mut axes) = (Path::default(), Path::default());
        for &Tick { x, .. } in &ticks {
            if x == crisp(scale.at(0.0)) { &mut axes } else { &mut grid }
                .line(&[(x, top), (x, bottom + DROP)]);
        }
        labels.extend(axis::place(&ticks, bottom + 19.0, width).0);
        Self {
            drawing: Drawing { grid: grid.0, axes: axes.0, labels, ..Drawing::default() },
            places,
            band,
            scale,
        }
    }
}

/// The titles, and the top and bottom of the room between them.
fn titles(above: &str, below: &str, width: f64, height: f64) -> (Vec<Label>, f64, f64) {
    let room = |title: &str| if title.is_empty() { 0.0 } else { TITLE };
    let labels = vec![
        Label { x: 0.0, y: 11.0, text: text::shorten(above, width), anchor: "start" },
        Label { x: width / 2.0, y: height - DROP, text: text::shorten(below, width), anchor: "middle" },
    ];
    (labels, EDGE + room(above), height - room(below))
}

/// A long unit is said once, in the title, and not at each tick.
fn unit_is_short(unit: &str) -> bool {
    is_currency(unit) || unit.chars().count() <= 3
}

fn value_title(Chart { y_label, unit, .. }: &Chart) -> String {
    if unit_is_short(unit) || y_label.to_ascii_lowercase().contains(&unit.to_ascii_lowercase()) {
        y_label.clone()
    } else if y_label.is_empty() {
        unit.clone()
    } else {
        format!("{y_label} ({unit})")
    }
}

fn value_steps(rows: &Rows, most: usize) -> (Steps, Vec<String>) {
    let (low, high) = rows.extent();
    let steps = Steps::covering(low, high, most, rows.spans().all(|span| span.value.fract() == 0.0));
    let unit = if unit_is_short(&rows.chart.unit) { &rows.chart.unit } else { "" };
    let texts = steps.values().map(|value| with_unit(steps.label(value), unit)).collect();
    (steps, texts)
}
