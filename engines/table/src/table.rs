//! A table in memory: named, typed columns of equal length.

use std::borrow::Cow;

use crate::cells::Cells;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Date,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Never empty, and unlike the other columns' names even when case is ignored.
    pub name: String,
    pub kind: Kind,
}

/// A column's cells. The text is kept beside the number because `f64` would lose digits and signs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values {
    pub cells: Cells,
    /// NaN where a cell has no number. Empty for a text column.
    pub numbers: Vec<f64>,
    pub unit: &'static str,
}

impl Values {
    pub fn number(&self, row: usize) -> Option<f64> {
        self.numbers.get(row).copied().filter(|number| !number.is_nan())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(crate) columns: Vec<Column>,
    pub(crate) values: Vec<Values>,
    pub(crate) rows: usize,
    pub(crate) sheets: Vec<String>,
    pub(crate) sheet: Option<String>,
    pub(crate) notes: Vec<String>,
}

impl Table {
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows, without the header.
    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn heap_bytes(&self) -> usize {
        let cells = self.values.iter().map(|values| {
            size_of::<Values>() + values.cells.heap_bytes() + values.numbers.capacity() * size_of::<f64>()
        });
        let words = self.columns.iter().map(|column| &column.name).chain(&self.sheets).chain(&self.notes);
        cells.chain(words.map(|text| size_of::<String>() + text.capacity())).sum()
    }

    /// The visible sheets of a workbook. Empty for other files.
    pub fn sheets(&self) -> &[String] {
        &self.sheets
    }

    /// The sheet that was read.
    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
    }

    /// What the user should know about how the file was read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A cell in its canonical spelling: `1234.5`, `-$3.50`, `2026-03-01`, `2026-03-01 14:30:00`.
    /// Empty for an empty cell and outside the table.
    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        Cow::Borrowed(self.values.get(column).map_or("", |values| values.cells.get(row)))
    }

    /// A number's value (12.5 for 12.5%), or a date's seconds since 1970, as UTC unless it has an offset.
    pub fn number(&self, row: usize, column: usize) -> Option<f64> {
        self.values.get(column)?.number(row)
    }

    /// The currency sign or `%` of a number column, which some of its cells may leave off. Otherwise empty.
    pub fn unit(&self, column: usize) -> &str {
        self.values.get(column).map_or("", |values| values.unit)
    }

    pub(crate) fn add_column(&mut self, column: Column, mut values: Values) {
        values.cells.shrink_to_fit();
        self.columns.push(column);
        self.values.push(values);
    }
}
