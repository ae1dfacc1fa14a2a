//! Tables and charts, read from a presentation's rows, a query or a file, and served a page at a time.

pub mod api;
#[cfg(feature = "ssr")]
mod chart;
#[cfg(feature = "ssr")]
mod service;
#[cfg(feature = "ssr")]
mod views;

use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
pub use {service::Tables, views::Format};

/// Which table, and which of its rows. Text that is empty is not given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableView {
    pub presentation: String,
    pub file: String,
    pub sheet: String,
    pub dates: String,
    pub decimal: String,
    pub filter: String,
    /// A column's name.
    pub sort: String,
    pub descending: bool,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TablePage {
    pub columns: Vec<Column>,
    pub offset: usize,
    pub rows: Vec<Vec<String>>,
    /// How many rows pass the filter.
    pub matching: usize,
    pub total: usize,
    pub sheet: String,
    pub sheets: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// `text`, `number` or `date`.
    pub kind: String,
}
