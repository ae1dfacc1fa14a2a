//! Bars, grouped or stacked, which turn on their side when their names need the room.

use crate::drawing::Reach;
use crate::frame::{Frame, SIDEWAYS_MARGINS};
use crate::path::Path;
use crate::rows::{Kind, Rows};
use crate::text::LINE;
use crate::{Drawing, Stop, Style, names};

const THICKEST: f64 = 72.0;
/// Names no wider than this, such as "W12", are likely a sequence, which survives thinning.
const SHORT: f64 = 60.0;
/// More names than this are not read one by one.
const MOST_LISTED: usize = 60;

pub fn draw(rows: &Rows, width: f64, height: f64) -> Drawing {
    let upright = Frame::upright(rows, width, height);
    let listed = crowded(rows, &upright).filter(|names| {
        names::widest(names) > SHORT || names.len() as f64 * LINE <= height - SIDEWAYS_MARGINS
    });
    let Frame { mut drawing, places, band, scale } =
        listed.map_or(upright, |names| Frame::sideways(rows, names, width, height));
    let sideways = listed.is_some();
    let point = |place, value| if sideways { (value, place) } else { (place, value) };
    drawing.reach = if sideways { Reach::Down } else { Reach::Across };

    let abreast = if rows.stacked { 1.0 } else { rows.layers.len().max(1) as f64 };
    // Gaps of less than a pixel shimmer.
    let filled = if band < 3.0 { 1.0 } else { 0.76 };
    let pitch = (band * filled / abreast).min(THICKEST);
    let thickness = if abreast > 1.0 && pitch > 4.0 { pitch - 1.0 } else { pitch };
    // Whole pixels are sharp, but would make thin bars uneven.
    let snap = |pixels: f64| if thickness >= 8.0 { pixels.round() } else { pixels };
    let thickness = if thickness >= 8.0 { thickness.floor() } else { thickness };
    for (index, layer) in rows.layers.iter().enumerate() {
        let offset = pitch * (if rows.stacked { 0.0 } else { index as f64 } - (abreast - 1.0) / 2.0);
        let mut path = Path::default();
        for (place, span) in places.iter().zip(&layer.spans) {
            let Some(span) = span.filter(|span| span.value != 0.0) else { continue };
            let (from, mut to) = (scale.at(span.base), scale.at(span.end()));
            if !rows.stacked && (to - from).abs() < 1.0 {
                // A small value should not look like none.
                to = from + span.value.signum() * (scale.pixels.1 - scale.pixels.0).signum();
            }
            let side = snap(place + offset - thickness / 2.0);
            path.rectangle(point(side, from), point(side + thickness, to));
        }
        drawing.marks.push(path.mark(layer.colour, Style::Solid));
    }

    let half = (band / 2.0).min(pitch * abreast / 2.0 + 8.0);
    for (row, &place) in places.iter().enumerate() {
        let Some(peak) = rows.across(row).map(|(_, span)| span.end()).reduce(f64::max) else { continue };
        let mut outline = Path::default();
        outline.rectangle(point(place - half, scale.pixels.0), point(place + half, scale.pixels.1));
        let (x, y) = point(place, scale.at(peak));
        let lines = rows.across(row).map(|entry| rows.tooltip_line(entry)).collect();
        drawing.stops.push(Stop { x, y, highlight: outline.0, title: rows.title(row), lines });
    }
    drawing
}

pub fn least_height(rows: &Rows, width: f64) -> f64 {
    if rows.order.is_empty() || !(200.0..1e5).contains(&width) {
        return 0.0;
    }
    let listed = crowded(rows, &Frame::upright(rows, width, 320.0));
    listed.map_or(0.0, |names| names.len() as f64 * (LINE + 4.0) + SIDEWAYS_MARGINS)
}

/// The names, if they make a list and do not all fit under upright bars.
fn crowded<'a>(rows: &'a Rows, upright: &Frame) -> Option<&'a [&'a str]> {
    let Kind::Names(names) = &rows.kind else { return None };
    let list = names.len() <= MOST_LISTED || names::widest(names) > 2.0 * SHORT;
    (list && names::whole(names, 0.0, upright.band).is_none()).then_some(names)
}
