//! Reads JSON and JSON Lines a row at a time, keeping the order of keys and every digit of numbers.

use std::collections::HashMap;
use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::grid::Grid;
use super::{Lines, header};
use crate::error::excerpt;
use crate::infer::RawTable;
use crate::limits::MAX_COLUMNS;
use crate::{Decimal, TableError};

pub(super) fn read(text: &str) -> Result<RawTable, TableError> {
    let mut rows = Rows {
        text,
        lines: Lines::new(text),
        grid: Grid::new("line"),
        keys: HashMap::new(),
        named: 0,
        shape: None,
    };
    let mut documents = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().peekable();
    while let Some(document) = documents.next() {
        let document = document.map_err(|cause| invalid(text, cause))?;
        match documents.peek() {
            None if rows.shape.is_none() => rows.add_document(document)?,
            _ => rows.add(document)?,
        }
    }
    let mut table = rows.grid.finish();
    if rows.shape == Some(Shape::List) && rows.named == 0 {
        header::take(&mut table, &[])?;
    }
    table.usual_decimal = Some(Decimal::Point);
    Ok(table)
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Object,
    List,
    Single,
}

fn shape(value: &RawValue) -> Shape {
    match value.get().as_bytes() {
        [b'{', ..] => Shape::Object,
        [b'[', ..] => Shape::List,
        _ => Shape::Single,
    }
}

struct Rows<'a> {
    text: &'a str,
    lines: Lines<'a>,
    grid: Grid,
    keys: HashMap<String, usize>,
    /// How many columns have names.
    named: usize,
    /// That of every row so far.
    shape: Option<Shape>,
}

impl<'a> Rows<'a> {
    fn add_document(&mut self, document: &'a RawValue) -> Result<(), TableError> {
        match shape(document) {
            Shape::List => each(document, |_, row| self.add(row)),
            Shape::Object => self.add_wrapped(document),
            Shape::Single => Err(TableError::JsonShape("it is a single value".to_owned())),
        }
    }

    /// An object is `{columns, rows}`, or holds one list of rows, or is itself the only row.
    fn add_wrapped(&mut self, object: &'a RawValue) -> Result<(), TableError> {
        let mut lists = Vec::new();
        let mut has_nesting = false;
        each(object, |key, value| {
            has_nesting |= shape(value) != Shape::Single;
            lists.extend((shape(value) == Shape::List).then(|| (key.to_owned(), value)));
            if lists.len() > MAX_COLUMNS { Err(TableError::TooManyColumns) } else { Ok(()) }
        })?;
        if let Some(index) = lists.iter().position(|(key, _)| key == "columns").filter(|_| lists.len() > 1) {
            each(lists.remove(index).1, |_, column| self.add_column(&column_name(column)?).map(drop))?;
        }
        if lists.iter().any(|(_, list)| holds_rows(list)) {
            lists.retain(|(_, list)| holds_rows(list));
        }
        match lists.as_slice() {
            [(_, list)] => each(list, |_, row| self.add(row)),
            [] if !has_nesting => self.add(object),
            [] => Err(TableError::JsonShape("it has no list of rows".to_owned())),
            [(one, _), (other, _), ..] => {
                let (one, other) = (excerpt(one), excerpt(other));
                Err(TableError::JsonShape(format!("it has several lists, such as “{one}” and “{other}”")))
            }
        }
    }

    fn add_column(&mut self, name: &str) -> Result<usize, TableError> {
        let position = self.named;
        self.grid.name(position, name)?;
        self.keys.entry(name.to_owned()).or_insert(position);
        self.named += 1;
        Ok(position)
    }

