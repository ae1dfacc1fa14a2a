//! Finds the row that names the columns, below any titles.

use super::grid::TOP_ROWS;
use super::margins;
use crate::error::excerpt;
use crate::infer::{RawTable, is_date, is_number};

struct Row<'a> {
    /// Its filled cells.
    cells: Vec<&'a str>,
    /// Whether its first filled cell is in the first column.
    starts_left: bool,
    has_gap_below: bool,
}

impl Row<'_> {
    /// Years and dates head the columns of many reports, so only other numbers count.
    fn amount(&self) -> Option<&str> {
        let is_year = |text: &str| matches!(text.parse(), Ok(1900..=2100));
        self.cells.iter().copied().find(|text| is_number(text) && !is_year(text))
    }

    fn is_all_words(&self) -> bool {
        !self.cells.iter().any(|text| is_number(text) || is_date(text))
    }
}

/// Moves the header into the columns' names and drops the rows that are not data.
pub(super) fn take(table: &mut RawTable) {
    let rows = top_rows(table);
    let Some(header) = (0..rows.len()).find(|&index| !is_title(&rows[index], &rows[index + 1..])) else {
        return;
    };
    let (word, place) = (table.places.word, table.places.numbers[header]);
    let mut notes = Vec::new();
    if header > 0 {
        let title = excerpt(rows[0].cells[0]);
        notes.push(format!(
            "The column names are on {word} {place}. The text above them (“{title}”) is left out."
        ));
    }
    let amount = rows[header].amount().map(excerpt);
    let is_missing =
        amount.is_some() && rows[header].cells.iter().all(|text| is_number(text) || is_date(text));
    if is_missing {
        notes = vec!["The table has no row of column names, so its columns are numbered.".to_owned()];
    } else if let Some(amount) = amount {
        notes.push(format!(
            "The column names are taken from {word} {place}, but “{amount}” looks like data. If it is, add a row of names."
        ));
    }

    table.notes.extend(notes);
    if !is_missing {
        table.columns.iter_mut().for_each(|column| column.name = column.cells.get(header).to_owned());
        table.remove_first(header + 1);
        margins::take_units(table);
    }
    margins::drop_total(table);
    table.columns.retain(|column| !column.name.is_empty() || !column.cells.joined().is_empty());
}

fn top_rows(table: &RawTable) -> Vec<Row<'_>> {
    let places = &table.places.numbers;
    let row = |index: usize| Row {
        cells: table
            .columns
            .iter()
            .map(|column| column.cells.get(index))
            .filter(|text| !text.is_empty())
            .collect(),
        starts_left: table.columns.first().is_some_and(|column| !column.cells.get(index).is_empty()),
        has_gap_below: places.get(index + 1).is_some_and(|&next| next > places[index] + 1),
    };
    (0..places.len().min(TOP_ROWS)).map(row).collect()
}

/// A title is narrower than a later row that reads as a header.
fn is_title(row: &Row, below: &[Row]) -> bool {
    let width = row.cells.len();
    let widest = below.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_wide = |other: &Row| other.cells.len() > width && other.cells.len() * 2 > widest;
    let Some(index) = below.iter().position(is_wide) else { return false };
    let (header, data) = (&below[index], &below[index + 1..]);
    if header.amount().is_some() {
        return false;
    }
    // One overlong row among narrow ones is a ragged row, not a header.
    let wide_rows = data.iter().filter(|other| other.cells.len() > width).count();
    if wide_rows == 0 && (index > 0 || !data.is_empty()) && !(width == 1 && widest > 2) {
        return false;
    }
    if width == 1 {
        // A header may leave its first name empty, as data frames do for their index.
        return row.starts_left || widest > 2;
    }
    let is_set_apart = row.has_gap_below || below[..index].last().is_some_and(|last| last.has_gap_below);
    let rows_of_values = data.iter().filter(|other| !other.is_all_words()).count();
    let heads_values = rows_of_values >= if width * 2 <= widest { 1 } else { 2 };
    let is_label = row.cells[0].ends_with(':') || !row.is_all_words();
    header.is_all_words() && (heads_values || is_label || (is_set_apart && !header.has_gap_below))
}
