//! Finds the row that names the columns, below any titles.

use super::grid::TOP_ROWS;
use super::likeness::{self, Likeness, is_year};
use super::merged::{self, Merge};
use super::{footer, margins};
use crate::TableError;
use crate::error::excerpt;
use crate::infer::{RawTable, is_date, is_number};

struct Row<'a> {
    /// Its filled cells.
    cells: Vec<&'a str>,
    /// Whether its first filled cell is in the first column.
    starts_left: bool,
    has_gap_below: bool,
    is_like_those_below: bool,
}

impl Row<'_> {
    /// Years and dates head the columns of many reports, so only other numbers count.
    fn amount(&self) -> Option<&str> {
        self.cells.iter().copied().find(|text| is_number(text) && !is_year(text))
    }

    fn is_all_words(&self) -> bool {
        !self.cells.iter().any(|text| is_number(text) || is_date(text))
    }
}

/// Moves the header into the columns' names and drops the rows that are not data.
pub(super) fn take(table: &mut RawTable, merges: &[Merge]) -> Result<(), TableError> {
    let rows = top_rows(table);
    let Some(found) = (0..rows.len()).find(|&index| !is_title(&rows[index], &rows[index + 1..])) else {
        return Ok(());
    };
    let tiers = merged::header_rows(table, merges, found);
    let (header, last) = (*tiers.start(), *tiers.end());
    let (word, place) = (table.places.word, table.places.numbers[header]);
    let mut notes = Vec::new();
    if header > 0 {
        let title = excerpt(rows[0].cells[0]);
        notes.push(format!(
            "The column names are on {word} {place}. The text above them (“{title}”) is left out."
        ));
    }
    let amount = rows[header].amount().map(excerpt);
    let is_all_values =
        amount.is_some() && rows[header].cells.iter().all(|text| is_number(text) || is_date(text));
    let is_missing = header == last && (is_all_values || rows[header].is_like_those_below);
    if is_missing {
        notes = vec!["The table has no row of column names, so its columns are numbered.".to_owned()];
    } else if let Some(amount) = amount {
        notes.push(format!(
            "The column names are taken from {word} {place}, but “{amount}” looks like data. If it is, add a row of names."
        ));
    }

    table.notes.extend(notes);
    if !is_missing {
        let names = merged::names(table, merges, tiers);
        table.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        table.remove_first(last + 1);
        margins::take_units(table);
    }
    footer::drop(table);
    margins::drop_total(table);
    merged::fill_down(table, merges)?;
    table.columns.retain(|column| !column.name.is_empty() || !column.cells.joined().is_empty());
    Ok(())
}

fn top_rows(table: &RawTable) -> Vec<Row<'_>> {
    let places = &table.places.numbers;
    let all: Vec<Vec<&str>> = (0..places.len().min(TOP_ROWS * 2)).map(|index| table.row(index)).collect();
    let row = |index: usize| Row {
        cells: all[index].iter().copied().filter(|text| !text.is_empty()).collect(),
        is_like_those_below: likeness::of(&all[index], &all[index + 1..]) == Likeness::Record,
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
    // A line such as `From,2026-03-01` may pass for a record, but it has the header below it.
    let has_no_header =
        header.is_like_those_below && !data.iter().any(|other| other.cells.len() > header.cells.len());
    if header.amount().is_some() || has_no_header {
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
