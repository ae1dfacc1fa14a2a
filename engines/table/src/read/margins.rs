//! Takes out the rows that are about the data: units below the header, and a total at the end.

use super::measures::{is_measure, unbracketed};
use crate::Decimal;
use crate::cells::{Cells, fold};
use crate::infer::number::Number;
use crate::infer::{RawColumn, RawTable, is_gap, is_number};

const TOTAL_WORDS: &[&str] =
    &["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "合計", "合计"];

/// Moves a row such as `,kg,$` into the names of its columns.
pub(super) fn take_units(table: &mut RawTable) {
    fn unit(column: &RawColumn) -> Option<&str> {
        Some(column.cells.get(0)).filter(|text| !text.is_empty() && !is_gap(text))
    }
    let fits = |column: &RawColumn| {
        let Some(text) = unit(column) else { return true };
        is_measure(text, true) && (1..=2).all(|row| is_number(column.cells.get(row)))
    };
    if !(table.columns.iter().all(fits)
        && table.columns.iter().filter_map(unit).any(|text| is_measure(text, false)))
    {
        return;
    }
    for column in &mut table.columns {
        if let Some(unit) = unit(column) {
            column.name = format!("{} ({})", column.name, unbracketed(unit));
        }
    }
    let (word, place) = (table.places.word, table.places.numbers[0]);
    table.notes.push(format!("The units on {word} {place} are shown in the column names."));
    table.remove_first(1);
}

/// Drops a last row that is labelled as a total and is one, since it would be sorted and charted as data.
pub(super) fn drop_total(table: &mut RawTable) {
    let Some(last) = table.places.numbers.len().checked_sub(1).filter(|&last| last >= 2) else { return };
    let label = table.columns.iter().map(|column| column.cells.get(last)).find(|text| !text.is_empty());
    let is_labelled = label.is_some_and(|label| TOTAL_WORDS.contains(&fold(label).trim_end_matches(':')));
    let adds_up = |column: &RawColumn| {
        [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| ends_in_its_sum(&column.cells, decimal))
    };
    if is_labelled && table.columns.iter().any(adds_up) {
        let (word, place) = (table.places.word, table.places.numbers[last]);
        table.notes.push(format!(
            "The total on {word} {place} is left out, so that it is not sorted or charted as data."
        ));
        table.remove_last();
    }
}

fn ends_in_its_sum(cells: &Cells, decimal: Decimal) -> bool {
    let value = |row| Number::written(cells.get(row), decimal).map(|number| number.value);
    let last = cells.len() - 1;
    value(last).is_some_and(|total| {
        let sum: f64 = (0..last).filter_map(value).sum();
        // The parts may have been rounded.
        total != 0.0 && (sum - total).abs() <= total.abs() * 1e-3
    })
}
