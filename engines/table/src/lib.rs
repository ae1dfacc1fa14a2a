//! Reads, sorts, filters and exports tables.
#![allow(dead_code, unused_variables)]

mod cells;
mod error;
pub mod limits;
mod options;
mod table;

use std::io::{Seek, Write};

pub use error::TableError;
pub use options::{DateOrder, Decimal, ReadOptions};
pub use table::{Column, Kind, Table};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub filter: String,
    pub sort: Option<usize>,
    pub descending: bool,
}
pub fn is_table(file_name: &str) -> bool {
    false
}
pub struct Builder;
impl Builder {
    pub fn new(columns: Vec<String>) -> Self {
        Self
    }
    pub fn push(&mut self, row: &[serde_json::Value]) -> Result<(), TableError> {
        Ok(())
    }
    pub fn finish(self) -> Table {
        Table::default()
    }
}
impl Table {
    pub fn read(file: std::fs::File, name: &str, options: &ReadOptions) -> Result<Table, TableError> {
        Err(TableError::Unsupported)
    }
    pub fn select(&self, selection: &Selection) -> Vec<u32> {
        Vec::new()
    }
    pub fn write_csv(&self, rows: &[u32], out: impl Write) -> Result<(), TableError> {
        Err(TableError::Unsupported)
    }
    pub fn write_xlsx(&self, rows: &[u32], out: impl Write + Seek + Send) -> Result<(), TableError> {
        Err(TableError::Unsupported)
    }
}
