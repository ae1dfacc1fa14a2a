//! Why a table could not be read or exported, in words for its user.

use crate::limits::{MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROW_BYTES, MAX_ROWS, MAX_TEXT_BYTES};

const MB: u64 = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("This kind of file cannot be read as a table. Save it as CSV, TSV, XLSX or JSON.")]
    Unsupported,
    #[error("The file is larger than {} MB. Split it into smaller files.", MAX_FILE_BYTES / MB)]
    FileTooLarge,
    #[error("The table has more than {} million rows. Split it, or leave some rows out.", MAX_ROWS / 1_000_000)]
    TooManyRows,
    #[error("The table has more than {MAX_COLUMNS} columns. Leave some columns out.")]
    TooManyColumns,
    #[error("The table has more than {} million cells. Leave some rows or columns out.", MAX_CELLS / 1_000_000)]
    TooManyCells,
    #[error("The table holds more than {} MB of text. Leave some rows or columns out.", MAX_TEXT_BYTES as u64 / MB)]
    TooMuchText,
    #[error("The row on line {line} is longer than {} MB. Check that the file is a table.", MAX_ROW_BYTES / MB)]
    RowTooLong { line: u32 },
    #[error(
        "Line {line} is not UTF-8 text, near “{near}”. Save the file as “CSV UTF-8” or with the UTF-8 encoding."
    )]
    NotText { line: u32, near: String },
    #[error(
        "Line {line} has an invisible NUL character, near “{near}”. Remove it, or save the file as UTF-8."
    )]
    NullCharacter { line: u32, near: String },
    #[error("The quote that opens on line {line}, at {near}, is not closed. Close it or remove it.")]
    UnclosedQuote { line: u32, near: String },
    #[error("Row {row} has more values ({values}) than there are columns ({columns}). Name every column.")]
    RowTooWide { row: usize, values: usize, columns: usize },
    #[error("The file is not valid JSON near “{near}”: {cause}. Correct it there.")]
    Json { cause: serde_json::Error, near: String },
    #[error("The JSON is not a table: {0}. Use a list of objects, a list of lists, or “columns” and “rows”.")]
    JsonShape(String),
    #[error("The workbook has a password or is in the old XLS format. Save it as XLSX without a password.")]
    LockedOrOldWorkbook,
    #[error("The file is damaged or is not an XLSX workbook ({0}). Open it and save it again as XLSX.")]
    Workbook(String),
    #[error("The workbook is too large once unpacked. Save the sheet that you need as CSV.")]
    WorkbookTooLarge,
    #[error("The workbook has no sheet “{name}”. Choose one of: {}.", sheets.join(", "))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error(
        "Row {row} of “{column}” is longer than the 32,767 characters of an Excel cell. Export as CSV instead."
    )]
    CellTooLongForExcel { row: usize, column: String },
    #[error("The table has more rows or columns than an Excel sheet. Filter it, or export as CSV instead.")]
    TooLargeForExcel,
    #[error("The workbook could not be written: {0}")]
    Export(#[from] rust_xlsxwriter::XlsxError),
    #[error("The file could not be read or written: {0}")]
    Io(#[from] std::io::Error),
}

/// The start of a value, short enough for a message.
pub(crate) fn excerpt(value: &str) -> String {
    let line = value.lines().next().unwrap_or_default();
    match line.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}
