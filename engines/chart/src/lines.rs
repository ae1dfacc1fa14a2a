//! Lines and areas, broken where values are missing.

use crate::frame::Frame;
use crate::path::{Path, Point, crisp};
use crate::rows::{Layer, Rows, Span};
use crate::{Drawing, Form, Stop, Style};

pub fn draw(rows: &Rows, width: f64, height: f64) -> Drawing {
    let mut frame = Frame::upright(rows, width, height);
    let mut strokes = Vec::new();
    for layer in &rows.layers {
        let [wash, line, dots] = trace(layer, &frame, rows.chart.form == Form::Area);
        frame.drawing.marks.push(wash.mark(layer.colour, Style::Wash));
        strokes.extend([line.mark(layer.colour, Style::Line), dots.mark(layer.colour, Style::Dots)]);
    }
    // After every wash, so that none dims a line.
    frame.drawing.marks.extend(strokes);
    frame.drawing.stops = stops(rows, &frame);
    frame.drawing
}

/// A layer's wash, line and dots.
fn trace(layer: &Layer, frame: &Frame, filled: bool) -> [Path; 3] {
    let [mut wash, mut line, mut dots] = <[Path; 3]>::default();
    let mut start = 0;
    for run in layer.spans.split(Option::is_none) {
        let edge = |value: fn(Span) -> f64| {
            let points = frame.places[start..].iter().zip(run.iter().flatten());
            simplify(&points.map(|(&x, &span)| (x, frame.scale.at(value(span)))).collect::<Vec<_>>())
        };
        if !run.is_empty() {
            let mut points = edge(Span::end);
            // A run shorter than a pixel would be invisible as a line.
            let first = points[0];
            if points.iter().all(|point| (point.0 - first.0).abs() + (point.1 - first.1).abs() < 1.0) {
                dots.dot(first);
            } else {
                line.line(&points);
                if filled {
                    points.extend(edge(|span| span.base).iter().rev());
                    wash.polygon(&points);
                }
            }
        }
        start += run.len() + 1;
    }
    [wash, line, dots]
}

/// Keeps the first, highest, lowest and last point in each column of pixels, which looks the same.
fn simplify(points: &[Point]) -> Vec<Point> {
    let mut kept = Vec::new();
    for column in points.chunk_by(|a, b| a.0 as u32 == b.0 as u32) {
        let (mut low, mut high) = (0, 0);
        for (index, point) in column.iter().enumerate() {
            low = if point.1 < column[low].1 { index } else { low };
            high = if point.1 > column[high].1 { index } else { high };
        }
        kept.extend([0, low.min(high), low.max(high), column.len() - 1].map(|index| column[index]));
    }
    kept.dedup();
    kept
}

fn stops(rows: &Rows, frame: &Frame) -> Vec<Stop> {
    let Frame { places, scale, .. } = frame;
    let heights = |row| rows.across(row).map(|(_, span)| scale.at(span.end()));
    let mean =
        rows.spans().map(|span| scale.at(span.end())).sum::<f64>() / rows.spans().count().max(1) as f64;
    let prominence = |row| heights(row).map(|y| (y - mean).abs()).fold(0.0, f64::max);
    let filled: Vec<usize> = (0..places.len()).filter(|&row| heights(row).next().is_some()).collect();
    // A pointer cannot choose among rows in one column of pixels, so the one that stands out speaks for them.
    let dense = filled.len() > 1000;
    let columns = filled.chunk_by(|&a, &b| dense && places[a] as u32 == places[b] as u32);
    let chosen = columns.filter_map(|column| {
        column.iter().map(|&row| (row, prominence(row))).max_by(|a, b| a.1.total_cmp(&b.1))
    });
    let stop = |(row, _): (usize, f64)| {
        let x = places[row];
        let mut highlight = Path::default();
        highlight.line(&[(crisp(x), scale.pixels.1), (crisp(x), scale.pixels.0)]);
        heights(row).for_each(|y| highlight.circle((x, y), 4.0));
        let lines = rows.across(row).map(|entry| rows.tooltip_line(entry)).collect();
        Stop {
            x,
            y: heights(row).fold(f64::MAX, f64::min),
            highlight: highlight.0,
            title: rows.title(row),
            lines,
        }
    };
    chosen.map(stop).collect()
}
