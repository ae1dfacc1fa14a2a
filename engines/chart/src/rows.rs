//! A chart's data made ready to lay out: sorted, stacked, and without what is hidden or cannot be drawn.

use std::cmp::Ordering;

use crate::check::MAX_SERIES;
use crate::number::{amount, format_number};
use crate::time::Grain;
use crate::{Chart, Domain, Form, calendar};

pub struct Rows<'a> {
    pub chart: &'a Chart,
    pub kind: Kind<'a>,
    /// Where each row is in the chart.
    pub order: Vec<usize>,
    /// Ascending. For names, an index into them.
    pub xs: Vec<f64>,
    pub layers: Vec<Layer>,
    pub stacked: bool,
}

pub enum Kind<'a> {
    Names(Vec<&'a str>),
    Numbers,
    /// Numbers that look like years, and so take no comma.
    Years,
    Times(Grain),
}

/// A series that is shown, with one entry for each row.
pub struct Layer {
    pub colour: usize,
    pub spans: Vec<Option<Span>>,
}

#[derive(Clone, Copy)]
pub struct Span {
    pub base: f64,
    pub value: f64,
}

impl Span {
    pub fn end(self) -> f64 {
        self.base + self.value
    }
}

/// The bound leaves room to add values up without overflow.
pub fn drawable(value: f64) -> bool {
    value.abs() <= 1e300
}

/// Takes a trait object so that the WASM holds one copy of the sort.
pub fn sort(indices: &mut [usize], compare: &dyn Fn(usize, usize) -> Ordering) {
    indices.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
}

impl<'a> Rows<'a> {
    pub fn new(chart: &'a Chart, hidden: &[usize]) -> Self {
        let (names, places) = match &chart.x {
            Domain::Names(names) => place_names(names, chart.form == Form::Scatter),
            Domain::Numbers(values) | Domain::Times(values) => (Vec::new(), values.clone()),
        };
        let timed = matches!(chart.x, Domain::Times(_));
        let valid = |x: f64| if timed { calendar::RANGE.contains(&x) } else { drawable(x) };
        let mut order: Vec<usize> = (0..places.len()).filter(|&index| valid(places[index])).collect();
        sort(&mut order, &|a, b| places[a].total_cmp(&places[b]));
        let xs: Vec<f64> = order.iter().map(|&index| places[index]).collect();
        let kind = match chart.x {
            Domain::Names(_) => Kind::Names(names),
            Domain::Times(_) => Kind::Times(Grain::of(&xs)),
            _ if xs.iter().all(|x| x.fract() == 0.0 && (1500.0..=2200.0).contains(x)) => Kind::Years,
            _ => Kind::Numbers,
        };
        let stacked = chart.stacked && matches!(chart.form, Form::Bar | Form::Area);
        let layers = layers(chart, &order, hidden, stacked);
        Self { chart, kind, order, xs, layers, stacked }
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.layers.iter().flat_map(|layer| layer.spans.iter().flatten().copied())
    }

    /// The colour and span of each layer that has a value in this row.
    pub fn across(&self, row: usize) -> impl Iterator<Item = (usize, Span)> {
        self.layers.iter().filter_map(move |layer| Some((layer.colour, layer.spans[row]?)))
    }

    /// The least and greatest that the value axis must show.
    pub fn extent(&self) -> (f64, f64) {
        let from_zero = matches!(self.chart.form, Form::Bar | Form::Area);
        let start = self.spans().next().filter(|_| !from_zero).map_or(0.0, Span::end);
        self.spans().fold((start, start), |(low, high), span| (low.min(span.end()), high.max(span.end())))
    }

    pub fn title(&self, row: usize) -> String {
        let x = self.xs[row];
        match &self.kind {
            Kind::Names(names) => names[x as usize].into(),
            Kind::Numbers => format_number(x),
            Kind::Years => (x as i64).to_string(),
            Kind::Times(grain) => grain.title(x),
        }
    }

    pub fn tooltip_line(&self, (colour, span): (usize, Span)) -> (usize, String, String) {
        (colour, self.chart.series[colour].name.clone(), amount(span.value, &self.chart.unit))
    }
}

/// The names along the axis, and each row's index among them. With `merge`, equal names share a place.
fn place_names(names: &[String], merge: bool) -> (Vec<&str>, Vec<f64>) {
    let mut first_use: Vec<usize> = (0..names.len()).collect();
    if merge {
        let mut sorted = first_use.clone();
        sort(&mut sorted, &|a, b| names[a].cmp(&names[b]));
        for pair in sorted.windows(2).filter(|pair| names[pair[0]] == names[pair[1]]) {
            first_use[pair[1]] = first_use[pair[0]];
        }
    }
    let (mut shown, mut places) = (Vec::new(), Vec::new());
    for (index, name) in names.iter().enumerate() {
        if first_use[index] == index {
            places.push(shown.len() as f64);
            shown.push(if name.trim().is_empty() { "(blank)" } else { name.trim() });
        } else {
            places.push(places[first_use[index]]);
        }
    }
    (shown, places)
}

fn layers(chart: &Chart, order: &[usize], hidden: &[usize], stacked: bool) -> Vec<Layer> {
    // Positive values pile up from zero, and negative ones down.
    let mut piles = vec![[0.0; 2]; order.len()];
    let shown =
        chart.series.iter().enumerate().take(MAX_SERIES).filter(|(colour, _)| !hidden.contains(colour));
    shown
        .map(|(colour, series)| {
            // A zero stays on the side of the rest of its series, or an area would leap across the others.
            let sinks = series.values.iter().flatten().sum::<f64>() < 0.0;
            let spans = order.iter().zip(&mut piles).map(|(&index, piles)| {
                let value = series.values.get(index).copied().flatten().filter(|&value| drawable(value))?;
                let pile = &mut piles[usize::from(value < 0.0 || (value == 0.0 && sinks))];
                let span = Span { base: *pile, value };
                if stacked {
                    *pile += value;
                }
                Some(span)
            });
            Layer { colour, spans: spans.collect() }
        })
        .collect()
}
