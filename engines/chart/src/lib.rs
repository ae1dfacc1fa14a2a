//! Lays out charts as shapes and labels.

mod axis;
mod bars;
mod calendar;
mod chart;
mod check;
mod drawing;
mod frame;
mod lines;
mod names;
mod number;
mod path;
mod pie;
mod rows;
mod scatter;
mod steps;
mod text;
mod time;
mod x_axis;

pub use chart::{Chart, Domain, Form, Series};
pub use drawing::{Drawing, Label, Mark, Stop, Style};
pub use number::format_number;
