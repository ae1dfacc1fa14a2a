//! Makes a table from rows that are typed already, such as a query's results.

use serde_json::Value;

use crate::cells::Cells;
use crate::infer::{self, number};
use crate::limits::{MAX_COLUMNS, check_size};
use crate::table::Values;
use crate::{Column, Kind, Table, TableError, names};

/// Strings stay text, except that a column of ISO dates is a date.
#[derive(Debug)]
pub struct Builder {
    names: Vec<String>,
    columns: Vec<Pending>,
    rows: usize,
    bytes: usize,
}

#[derive(Debug, Default)]
struct Pending {
    cells: Cells,
    has_text: bool,
}

impl Builder {
    pub fn new(columns: Vec<String>) -> Self {
        Self {
            columns: columns.iter().map(|_| Pending::default()).collect(),
            names: columns,
            rows: 0,
            bytes: 0,
        }
    }

    /// Adds a row, filling a short one with empty cells. A refused row leaves nothing behind.
    pub fn push(&mut self, row: &[Value]) -> Result<(), TableError> {
        let columns = self.columns.len();
        if row.len() > columns {
            return Err(TableError::RowTooWide { row: self.rows + 1, values: row.len(), columns });
        }
        let mut texts = Cells::default();
        for value in row {
            texts.push_with(|out| write(value, out));
            check_size(self.rows + 1, columns, self.bytes + texts.joined().len())?;
        }
        check_size(self.rows + 1, columns, self.bytes)?;
        for (index, column) in self.columns.iter_mut().enumerate() {
            let text = texts.get(index);
            column.has_text |= !text.is_empty() && !row.get(index).is_some_and(Value::is_number);
            column.cells.push(text);
        }
        self.rows += 1;
        self.bytes += texts.joined().len();
        Ok(())
    }

    pub fn finish(mut self) -> Table {
        // `push` refuses wider tables, so this drops names only, never values.
        self.names.truncate(MAX_COLUMNS);
        let mut table = Table { rows: self.rows, ..Table::default() };
        for (name, Pending { cells, has_text }) in names::unique(&self.names).into_iter().zip(self.columns) {
            let typed = match has_text {
                true => infer::iso_dates(&cells).map(|values| (Kind::Date, values)),
                false => infer::exact_numbers(&cells).map(|values| (Kind::Number, values)),
            };
            let (kind, values) = typed.unwrap_or((Kind::Text, Values { cells, ..Values::default() }));
            table.add_column(Column { name, kind }, values);
        }
        table
    }
}

fn write(value: &Value, out: &mut String) {
    match value {
        Value::Null => {}
        Value::String(text) => out.push_str(text),
        _ => match value.as_f64().filter(|_| value.is_f64()) {
            Some(float) => out.push_str(&number::spell(float)),
            None => out.push_str(&value.to_string()),
        },
    }
}
