//! A workbook's merged cells: headers of several rows, and values that span rows.

use std::ops::{Range, RangeInclusive};

use super::grid::TOP_ROWS;
use super::likeness::{self, Likeness};
use crate::TableError;
use crate::cells::Cells;
use crate::error::excerpt;
use crate::infer::{RawTable, is_number};
use crate::limits::check_size;

pub(super) struct Merge {
    /// Row numbers in the sheet, which outlast the removal of rows.
    pub places: RangeInclusive<u32>,
    /// Indices into the table's columns; never empty.
    pub columns: Range<usize>,
}

/// The rows of the header that `row` is part of.
pub(super) fn header_rows(table: &RawTable, merges: &[Merge], row: usize) -> RangeInclusive<usize> {
    let joins = |&upper: &usize| heads_next_row(table, merges, upper);
    let first = (0..row).rev().take_while(joins).last().unwrap_or(row);
    let last = (row..TOP_ROWS).take_while(joins).last().map_or(row, |upper| upper + 1);
    first..=last
}

fn heads_next_row(table: &RawTable, merges: &[Merge], row: usize) -> bool {
    let places = &table.places.numbers;
    let Some(&[place, next]) = places.get(row..row + 2) else { return false };
    let (upper, lower) = (table.row(row), table.row(row + 1));
    let filled = |cells: &[&str]| cells.iter().filter(|text| !text.is_empty()).count();
    let here: Vec<&Merge> = merges.iter().filter(|merge| merge.places.contains(&place)).collect();
    if here.is_empty() || (filled(&upper) == 1 && !upper[0].is_empty()) {
        return false;
    }
    let below: Vec<_> = (row + 2..places.len().min(row + TOP_ROWS)).map(|row| table.row(row)).collect();
    let likeness = likeness::of(&lower, &below);
    if here.iter().any(|merge| merge.places.contains(&next)) {
        return likeness::of(&upper, &below) != Likeness::Record;
    }
    let groups = here.iter().any(|merge| filled(&lower[merge.columns.clone()]) >= 2);
    // A name over two columns may also have records directly below it.
    let has_corner = lower[0].is_empty() || upper[0].is_empty();
    groups
        && here.iter().any(|merge| *merge.places.end() == next - 1)
        && (likeness == Likeness::Header || (likeness == Likeness::Unknown && has_corner))
}

/// Each column's name, from the top of the header down: `2025 Q1`.
pub(super) fn names(table: &RawTable, merges: &[Merge], rows: RangeInclusive<usize>) -> Vec<String> {
    let mut parts = vec![Vec::new(); table.columns.len()];
    for row in rows {
        let mut cells = table.row(row);
        for merge in merges.iter().filter(|merge| *merge.places.start() == table.places.numbers[row]) {
            let text = cells[merge.columns.start];
            cells[merge.columns.clone()]
                .iter_mut()
                .filter(|cell| cell.is_empty())
                .for_each(|cell| *cell = text);
        }
        parts
            .iter_mut()
            .zip(cells)
            .filter(|(_, text)| !text.is_empty())
            .for_each(|(parts, text)| parts.push(text));
    }
    parts.into_iter().map(|parts| parts.join(" ")).collect()
}

/// Repeats a value in each row that it spans, so that the rows can be sorted and filtered.
pub(super) fn fill_down(table: &mut RawTable, merges: &[Merge]) -> Result<(), TableError> {
    let places = &table.places.numbers;
    let mut bytes: usize = table.columns.iter().map(|column| column.cells.joined().len()).sum();
    let mut tall: Vec<&Merge> =
        merges.iter().filter(|merge| merge.places.end() > merge.places.start()).collect();
    tall.sort_by_key(|merge| (merge.columns.start, *merge.places.start()));
    for merges in tall.chunk_by(|a, b| a.columns.start == b.columns.start) {
        let column = &mut table.columns[merges[0].columns.start];
        column.exact.resize(places.len(), false);
        let (mut cells, mut open, mut amount) = (Cells::with_room_for(&column.cells), None, None);
        for (row, place) in places.iter().enumerate() {
            let mut text = column.cells.get(row);
            if let Ok(index) = merges.binary_search_by_key(place, |merge| *merge.places.start()) {
                open = Some((row, merges[index].places.end()));
            } else if let Some((top, _)) = open.filter(|&(_, end)| place <= end && text.is_empty()) {
                (text, column.exact[row]) = (column.cells.get(top), column.exact[top]);
                amount = amount.or_else(|| (is_number(text) && !likeness::is_year(text)).then_some(top));
                bytes += text.len();
                check_size(0, 0, bytes)?;
            }
            cells.push(text);
        }
        if let Some(row) = amount {
            let (text, place) = (excerpt(cells.get(row)), places[row]);
            table.notes.push(format!(
                "Merged numbers such as “{text}” (row {place}) are repeated in each of their rows, \
                 so a sum counts them more than once."
            ));
        }
        column.cells = cells;
    }
    Ok(())
}
