//! A dot for each value.

use crate::drawing::Reach;
use crate::frame::Frame;
use crate::path::Path;
use crate::rows::{Kind, Rows};
use crate::{Drawing, Stop, Style};

/// Past this many dots, those that cover each other share a stop.
const MOST_STOPS: usize = 1000;
/// A dot's diameter.
const CELL: f64 = 7.0;

pub fn draw(rows: &Rows, width: f64, height: f64) -> Drawing {
    let Frame { mut drawing, places, scale, .. } = Frame::upright(rows, width, height);
    drawing.reach = Reach::Distance;
    for layer in &rows.layers {
        let mut dots = Path::default();
        for (&x, span) in places.iter().zip(&layer.spans) {
            if let Some(span) = span {
                dots.dot((x, scale.at(span.value)));
            }
        }
        drawing.marks.push(dots.mark(layer.colour, Style::Dots));
    }

    let dense = rows.spans().count() > MOST_STOPS;
    let x_label = &rows.chart.x_label;
    let bare_number = matches!(rows.kind, Kind::Numbers) && !x_label.is_empty();
    // Rows come from left to right, so each line of cells need only remember its latest column.
    let mut taken = vec![None; (height / CELL) as usize + 1];
    for (row, &x) in places.iter().enumerate() {
        for entry in rows.across(row) {
            let (y, column) = (scale.at(entry.1.value), (x / CELL) as u32);
            if dense && taken[(y / CELL) as usize].replace(column) == Some(column) {
                continue;
            }
            let mut ring = Path(String::with_capacity(72));
            ring.circle((x, y), 6.0);
            let title =
                if bare_number { [x_label, ": ", &rows.title(row)].concat() } else { rows.title(row) };
            drawing.stops.push(Stop {
                x,
                y,
                highlight: ring.0,
                title,
                lines: vec![rows.tooltip_line(entry)],
            });
        }
    }
    drawing
}
