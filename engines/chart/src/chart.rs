//! What a chart shows.

use serde::{Deserialize, Serialize};

use crate::rows::Rows;
use crate::{Drawing, bars, lines, pie, scatter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub form: Form,
    pub x: Domain,
    pub series: Vec<Series>,
    /// Applies to bars and areas.
    pub stacked: bool,
    pub x_label: String,
    pub y_label: String,
    /// "$", "€" and "£" go before a value, others after it.
    pub unit: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Bar,
    Line,
    Area,
    Pie,
    Scatter,
}

/// The x of each row. It may be unsorted, and may repeat in a scatter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    Names(Vec<String>),
    Numbers(Vec<f64>),
    /// Seconds since 1970, shown as UTC.
    Times(Vec<f64>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    /// One for each x.
    pub values: Vec<Option<f64>>,
}

impl Chart {
    /// The series, or a pie's slices. An entry's index is its colour.
    pub fn legend(&self) -> Vec<String> {
        match self.form {
            Form::Pie => pie::slices(self).into_iter().map(|slice| slice.name).collect(),
            _ => self.series.iter().map(|series| series.name.clone()).collect(),
        }
    }

    /// `hidden` lists the legend entries that are switched off; the others keep their colours.
    /// The drawing is empty if there are no rows, or less than 200 by 120 pixels to draw in.
    pub fn draw(&self, width: f64, height: f64, hidden: &[usize]) -> Drawing {
        let rows = Rows::new(self, hidden);
        if rows.order.is_empty() || !(200.0..1e5).contains(&width) || !(120.0..1e5).contains(&height) {
            return Drawing::default();
        }
        let mut drawing = match self.form {
            Form::Bar => bars::draw(&rows, width, height),
            Form::Line | Form::Area => lines::draw(&rows, width, height),
            Form::Scatter => scatter::draw(&rows, width, height),
            Form::Pie => pie::draw(self, width, height, hidden),
        };
        drawing.marks.retain(|mark| !mark.path.is_empty());
        drawing.labels.retain(|label| !label.text.is_empty());
        drawing
    }

    /// The height below which some bars would go without their names. For most charts, the least that can
    /// be drawn in.
    pub fn least_height(&self, width: f64) -> f64 {
        let needed =
            if self.form == Form::Bar { bars::least_height(&Rows::new(self, &[]), width) } else { 0.0 };
        needed.max(120.0)
    }
}

impl Domain {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Names(names) => names.len(),
            Self::Numbers(values) | Self::Times(values) => values.len(),
        }
    }
}
