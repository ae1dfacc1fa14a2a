//! Takes out the remarks that exports print below their last record.

use crate::cells::fold;
use crate::error::excerpt;
use crate::infer::{RawTable, is_date, is_gap, is_number};

const MAX_LINES: usize = 10;
const SAMPLE_ROWS: usize = 30;
#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    "generated", "exported", "printed", "downloaded", "created", "prepared", "report generated", "last updated",
    "source:", "sources:", "note:", "notes:", "end of", "closing balance", "ending balance", "copyright", "©", "page 1",
];

pub(super) fn drop(table: &mut RawTable) {
    let rows = table.places.numbers.len();
    let starts = rows.saturating_sub(MAX_LINES).max(1)..rows;
    let Some(start) = starts.into_iter().find(|&start| is_footer(table, start)) else { return };
    let quoted: Vec<String> =
        (start..rows).map(|row| format!("“{}”", excerpt(&filled(table, row).join(", ")))).collect();
    let (word, place) = (table.places.word, table.places.numbers[start]);
    table
        .notes
        .push(format!("The text below the table, from {word} {place} ({}), is left out.", quoted.join(", ")));
    (start..rows).for_each(|_| table.remove_last());
}

fn filled(table: &RawTable, row: usize) -> Vec<&str> {
    table.row(row).into_iter().filter(|text| !text.is_empty()).collect()
}

/// A record may be short, mistyped or after a blank line, so no one sign is enough.
fn is_footer(table: &RawTable, start: usize) -> bool {
    let places = &table.places.numbers;
    let records = start.saturating_sub(SAMPLE_ROWS)..start;
    let narrowest = records.clone().map(|row| filled(table, row).len()).min().unwrap_or(0);
    let is_set_apart = places[start] > places[start - 1] + 1;
    let is_value = |text: &str| is_number(text) || is_date(text);
    let words = |text: &str| text.split_whitespace().count();
    (start..places.len()).all(|row| {
        let Some(column) = table.columns.iter().find(|column| !column.cells.get(row).is_empty()) else {
            return false;
        };
        let (text, width) = (column.cells.get(row), filled(table, row).len());
        let above = || {
            records.clone().map(|row| column.cells.get(row)).filter(|text| !text.is_empty() && !is_gap(text))
        };
        let is_misfit = above().next().is_some() && above().all(is_value);
        let is_announced = is_announced(text) && !above().any(is_announced);
        let is_alone = width == 1 && narrowest > 1;
        let is_sentence = words(text) > above().map(words).max().unwrap_or(0) + 2;
        let is_remark = if is_set_apart {
            (is_announced && (is_misfit || width < narrowest || (width == 1 && is_sentence)))
                || (is_alone && (row > start || is_sentence || (is_misfit && words(text) > 1)))
        } else {
            is_announced && is_misfit && is_alone
        };
        is_remark && !is_value(text)
    })
}

fn is_announced(text: &str) -> bool {
    let text = fold(text);
    OPENINGS.iter().any(|opening| text.starts_with(opening))
}
