//! Turns a file into a table, by its name and its first bytes.

mod cell_format;
mod delimited;
mod footer;
mod grid;
mod header;
mod json;
mod likeness;
mod margins;
mod measures;
mod merged;
mod quotes;
mod separator;
mod tidy;
mod unpacked;
mod workbook;

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek};

use crate::error::excerpt;
use crate::limits::MAX_FILE_BYTES;
use crate::{ReadOptions, Table, TableError};

const ZIP: &[u8] = b"PK\x03\x04";
/// The container of both XLS files and encrypted XLSX files.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Csv,
    Tsv,
    Json,
    Workbook,
}

fn format(file_name: &str) -> Option<Format> {
    match file_name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "csv" => Some(Format::Csv),
        "tsv" => Some(Format::Tsv),
        "json" | "jsonl" | "ndjson" => Some(Format::Json),
        "xlsx" | "xlsm" => Some(Format::Workbook),
        _ => None,
    }
}

/// Whether `Table::read` takes files with this name.
pub fn is_table(file_name: &str) -> bool {
    format(file_name).is_some()
}

impl Table {
    /// Reads `file` from its start. This blocks, for seconds if the file is near the limits.
    pub fn read(mut file: File, name: &str, options: &ReadOptions) -> Result<Table, TableError> {
        let format = format(name).ok_or(TableError::Unsupported)?;
        let size = file.metadata()?.len();
        if size > MAX_FILE_BYTES {
            return Err(TableError::FileTooLarge);
        }
        // One copy in memory: the file may be rewritten between a check and its use.
        let mut bytes = Vec::with_capacity(size as usize);
        file.rewind()?;
        if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
            return Err(TableError::FileTooLarge);
        }
        let raw = match format {
            _ if bytes.starts_with(COMPOUND_FILE) => return Err(TableError::LockedOrOldWorkbook),
            _ if bytes.starts_with(ZIP) => return workbook::read(&bytes, options),
            Format::Workbook => return workbook::read(&bytes, options),
            Format::Json => json::read(tidy::unfenced(&decode(&bytes)?))?,
            Format::Csv | Format::Tsv => {
                delimited::read(tidy::unfenced(&decode(&bytes)?), format == Format::Tsv)?
            }
        };
        drop(bytes);
        raw.typed(options)
    }
}

/// UTF-8, or UTF-16 with a byte-order mark, with `\n` for every kind of line end.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TableError> {
    let (mut text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        text = Cow::Owned(unify_line_ends(&text));
    }
    let Some(at) = (if malformed { text.find('\u{fffd}') } else { text.find('\0') }) else { return Ok(text) };
    let word = text[..at].trim_end_matches(char::is_alphanumeric).len();
    let near = excerpt(&text[word..]).replace(char::is_control, " ");
    let line = Lines::new(&text).at(at);
    Err(if malformed { TableError::NotText { line, near } } else { TableError::NullCharacter { line, near } })
}

fn unify_line_ends(text: &str) -> String {
    let mut unified = String::with_capacity(text.len());
    let mut pieces = text.split('\r');
    unified.extend(pieces.next());
    pieces.for_each(|piece| unified.extend(["\n", piece.strip_prefix('\n').unwrap_or(piece)]));
    unified
}

/// Gives the line of ever later offsets in linear time.
struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    fn at(&mut self, offset: usize) -> u32 {
        if let Some(passed) = self.text.get(self.offset..offset) {
            self.line += memchr::memchr_iter(b'\n', passed).count() as u32;
            self.offset = offset;
        }
        self.line
    }
}
