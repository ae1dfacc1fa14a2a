//! What a chart shows.

use serde::{Deserialize, Serialize};

use crate::Drawing;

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
    pub fn check(&self) -> Result<(), String> {
        Ok(())
    }

    pub fn legend(&self) -> Vec<String> {
        self.series.iter().map(|series| series.name.clone()).collect()
    }

    pub fn draw(&self, _width: f64, _height: f64, _hidden: &[usize]) -> Drawing {
        Drawing::default()
    }
}
