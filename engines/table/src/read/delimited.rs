//! Reads CSV and its relatives.

use std::io::Read;

use super::grid::Grid;
use super::likeness::Likeness;
use super::{Lines, header, quotes, separator};
use crate::error::excerpt;
use crate::infer::RawTable;
use crate::limits::MAX_ROW_BYTES;
use crate::{Decimal, TableError, guard};

/// Splits nothing: text that contains it has been refused.
const NO_SEPARATOR: u8 = 0;

pub(super) fn read(text: &str, prefer_tab: bool) -> Result<RawTable, TableError> {
    let mut punctuation = None;
    let (separator, text) = separator::declared(text).unwrap_or_else(|| {
        let found = separator::detect(text, prefer_tab);
        punctuation = found.and_then(|found| separator::as_punctuation(text, found));
        (found.filter(|_| punctuation.is_none()).unwrap_or(NO_SEPARATOR), text)
    });
    let text = quotes::repair(text, separator)?;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes().take(MAX_ROW_BYTES));
    let (mut grid, mut lines) = (Grid::new("line"), Lines::new(&text));
    let mut record = csv::StringRecord::new();
    loop {
        // The reader's position is before the empty lines that it is about to skip.
        let start = reader.position().byte() as usize;
        let line =
            lines.at(start + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count());
        reader.get_mut().set_limit(MAX_ROW_BYTES);
        let found = reader.read_record(&mut record);
        if reader.get_ref().limit() == 0 {
            return Err(TableError::RowTooLong { line });
        }
        if !found.map_err(std::io::Error::from)? {
            break;
        }
        for (position, cell) in record.iter().enumerate() {
            grid.set(position, guard::remove(cell), false)?;
        }
        grid.end_row(line)?;
    }

    let mut table = grid.finish();
    header::take(&mut table, &[])?;
    if punctuation == Some(Likeness::Unknown) {
        table.notes.push(
            "The file is read as one column, because its first line has one name. If that is a title, remove it."
                .to_owned(),
        );
    }
    note_overflow(&mut table);
    let implies_point = separator == b',' || (separator == NO_SEPARATOR && !text.contains(','));
    table.usual_decimal = implies_point.then_some(Decimal::Point);
    Ok(table)
}

/// A value beyond the last name often means that an unquoted separator has shifted its row.
fn note_overflow(table: &mut RawTable) {
    let Some(last_named) = table.columns.iter().rposition(|column| !column.name.is_empty()) else { return };
    let Some(extra) = table.columns.get(last_named + 1) else { return };
    if let Some((row, value)) = extra.cells.iter().enumerate().find(|(_, value)| !value.is_empty()) {
        let (line, value) = (table.places.numbers[row], excerpt(value));
        table.notes.push(format!(
            "Line {line} has more values than there are column names (“{value}”). \
             Name the column, or put quotes around a value that contains the separator."
        ));
    }
}
