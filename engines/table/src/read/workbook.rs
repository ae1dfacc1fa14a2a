//! Reads one sheet of an XLSX workbook, cell by cell, so that the range it claims costs nothing.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::cell_format::{CellFormat, spell_time};
use super::grid::Grid;
use super::{header, unpacked};
use crate::cells::fold;
use crate::error::excerpt;
use crate::{ReadOptions, Table, TableError};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Several names can point at one sheet, so the search for a filled one has to end.
const MAX_EMPTY_SHEETS: usize = 50;

pub(super) fn damaged(cause: impl Display) -> TableError {
    TableError::Workbook(excerpt(&cause.to_string()))
}

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Table, TableError> {
    let has_merges = unpacked::check(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let worksheets = || workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let visible = worksheets().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let sheets: Vec<String> = visible.map(|sheet| sheet.name.clone()).collect();
    let candidates = match &options.sheet {
        None if sheets.is_empty() => return Err(damaged("it has no visible sheet")),
        None => sheets.iter().take(MAX_EMPTY_SHEETS).cloned().collect(),
        Some(name) => match worksheets().find(|sheet| fold(sheet.name.trim()) == fold(name.trim())) {
            Some(sheet) => vec![sheet.name.clone()],
            None => return Err(TableError::NoSuchSheet { name: name.clone(), sheets }),
        },
    };
    for name in &candidates {
        let (grid, has_blanks) = read_sheet(&mut workbook, name)?;
        if grid.is_empty() {
            continue;
        }
        // Listing them takes another pass over the sheet.
        let areas =
            if has_merges { workbook.merge_cells_by_sheet_name(name).map_err(damaged)? } else { Vec::new() };
        let merges: Vec<_> = areas.iter().filter_map(|area| grid.merge(area.start, area.end)).collect();
        let mut raw = grid.finish();
        header::take(&mut raw, &merges)?;
        if options.sheet.is_none() && sheets.len() > 1 && raw.columns.len() == 1 {
            raw.notes.push(format!(
                "The sheet “{name}” has only one column. If the table is on another sheet, choose it."
            ));
        }
        if has_blanks && let Some(row) = first_formula_without_result(&mut workbook, name)? {
            raw.notes.push(format!(
                "Formulas such as the one on row {row} have no saved result and are shown as empty. \
                 Open the workbook in a spreadsheet program and save it."
            ));
        }
        return Ok(Table { sheets, sheet: Some(name.clone()), ..raw.typed(options)? });
    }
    Ok(Table { sheets, sheet: candidates.into_iter().next(), ..Table::default() })
}

/// Also says whether the sheet lists cells that have no value.
fn read_sheet(workbook: &mut Workbook, name: &str) -> Result<(Grid, bool), TableError> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let formats: Vec<CellFormat> = formats
        .map(|format| format.map_or(CellFormat::Plain, |format| CellFormat::of(&format.format_code)))
        .collect();
    let (mut grid, mut current, mut has_blanks) = (Grid::new("row"), 0, false);
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        let (row, column) = cell.get_position();
        if row > current {
            grid.end_row(current + 1)?;
            current = row;
        }
        has_blanks |= *cell.get_value() == DataRef::Empty;
        let (text, exact) = spell(cell.get_value(), formats.get(style).copied().unwrap_or_default());
        if row < current || !grid.set(column as usize, &text, exact)? {
            return Err(damaged(format!("row {} is out of order", row + 1)));
        }
    }
    grid.end_row(current + 1)?;
    Ok((grid, has_blanks))
}

fn spell<'a>(value: &'a DataRef, format: CellFormat) -> (Cow<'a, str>, bool) {
    match value {
        DataRef::Int(number) => (format.spell(*number as f64).into(), true),
        DataRef::Float(number) => (format.spell(*number).into(), true),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            (text.into(), false)
        }
        DataRef::SharedString(text) => ((*text).into(), false),
        DataRef::Bool(value) => (if *value { "TRUE" } else { "FALSE" }.into(), false),
        DataRef::DateTime(time) => (spell_time(time).into(), false),
        DataRef::Error(error) => (error.to_string().into(), false),
        DataRef::Empty => ("".into(), false),
    }
}

/// Scripts write formulas without computing them. calamine gives a cell's style or its formula, not both.
fn first_formula_without_result(workbook: &mut Workbook, name: &str) -> Result<Option<u32>, TableError> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            return Ok(Some(cell.pos.0 + 1));
        }
    }
    Ok(None)
}
