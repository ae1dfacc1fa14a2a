//! Exports, as a spreadsheet would see them.

use std::io::{Cursor, Read};

use calamine::{Data, ExcelDateTime, ExcelDateTimeType, Reader, Xlsx};
use serde_json::json;

use crate::support::{as_csv, as_xlsx, build, csv, lines, read};

#[test]
fn csv_guards_text_and_headers_but_not_numbers() {
    let table =
        build(&["=h", "n"], json!([["=1+1", -5], ["+1", 1.5], ["-2"], ["@a,b"], ["\tx"], ["\rx"], ["a=b"]]));
    assert_eq!(
        as_csv(&table),
        "\u{feff}'=h,n\r\n'=1+1,-5\r\n'+1,1.5\r\n'-2,\r\n\"'@a,b\",\r\n'\tx,\r\n\"'\rx\",\r\na=b,\r\n"
    );
}

#[test]
fn only_the_given_rows_are_written_in_their_order() {
    let mut out = Vec::new();
    csv("a,b\n1,x\n2,y\n3,z").write_csv(&[2, 0], &mut out).unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "\u{feff}a,b\r\n3,z\r\n1,x\r\n");
}

#[test]
fn xlsx_has_typed_cells_a_frozen_header_and_no_formulas() {
    let bytes = as_xlsx(&csv("=h,id,n,rate,day\n=1+1,007,-1.5,7%,2026-03-01"));
    let sheet = Xlsx::new(Cursor::new(&bytes)).unwrap().worksheet_range_at(0).unwrap().unwrap();
    let day = Data::DateTime(ExcelDateTime::new(46_082.0, ExcelDateTimeType::DateTime, false));
    assert_eq!(
        sheet.rows().nth(1).unwrap(),
        ["=1+1".into(), "007".into(), Data::Float(-1.5), Data::Float(0.07), day]
    );

    let mut xml = String::new();
    let mut archive = zip::ZipArchive::new(Cursor::new(&bytes)).unwrap();
    archive.by_name("xl/worksheets/sheet1.xml").unwrap().read_to_string(&mut xml).unwrap();
    assert_eq!((xml.contains("<f>"), xml.contains("state=\"frozen\"")), (false, true));
}

#[test]
fn what_excel_cannot_hold_survives_as_text() {
    let table = csv("n,when,money\n\
         0.12345678901234567890123,1850-01-01 10:00,-EUR 5.10\n\
         123456789012345,2026-03-01T10:00:00.123456+02:00,EUR 7\n\
         2e+30,2026-03-01 10:00:00.25,EUR 0.125");
    assert_eq!(lines(&read("t.xlsx", as_xlsx(&table))), lines(&table));
    assert_eq!(lines(&csv(&as_csv(&table))), lines(&table));
}

#[test]
fn a_cell_too_long_for_excel_is_named() {
    let table = build(&["essay"], json!([["a"], ["x".repeat(32_768)]]));
    assert_eq!(
        table.write_xlsx(&[0, 1], Cursor::new(Vec::new())).unwrap_err().to_string(),
        "Row 2 of “essay” is longer than the 32,767 characters of an Excel cell. Export as CSV instead."
    );
}
