//! A doughnut, with its labels in a column on each side.

use std::f64::consts::{PI, TAU};

use crate::drawing::Reach;
use crate::number::{amount, trimmed};
use crate::path::{Path, Point, polar};
use crate::rows::{Rows, sort};
use crate::text::{self, DROP, LINE};
use crate::{Chart, Drawing, Label, Stop, Style};

const MOST_SLICES: usize = 10;
const OTHER: &str = "Other";
/// From the ring to its labels.
const LEADER: f64 = 20.0;
/// The least width at which labels carry names.
const NAMED: f64 = 420.0;
const HOLE: f64 = 0.6;
/// The lines to several slices with less than this share would tangle, so they are left to their tooltips.
const SLIVER: f64 = 0.02;

pub struct Slice {
    pub name: String,
    value: f64,
}

/// A slice's label, before it has a place.
struct Callout<'a> {
    name: &'a str,
    share: String,
    angle: f64,
}

/// The slices in the order of their rows, with the smallest folded into a last one if there are too many.
pub fn slices(chart: &Chart) -> Vec<Slice> {
    let rows = Rows::new(chart, &[]);
    let Some(layer) = rows.layers.first() else { return Vec::new() };
    let value = |row: usize| layer.spans[row].map_or(0.0, |span| span.value);
    let slice = |&row: &usize| Slice { name: rows.title(row), value: value(row) };
    let mut all: Vec<usize> = (0..rows.xs.len()).filter(|&row| value(row) > 0.0).collect();
    if all.len() <= MOST_SLICES {
        return all.iter().map(slice).collect();
    }
    sort(&mut all, &|a, b| value(b).total_cmp(&value(a)));
    let named = all.iter().copied().filter(|&row| !rows.title(row).eq_ignore_ascii_case(OTHER));
    let mut kept: Vec<usize> = named.take(MOST_SLICES - 1).collect();
    sort(&mut kept, &|a, b| a.cmp(&b));
    let rest = all.iter().filter(|row| !kept.contains(row)).map(|&row| value(row)).sum();
    kept.iter().map(slice).chain([Slice { name: OTHER.into(), value: rest }]).collect()
}

pub fn draw(chart: &Chart, width: f64, height: f64, hidden: &[usize]) -> Drawing {
    let slices = slices(chart);
    let shown = || slices.iter().enumerate().filter(|(colour, _)| !hidden.contains(colour));
    let total: f64 = shown().map(|(_, slice)| slice.value).sum();
    let slivers = shown().filter(|(_, slice)| slice.value / total < SLIVER).count();
    let centre = (width / 2.0, height / 2.0);
    // The ring gives way to the names, but only so far; on a phone the legend names the slices.
    let widest = slices.iter().map(|slice| text::width(&slice.name)).fold(0.0, f64::max);
    let share = text::width(" >99.9%");
    let column = if width < NAMED { share } else { (widest + share).min(width * 0.28) };
    let radius = (centre.1 - 14.0).min(centre.0 - LEADER - column);

    let mut drawing = Drawing::default();
    let (mut callouts, mut ends, mut sum) = (Vec::new(), Vec::new(), 0.0);
    for (colour, slice) in shown() {
        let from = sum / total * TAU;
        sum += slice.value;
        let to = sum / total * TAU;
        let (angle, share) = ((from + to) / 2.0, percentage(slice.value / total));
        let mut path = Path::default();
        path.sector(centre, radius * HOLE, radius, from, to);
        let (x, y) = polar(centre, radius * (1.0 + HOLE) / 2.0, angle);
        let value = [&amount(slice.value, &chart.unit), " (", &share, ")"].concat();
        let lines = vec![(colour, chart.series[0].name.clone(), value)];
        drawing.stops.push(Stop { x, y, highlight: path.0.clone(), title: slice.name.clone(), lines });
        drawing.marks.push(path.mark(colour, Style::Slice));
        if slivers <= 2 || slice.value / total >= SLIVER {
            callouts.push(Callout { name: &slice.name, share, angle });
        }
        ends.push(to);
    }

    let (right, left) = callouts.split_at(callouts.partition_point(|callout| callout.angle <= PI));
    label_side(&mut drawing, right.iter().collect(), 1.0, centre, radius);
    label_side(&mut drawing, left.iter().rev().collect(), -1.0, centre, radius);
    let sum = amount(total, &chart.unit);
    if ends.len() > 1 && text::width(&sum).max(40.0) < radius * HOLE * 1.6 {
        for (text, y) in [("Total".into(), centre.1 - 4.0), (sum, centre.1 + 12.0)] {
            drawing.labels.push(Label { x: centre.0, y, text, anchor: "middle" });
        }
    }
    drawing.reach = Reach::Around { centre, ends };
    drawing
}

/// Labels one side, given from top to bottom. `side` is 1 for the right and -1 for the left.
fn label_side(drawing: &mut Drawing, mut callouts: Vec<&Callout>, side: f64, centre: Point, radius: f64) {
    const PITCH: f64 = LINE + 1.0;
    let (top, bottom) = (8.0, centre.1 * 2.0 - 8.0);
    callouts.truncate(((bottom - top) / PITCH) as usize + 1);
    let mut ys: Vec<f64> =
        callouts.iter().map(|callout| polar(centre, radius + 8.0, callout.angle).1).collect();
    let mut limit = top;
    for y in &mut ys {
        *y = y.max(limit);
        limit = *y + PITCH;
    }
    limit = bottom;
    for y in ys.iter_mut().rev() {
        *y = y.min(limit);
        limit = *y - PITCH;
    }

    let mut leaders = Path::default();
    let x = centre.0 + side * (radius + LEADER);
    for (callout, y) in callouts.iter().zip(ys) {
        leaders.line(&leader(centre, radius, callout.angle, (x - side * 4.0, y)));
        let room = centre.0 - radius - LEADER - text::width(&callout.share) - text::width(" ");
        let name = if centre.0 * 2.0 < NAMED { String::new() } else { text::shorten(callout.name, room) };
        let text = [&name, " ", &callout.share].concat().trim_start().into();
        drawing.labels.push(Label { x, y: y + DROP, text, anchor: if side > 0.0 { "start" } else { "end" } });
    }
    drawing.axes.push_str(&leaders.0);
}

/// A line from a slice to its label, which follows the ring round if a straight one would cut through it.
fn leader(centre: Point, radius: f64, mut angle: f64, end: Point) -> Vec<Point> {
    let mut points = vec![polar(centre, radius + 2.0, angle)];
    let towards = (end.0 - centre.0).atan2(centre.1 - end.1).rem_euclid(TAU);
    loop {
        let at = polar(centre, radius + 8.0, angle);
        points.push(at);
        let outwards = (end.0 - at.0) * angle.sin() - (end.1 - at.1) * angle.cos();
        if outwards > -8.0 || (towards - angle).abs() < 0.1 {
            points.push(end);
            return points;
        }
        angle += 0.1_f64.copysign(towards - angle);
    }
}

fn percentage(share: f64) -> String {
    match share * 100.0 {
        ..0.05 => "<0.1%".into(),
        99.95..100.0 => ">99.9%".into(),
        percent => trimmed(percent, 1) + "%",
    }
}
