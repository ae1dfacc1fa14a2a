//! Reading XLSX.

use std::io::{Cursor, Write};

use agentworks_table::ReadOptions;
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use zip::write::SimpleFileOptions;

use crate::support::{lines, read, read_with, refusal};

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// The workbook with some of its XML changed, as another program would have written it.
fn replaced(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut copy = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let part = archive.by_index(index).unwrap();
        copy.start_file(String::from_utf8_lossy(part.name_raw()), SimpleFileOptions::default()).unwrap();
        copy.write_all(std::io::read_to_string(part).unwrap().replace(from, to).as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn formats_that_carry_meaning_are_kept() {
    let cells = [
        (46_082.0, "d/m/yy", "2026-03-01"),
        (46_082.0 + 14.5 / 24.0, "m/d/yy h:mm", "2026-03-01 14:30:00"),
        (46_082.999_999_999_9, "m/d/yy h:mm", "2026-03-02"),
        (0.75, "h:mm", "18:00:00"),
        (1.5, "[h]:mm", "36:00:00"),
        (0.07, "0%", "7%"),
        (-1234.5, "#,##0.00\\ [$€-407]", "-1234.50 €"),
        (1.239, "\"$\"#,##0.00", "$1.239"),
        (501.0, "00000", "00501"),
        (1.234, "[$-409]0.0", "1.234"),
        (19.99 * 3.0, "General", "59.97"),
        (1.0 / 3.0, "0.00", "0.3333333333333333"),
    ];
    let bytes = workbook(|sheet| {
        for (column, (value, code, _)) in (0..).zip(cells) {
            sheet.write(0, column, format!("c{column}")).unwrap();
            sheet.write_with_format(1, column, value, &Format::new().set_num_format(code)).unwrap();
        }
    });
    assert_eq!(lines(&read("t.xlsx", bytes))[1], cells.map(|(_, _, text)| text).join("|"));
}

#[test]
fn formulas_give_their_saved_results_and_errors() {
    let bytes = workbook(|sheet| {
        sheet.write(1, 1, "n").unwrap();
        sheet.write(2, 1, Formula::new("=1+1").set_result("2")).unwrap();
        sheet.write(3, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
        sheet.write(4, 1, "3.5").unwrap();
    });
    let table = read("t.xlsx", bytes);
    assert_eq!(lines(&table), ["n#", "2", "#DIV/0!", "3.5"]);
    assert_eq!(
        table.notes(),
        ["Column “n” has cells such as “#DIV/0!” (row 4) that count as empty in sorting and charts."]
    );
}

#[test]
fn formulas_that_were_never_computed_are_mentioned() {
    let bytes = workbook(|sheet| {
        sheet.write_row(0, 0, ["a", "b"]).unwrap();
        sheet.write(1, 0, 1).unwrap().write(1, 1, Formula::new("=A2")).unwrap();
    });
    assert_eq!(
        read("t.xlsx", replaced(&bytes, "</f><v>0</v>", "</f><v></v>")).notes(),
        ["Formulas such as the one on row 2 have no saved result and are shown as empty. \
          Open the workbook in a spreadsheet program and save it."]
    );
}

#[test]
fn the_first_visible_sheet_with_cells_is_read_unless_one_is_chosen() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Empty").unwrap();
    for name in ["Hidden", "First", "Second"] {
        workbook
            .add_worksheet()
            .set_name(name)
            .unwrap()
            .set_hidden(name == "Hidden")
            .write(0, 0, name)
            .unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    let table = read("t.xlsx", &bytes);
    assert_eq!((lines(&table), table.sheet()), (vec!["First".to_owned()], Some("First")));
    assert_eq!(table.sheets(), ["Empty", "First", "Second"]);
    assert_eq!(
        table.notes(),
        ["The sheet “First” has only one column. If the table is on another sheet, choose it."]
    );

    let choose = |name: &str| {
        read_with("t.xlsx", &bytes, &ReadOptions { sheet: Some(name.into()), ..Default::default() })
    };
    assert_eq!(lines(&choose("second").unwrap()), ["Second"]);
    assert_eq!(
        choose("Third").unwrap_err().to_string(),
        "The workbook has no sheet “Third”. Choose one of: Empty, First, Second."
    );
}

#[test]
fn a_cell_in_the_far_corner_costs_one_row_and_one_column() {
    let bytes = workbook(|sheet| {
        sheet.write_column(0, 0, ["a", "b"]).unwrap().write(1_048_575, 16_383, "far").unwrap();
    });
    assert_eq!(lines(&read("t.xlsx", bytes)), ["a|Column 2", "b|", "|far"]);
}

#[test]
fn a_locked_workbook_is_named_as_such() {
    assert_eq!(
        refusal("t.xlsx", b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"),
        "The workbook has a password or is in the old XLS format. Save it as XLSX without a password."
    );
}
