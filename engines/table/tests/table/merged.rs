//! Merged cells in XLSX.

use agentworks_table::Table;
use rust_xlsxwriter::{Format, Workbook};

use crate::support::{lines, read};

/// Each merge is its first row and column, then its last.
fn sheet(rows: &[&str], merges: &[(u32, u16, u32, u16)]) -> Table {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for &(top, left, bottom, right) in merges {
        sheet.merge_range(top, left, bottom, right, "", &Format::new()).unwrap();
    }
    for (row, text) in (0..).zip(rows) {
        for (column, cell) in (0..).zip(text.split('|')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    read("t.xlsx", workbook.save_to_buffer().unwrap())
}

#[test]
fn the_rows_of_a_merged_header_are_joined() {
    let clean = ["Region|2025 Q1#|2025 Q2#|2026 Q1#|2026 Q2#", "North|1|2|3|4", "South|5|6|7|8"];
    let rows = ["Sales", "Region|2025||2026", "|Q1|Q2|Q1|Q2", clean[1], clean[2]];
    let table = sheet(&rows[1..], &[(0, 0, 1, 0), (0, 1, 0, 2), (0, 3, 0, 4)]);
    assert_eq!(lines(&table), clean);
    assert!(table.notes().is_empty());
    assert_eq!(lines(&sheet(&rows, &[(0, 0, 0, 4), (1, 0, 2, 0), (1, 1, 1, 2), (1, 3, 1, 4)])), clean);
    let rows = ["|2025||2026", "Region|Q1|Q2|Q1|Q2", clean[1], clean[2]];
    assert_eq!(lines(&sheet(&rows, &[(0, 1, 0, 2), (0, 3, 0, 4)])), clean);
}

#[test]
fn a_merged_name_does_not_swallow_the_first_record() {
    let table = sheet(&["Name||Town", "Ann|Lee|York", "Bo|Kim|Hull"], &[(0, 0, 0, 1)]);
    assert_eq!(lines(&table), ["Name|Name (2)|Town", "Ann|Lee|York", "Bo|Kim|Hull"]);
}

#[test]
fn a_merged_value_fills_its_rows() {
    let table =
        sheet(&["Region|Town|Budget", "North|York|1.234", "|Hull", "|Bath|7"], &[(1, 0, 2, 0), (1, 2, 2, 2)]);
    assert_eq!(lines(&table), ["Region|Town|Budget#", "North|York|1.234", "North|Hull|1.234", "|Bath|7"]);
    assert_eq!(
        table.notes(),
        [
            "Merged numbers such as “1.234” (row 2) are repeated in each of their rows, so a sum counts them more than once."
        ]
    );
}
