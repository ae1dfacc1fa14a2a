//! Lays out charts as shapes and labels.

mod chart;
mod drawing;

pub use chart::{Chart, Domain, Form, Series};
pub use drawing::{Drawing, Label, Mark, Stop, Style};

pub fn format_number(value: f64) -> String {
    value.to_string()
}
