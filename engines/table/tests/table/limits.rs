//! Files that are too large are refused before they fill memory.

use std::io::{Cursor, Write};

use agentworks_table::limits::{MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROW_BYTES, MAX_ROWS};
use agentworks_table::{Builder, ReadOptions, Table};
use zip::write::SimpleFileOptions;

use crate::support::{csv, refusal};

#[test]
fn a_large_file_is_refused_unread() {
    let file = tempfile::tempfile().unwrap();
    file.set_len(MAX_FILE_BYTES + 1).unwrap();
    assert_eq!(
        Table::read(file, "t.csv", &ReadOptions::default()).unwrap_err().to_string(),
        "The file is larger than 200 MB. Split it into smaller files."
    );
}

#[test]
fn columns_cells_and_row_length_are_limited() {
    assert_eq!(csv(&"a,".repeat(MAX_COLUMNS)).columns().len(), MAX_COLUMNS);
    assert_eq!(
        refusal("t.csv", "a,".repeat(MAX_COLUMNS + 1)),
        "The table has more than 500 columns. Leave some columns out."
    );
    assert_eq!(
        refusal("t.csv", "a,".repeat(MAX_COLUMNS) + &"\nx".repeat(41_000)),
        "The table has more than 20 million cells. Leave some rows or columns out."
    );
    assert_eq!(
        refusal("t.csv", format!("sep=,\n{}", "x".repeat(MAX_ROW_BYTES as usize * 11 / 10))),
        "The row on line 2 is longer than 8 MB. Check that the file is a table."
    );
}

#[test]
fn the_row_after_the_millionth_is_refused() {
    let mut builder = Builder::new(vec!["a".into()]);
    (0..MAX_ROWS).for_each(|_| builder.push(&[]).unwrap());
    assert_eq!(
        builder.push(&[]).unwrap_err().to_string(),
        "The table has more than 1 million rows. Split it, or leave some rows out."
    );
}

#[test]
fn a_workbook_that_unpacks_to_far_more_is_refused() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("xl/sharedStrings.xml", SimpleFileOptions::default().compression_level(Some(2)))
        .unwrap();
    archive.write_all(&vec![b' '; 21_000_000]).unwrap();
    assert_eq!(
        refusal("t.xlsx", archive.finish().unwrap().into_inner()),
        "The workbook is too large once unpacked. Save the sheet that you need as CSV."
    );
}
