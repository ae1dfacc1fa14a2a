//! Collects a file's cells by column, within the limits. Empty rows and columns cost nothing.

use super::merged::Merge;
use super::tidy;
use crate::TableError;
use crate::infer::{Places, RawColumn, RawTable};
use crate::limits::check_size;

/// How many rows may be titles and header, which do not count towards the limits.
pub(super) const TOP_ROWS: usize = 30;

pub(super) struct Grid {
    /// Ordered by their positions in the file.
    columns: Vec<(usize, RawColumn)>,
    /// Where in `columns` the next cell most likely goes.
    next: usize,
    places: Places,
    row_is_filled: bool,
    bytes: usize,
}

impl Grid {
    /// `word` is what messages call a row of this file.
    pub fn new(word: &'static str) -> Self {
        let places = Places { word, numbers: Vec::new() };
        Self { columns: Vec::new(), next: 0, places, row_is_filled: false, bytes: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// Keeps the column at `position` even if it stays empty.
    pub fn name(&mut self, position: usize, name: &str) -> Result<(), TableError> {
        let index = self.index(position)?;
        self.columns[index].1.name = tidy::cell(name).into_owned();
        Ok(())
    }

    /// Sets a cell of the current row. Returns false, and changes nothing, if it is set already.
    pub fn set(&mut self, position: usize, text: &str, exact: bool) -> Result<bool, TableError> {
        let text = tidy::cell(text);
        if text.is_empty() {
            return Ok(true);
        }
        let (index, row) = (self.index(position)?, self.places.numbers.len());
        if self.columns[index].1.cells.len() > row {
            return Ok(false);
        }
        self.bytes += text.len();
        check_size(0, 0, self.bytes)?;
        let column = &mut self.columns[index].1;
        column.cells.pad_to(row);
        column.cells.push(&text);
        if exact {
            column.exact.resize(row, false);
            column.exact.push(true);
        }
        self.row_is_filled = true;
        Ok(true)
    }

    pub fn end_row(&mut self, place: u32) -> Result<(), TableError> {
        self.next = 0;
        if std::mem::take(&mut self.row_is_filled) {
            self.places.numbers.push(place);
        }
        self.check(self.columns.len())
    }

    /// The merge between two corners, each a row and a position from 0. `None` if its first column is empty.
    pub fn merge(&self, start: (u32, u32), end: (u32, u32)) -> Option<Merge> {
        let first = self.columns.binary_search_by_key(&(start.1 as usize), |(position, _)| *position).ok()?;
        let columns = first..self.columns.partition_point(|(position, _)| *position <= end.1 as usize);
        let places = start.0.checked_add(1)?..=end.0.checked_add(1)?;
        (!columns.is_empty()).then_some(Merge { places, columns })
    }

    pub fn finish(mut self) -> RawTable {
        self.columns.iter_mut().for_each(|(_, column)| column.cells.pad_to(self.places.numbers.len()));
        let columns = self.columns.into_iter().map(|(_, column)| column).collect();
        RawTable { columns, places: self.places, usual_decimal: None, notes: Vec::new() }
    }

    fn index(&mut self, position: usize) -> Result<usize, TableError> {
        let index = match self.columns.get(self.next) {
            Some((found, _)) if *found == position => self.next,
            _ => match self.columns.binary_search_by_key(&position, |(position, _)| *position) {
                Ok(index) => index,
                Err(index) => {
                    self.check(self.columns.len() + 1)?;
                    self.columns.insert(index, (position, RawColumn::default()));
                    index
                }
            },
        };
        self.next = index + 1;
        Ok(index)
    }

    fn check(&self, columns: usize) -> Result<(), TableError> {
        check_size(self.places.numbers.len().saturating_sub(TOP_ROWS), columns, self.bytes)
    }
}