    fn add(&mut self, row: &'a RawValue) -> Result<(), TableError> {
        if row.get() == "null" {
            return Ok(());
        }
        let line = self.lines.at(row.get().as_ptr().addr() - self.text.as_ptr().addr());
        let shape = shape(row);
        if *self.shape.get_or_insert(shape) != shape {
            let row = excerpt(row.get());
            return Err(TableError::JsonShape(format!("{row} on line {line} is unlike the rows before it")));
        }
        match shape {
            Shape::Object => each(row, |key, value| self.set_named(key, value, line))?,
            Shape::Single => self.set_named("Value", row, line)?,
            Shape::List => {
                let mut position = 0;
                each(row, |_, value| {
                    position += 1;
                    self.set(position - 1, value).map(drop)
                })?;
            }
        }
        self.grid.end_row(line)
    }

    fn set_named(&mut self, key: &str, value: &RawValue, line: u32) -> Result<(), TableError> {
        let position = match self.keys.get(key) {
            Some(&position) => position,
            None => self.add_column(key)?,
        };
        if self.set(position, value)? {
            return Ok(());
        }
        Err(TableError::JsonShape(format!("the row on line {line} has “{}” twice", excerpt(key))))
    }

    fn set(&mut self, position: usize, value: &RawValue) -> Result<bool, TableError> {
        let json = value.get();
        match json.as_bytes() {
            b"null" => Ok(true),
            [b'"', ..] if !json.contains('\\') => self.grid.set(position, &json[1..json.len() - 1], false),
            [b'"', ..] => {
                let text: String = serde_json::from_str(json).map_err(|cause| invalid(json, cause))?;
                self.grid.set(position, &text, false)
            }
            [b'{' | b'[', ..] => self.grid.set(position, &without_layout(json), false),
            _ => self.grid.set(position, json, true),
        }
    }
}

fn invalid(json: &str, cause: serde_json::Error) -> TableError {
    let line = json.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
    let start = line.floor_char_boundary(cause.column().saturating_sub(20));
    TableError::Json { cause, near: excerpt(line[start..].trim()) }
}

fn holds_rows(list: &RawValue) -> bool {
    list.get()[1..].trim_start().starts_with(['{', '['])
}

fn column_name(column: &RawValue) -> Result<String, TableError> {
    let mut name = column;
    if shape(column) == Shape::Object {
        each(column, |key, value| {
            name = if key == "name" { value } else { name };
            Ok(())
        })?;
    }
    match shape(name) {
        Shape::Single => Ok(serde_json::from_str(name.get()).unwrap_or_else(|_| name.get().to_owned())),
        _ => Err(TableError::JsonShape("one of its “columns” has no name".to_owned())),
    }
}

/// A nested value reads the same whether or not the file was indented.
fn without_layout(json: &str) -> String {
    let (mut quoted, mut escaped) = (false, false);
    let is_kept = |&letter: &char| {
        quoted ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        quoted || !letter.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}

/// Visits the entries of an object, or the items of a list with empty keys.
fn each<'a>(
    container: &'a RawValue,
    visit: impl FnMut(&str, &'a RawValue) -> Result<(), TableError>,
) -> Result<(), TableError> {
    let mut each = Each { visit, refusal: None };
    let parsed = serde_json::Deserializer::from_str(container.get()).deserialize_any(&mut each);
    each.refusal.map_or_else(|| parsed.map_err(|cause| invalid(container.get(), cause)), Err)
}

struct Each<F> {
    visit: F,
    /// Kept here because serde would reduce it to a string.
    refusal: Option<TableError>,
}

impl<'a, F: FnMut(&str, &'a RawValue) -> Result<(), TableError>> Each<F> {
    fn call<E: Error>(&mut self, key: &str, value: &'a RawValue) -> Result<(), E> {
        self.refusal = (self.visit)(key, value).err();
        if self.refusal.is_some() { Err(E::custom("refused")) } else { Ok(()) }
    }
}

impl<'a, F: FnMut(&str, &'a RawValue) -> Result<(), TableError>> Visitor<'a> for &mut Each<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.call("", item)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some((key, value)) = entries.next_entry::<String, _>()? {
            self.call(&key, value)?;
        }
        Ok(())
    }
}
