//! Tells a row of names from a record, by comparing it with the rows below.

use crate::infer::{is_date, is_gap, is_number};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    /// It has words, or years, over a column of values.
    Header,
    Record,
    /// Words over words.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape<'a> {
    Number,
    Year,
    Date,
    Address,
    /// Other text with digits, and what comes before them: nothing in `12 High St`, `INV-` in `INV-7`.
    Code(&'a str),
    Words,
}

pub(super) fn is_year(text: &str) -> bool {
    matches!(text.parse(), Ok(1900..=2100))
}

fn shape(text: &str) -> Option<Shape<'_>> {
    Some(match () {
        () if text.is_empty() || is_gap(text) => return None,
        () if is_year(text) => Shape::Year,
        () if is_number(text) => Shape::Number,
        () if is_date(text) => Shape::Date,
        () if text.contains("://") || (text.contains('@') && text.contains('.') && !text.contains(' ')) => {
            Shape::Address
        }
        () => text
            .find(|letter: char| letter.is_ascii_digit())
            .map_or(Shape::Words, |at| Shape::Code(&text[..at])),
    })
}

/// Rows have their empty cells, so that columns line up.
pub(super) fn of(row: &[&str], below: &[Vec<&str>]) -> Likeness {
    let mut likeness = Likeness::Unknown;
    for (column, text) in row.iter().enumerate() {
        let Some(own) = shape(text) else { continue };
        let shapes: Vec<Shape> = below.iter().filter_map(|row| shape(row.get(column)?)).collect();
        let is_same = |other: &&Shape| **other == own || (own, **other) == (Shape::Number, Shape::Year);
        let same = shapes.iter().filter(is_same).count();
        let values = shapes.iter().filter(|shape| !matches!(shape, Shape::Words | Shape::Code(_))).count();
        if values * 2 > shapes.len() && (same == 0 || own == Shape::Words) {
            return Likeness::Header;
        }
        // One amount under a year is easily in the range of years.
        let least = if own == Shape::Year { 2 } else { 1 };
        if own != Shape::Words && same >= least && same * 2 > shapes.len() {
            likeness = Likeness::Record;
        }
    }
    if counts_up(row) { Likeness::Unknown } else { likeness }
}

/// `Team,1,2,3` and `City,2025,2026` name rounds and years.
fn counts_up(row: &[&str]) -> bool {
    let numbers: Vec<u16> = row.iter().filter_map(|text| text.parse().ok()).collect();
    numbers.len() >= 2
        && (numbers[0] <= 1 || is_year(&numbers[0].to_string()))
        && row.first().is_some_and(|first| !is_number(first))
        && numbers.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1))
}
