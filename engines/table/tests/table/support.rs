//! Makes tables, and turns them into values that compare whole.

use std::io::{Cursor, Write};

use agentworks_table::{Builder, Kind, ReadOptions, Table, TableError};
use serde_json::Value;

pub fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table, TableError> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    Table::read(file, name, options)
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Table {
    read_with(name, bytes, &ReadOptions::default()).unwrap()
}

pub fn csv(text: &str) -> Table {
    read("table.csv", text)
}

pub fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read_with(name, bytes, &ReadOptions::default()).map(|table| table.len()).unwrap_err().to_string()
}

pub fn build(columns: &[&str], rows: Value) -> Table {
    let mut builder = Builder::new(columns.iter().map(|name| name.to_string()).collect());
    rows.as_array().unwrap().iter().for_each(|row| builder.push(row.as_array().unwrap()).unwrap());
    builder.finish()
}

/// The header, with `#` after numbers and `@` after dates, and then the rows.
pub fn lines(table: &Table) -> Vec<String> {
    let header = table.columns().iter().map(|column| match column.kind {
        Kind::Text => column.name.clone(),
        Kind::Number => format!("{}#", column.name),
        Kind::Date => format!("{}@", column.name),
    });
    let row =
        |row| (0..table.columns().len()).map(|column| table.text(row, column)).collect::<Vec<_>>().join("|");
    [header.collect::<Vec<_>>().join("|")].into_iter().chain((0..table.len()).map(row)).collect()
}

pub fn numbers(table: &Table, column: usize) -> Vec<Option<f64>> {
    (0..table.len()).map(|row| table.number(row, column)).collect()
}

pub fn as_csv(table: &Table) -> String {
    let mut out = Vec::new();
    table.write_csv(&table.select(&Default::default()), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

pub fn as_xlsx(table: &Table) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    table.write_xlsx(&table.select(&Default::default()), &mut out).unwrap();
    out.into_inner()
}
