//! How large a table may be.

use crate::TableError;

pub const MAX_FILE_BYTES: u64 = 200_000_000;
pub const MAX_ROWS: usize = 1_000_000;
pub const MAX_COLUMNS: usize = 500;
/// Rows times columns, empty cells included.
pub const MAX_CELLS: usize = 20_000_000;
/// The text of all cells together. A workbook can repeat one long text at no cost to its size.
pub const MAX_TEXT_BYTES: usize = 250_000_000;
/// One row of a CSV or TSV file.
pub const MAX_ROW_BYTES: u64 = 8_000_000;
/// All the parts of a workbook, unpacked.
pub const MAX_UNPACKED_BYTES: u64 = 1_000_000_000;

pub(crate) fn check_size(rows: usize, columns: usize, text_bytes: usize) -> Result<(), TableError> {
    if columns > MAX_COLUMNS {
        Err(TableError::TooManyColumns)
    } else if rows > MAX_ROWS {
        Err(TableError::TooManyRows)
    } else if rows * columns > MAX_CELLS {
        Err(TableError::TooManyCells)
    } else if text_bytes > MAX_TEXT_BYTES {
        Err(TableError::TooMuchText)
    } else {
        Ok(())
    }
}
