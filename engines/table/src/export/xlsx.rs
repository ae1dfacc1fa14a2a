//! Exports XLSX. A value that Excel cannot hold exactly is written as text.

use std::collections::HashMap;
use std::io::{Seek, Write};

use rust_xlsxwriter::{Format, Workbook, XlsxError};

use crate::infer::date::{DAY_LENGTH, Date};
use crate::infer::number::{self, Number};
use crate::{Kind, Table, TableError};

const EXCEL_ROWS: usize = 1_048_576;
/// Excel's number for 1970-01-01.
const EPOCH_DAY: f64 = 25_569.0;
/// 1900-03-01. Excel counts a 29 February 1900, and has no dates before that year.
const FIRST_SOUND_DAY: f64 = 61.0;

impl Table {
    /// Writes the header and `rows`. Rows pass through a temporary file, not memory.
    pub fn write_xlsx(&self, rows: &[u32], out: impl Write + Seek + Send) -> Result<(), TableError> {
        if rows.len() >= EXCEL_ROWS {
            return Err(TableError::TooLargeForExcel);
        }
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        let refusal = |error, row: usize, column: usize| match error {
            XlsxError::MaxStringLengthExceeded => TableError::CellTooLongForExcel {
                row,
                column: crate::error::excerpt(&self.columns[column].name),
            },
            other => other.into(),
        };
        let bold = Format::new().set_bold();
        sheet.set_freeze_panes(1, 0)?;
        for (index, column) in self.columns.iter().enumerate() {
            sheet.set_column_width(index as u16, self.width(index, rows))?;
            sheet
                .write_string_with_format(0, index as u16, &column.name, &bold)
                .map_err(|error| refusal(error, 0, index))?;
        }
        let mut formats = HashMap::new();
        for (line, row) in (1..).zip(rows.iter().map(|&row| row as usize)) {
            for (index, (column, values)) in self.columns.iter().zip(&self.values).enumerate() {
                let (text, at) = (values.cells.get(row), index as u16);
                let typed = values.number(row).and_then(|value| match column.kind {
                    Kind::Date => date_cell(text, value),
                    _ => number_cell(text),
                });
                let written = match typed {
                    None => sheet.write_string(line, at, text),
                    Some((value, code)) if code.is_empty() => sheet.write_number(line, at, value),
                    Some((value, code)) => {
                        let format =
                            formats.entry(code).or_insert_with_key(|code| Format::new().set_num_format(code));
                        sheet.write_number_with_format(line, at, value, format)
                    }
                };
                written.map_err(|error| refusal(error, line as usize, index))?;
            }
        }
        Ok(workbook.save_to_writer(out)?)
    }

    /// Excel shows #### for a date or number that does not fit its column.
    fn width(&self, column: usize, rows: &[u32]) -> f64 {
        let cells = rows.iter().take(1000).map(|&row| self.values[column].cells.get(row as usize));
        let longest =
            cells.chain([self.columns[column].name.as_str()]).map(|text| text.chars().take(60).count()).max();
        (longest.unwrap_or(0).max(8) + 2) as f64
    }
}

/// A value and its number format.
fn date_cell(text: &str, seconds: f64) -> Option<(f64, String)> {
    let date = Date::iso(text).filter(|date| !date.has_offset())?;
    let code = match date.fraction().len() {
        _ if text.len() == DAY_LENGTH => "yyyy-mm-dd",
        0 => "yyyy-mm-dd hh:mm:ss",
        1..=3 => "yyyy-mm-dd hh:mm:ss.000",
        _ => return None,
    };
    let day = seconds / 86_400.0 + EPOCH_DAY;
    (day >= FIRST_SOUND_DAY).then(|| (day, code.to_owned()))
}

fn number_cell(text: &str) -> Option<(f64, String)> {
    let number = Number::exact(text).filter(Number::fits_a_float)?;
    let digits = || match number.fraction.len().min(20) {
        0 => "0".to_owned(),
        decimals => format!("0.{}", "0".repeat(decimals)),
    };
    Some(match number.unit {
        // The general format would show a long id as 1.23457E+11.
        None if number.value.abs() >= 1e11 && number.exponent.is_none() => (number.value, digits()),
        None => (number.value, String::new()),
        Some(unit) if unit.is_percent() => (number::shift(number.value, -2), format!("{}%", digits())),
        Some(unit) if unit.leads => {
            (number.value, format!("\"{}{}\"#,##{}", unit.sign, unit.gap(), digits()))
        }
        Some(unit) => (number.value, format!("#,##{}\"{}{}\"", digits(), unit.gap(), unit.sign)),
    })
}
