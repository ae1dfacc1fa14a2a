//! Decides what each column holds. Where its values allow two readings, it stays text, with a note.

pub(crate) mod date;
mod month;
pub(crate) mod number;
mod reading;
pub(crate) mod unit;

use date::{Date, FIRST_SHORT_YEAR};
use number::Number;
pub(crate) use reading::is_gap;
use reading::{Misfit, Reading};

use crate::cells::{Cells, fold};
use crate::error::excerpt;
use crate::limits::check_size;
use crate::table::Values;
use crate::{Column, DateOrder, Decimal, Kind, ReadOptions, Table, TableError, names};

const PHONE_WORDS: &[&str] =
    &["phone", "telephone", "tel", "mobile", "fax", "telefon", "téléphone", "teléfono"];
/// How many cells show what a column mostly holds.
const SAMPLE: usize = 100;

/// A column as the file has it.
#[derive(Default)]
pub(crate) struct RawColumn {
    pub name: String,
    pub cells: Cells,
    /// True where the file stores a number, not text. May be shorter than `cells`.
    pub exact: Vec<bool>,
}

pub(crate) struct RawTable {
    pub columns: Vec<RawColumn>,
    pub places: Places,
    /// The decimal mark that this kind of file implies, unless one of its columns shows the other.
    pub usual_decimal: Option<Decimal>,
    pub notes: Vec<String>,
}

/// Where each row is in the file, for messages.
pub(crate) struct Places {
    /// "line" or "row".
    pub word: &'static str,
    pub numbers: Vec<u32>,
}

enum Verdict {
    Text,
    /// Text, though most cells are of this kind.
    Spoiled(Kind, Misfit),
    /// Text, because this row and most others are dates that lack a part.
    PartialDates(usize),
    Months(Reading),
    Settled(Kind, Reading),
    /// Numbers that only a decimal comma explains.
    CommaOnly(Reading),
    /// By point and by comma, or day first and month first; and a row in which they differ.
    Open(Kind, Box<[Reading; 2]>, usize),
}

impl RawTable {
    pub fn remove_first(&mut self, rows: usize) {
        self.places.numbers.drain(..rows);
        for column in &mut self.columns {
            column.cells.remove_first(rows);
            column.exact.drain(..rows.min(column.exact.len()));
        }
    }

    pub fn remove_last(&mut self) {
        self.places.numbers.pop();
        self.columns.iter_mut().for_each(|column| column.cells.remove_last());
    }

    /// A row's cells, empty ones included.
    pub fn row(&self, row: usize) -> Vec<&str> {
        self.columns.iter().map(|column| column.cells.get(row)).collect()
    }

    pub fn typed(self, options: &ReadOptions) -> Result<Table, TableError> {
        let Self { columns, places, usual_decimal, notes } = self;
        check_size(places.numbers.len(), columns.len(), 0)?;
        let verdicts: Vec<Verdict> = columns.iter().map(judge).collect();
        let has_commas = verdicts.iter().any(|verdict| matches!(verdict, Verdict::CommaOnly(_)));
        let options = ReadOptions {
            decimal: options.decimal.or(usual_decimal.filter(|_| !has_commas)),
            ..options.clone()
        };
        let names = names::unique(&columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>());

        let mut table = Table { rows: places.numbers.len(), notes, ..Table::default() };
        for ((name, raw), verdict) in names.into_iter().zip(columns).zip(verdicts) {
            let cite = |row: usize| {
                format!("“{}” ({} {})", excerpt(raw.cells.get(row)), places.word, places.numbers[row])
            };
            let mut note = |text: String| table.notes.push(format!("Column “{}” {text}", excerpt(&name)));
            let (kind, values) = match conclude(verdict, &options, cite, &mut note) {
                Some(typed) => typed,
                None => (Kind::Text, Values { cells: raw.cells, ..Values::default() }),
            };
            table.add_column(Column { name, kind }, values);
        }
        Ok(table)
    }
}

fn judge(column: &RawColumn) -> Verdict {
    if is_label(column) {
        return Verdict::Text;
    }
    let is_exact = |row: usize| column.exact.get(row) == Some(&true);
    let numbers = |decimal| reading::numbers(&column.cells, is_exact, decimal);
    let number_misfit = match numbers(Decimal::Point) {
        Ok(by_point) => return contest(Kind::Number, by_point, || numbers(Decimal::Comma)),
        Err(first) => match numbers(Decimal::Comma) {
            Ok(by_comma) => return Verdict::CommaOnly(by_comma),
            Err(second) => first.max(second),
        },
    };
    let dates = |order| reading::dates(&column.cells, order);
    let date_misfit = match dates(DateOrder::DayFirst) {
        Ok(day_first) => return contest(Kind::Date, day_first, || dates(DateOrder::MonthFirst)),
        Err(first) => match dates(DateOrder::MonthFirst) {
            Ok(month_first) => return Verdict::Settled(Kind::Date, month_first),
            Err(second) => first.max(second),
        },
    };
    let is_id = column.cells.get(number_misfit).bytes().all(|byte| byte.is_ascii_digit());
    if !is_id && mostly(&column.cells, is_number) {
        Verdict::Spoiled(Kind::Number, number_misfit)
    } else if mostly(&column.cells, is_date) {
        Verdict::Spoiled(Kind::Date, date_misfit)
    } else if let Some(months) = month::first_days(&column.cells) {
        Verdict::Months(months)
    } else if mostly(&column.cells, month::is_partial) {
        column.cells.iter().position(month::is_partial).map_or(Verdict::Text, Verdict::PartialDates)
    } else {
        Verdict::Text
    }
}

fn contest(kind: Kind, first: Reading, other: impl FnOnce() -> Result<Reading, Misfit>) -> Verdict {
    let Some(Ok(second)) = first.is_contested.then(other) else { return Verdict::Settled(kind, first) };
    match (0..first.values.cells.len()).find(|&row| first.values.number(row) != second.values.number(row)) {
        Some(row) => Verdict::Open(kind, Box::new([first, second]), row),
        None => Verdict::Settled(kind, first),
    }
}

fn conclude(
    verdict: Verdict,
    options: &ReadOptions,
    cite: impl Fn(usize) -> String,
    note: &mut impl FnMut(String),
) -> Option<(Kind, Values)> {
    let (kind, reading) = match verdict {
        Verdict::Text => return None,
        Verdict::Spoiled(kind, row) => {
            let others = if kind == Kind::Date { "dates" } else { "numbers" };
            note(format!(
                "is shown as text because {} does not fit its other {others}. Correct that value.",
                cite(row)
            ));
            return None;
        }
        Verdict::PartialDates(row) => {
            note(format!(
                "is shown as text because {} lacks a day or a year. \
                 To sort and chart it by date, write whole dates or months, such as 26 Jan 2026 or Jan 2026.",
                cite(row)
            ));
            return None;
        }
        Verdict::Months(reading) => {
            note("has months, which are shown as their first days.".to_owned());
            (Kind::Date, reading)
        }
        Verdict::Settled(kind, reading) => (kind, reading),
        Verdict::CommaOnly(reading) => (Kind::Number, reading),
        Verdict::Open(kind, readings, row) => {
            let [first, second] = *readings;
            let (wants_first, choice) = match kind {
                Kind::Date => {
                    (options.dates.map(|order| order == DateOrder::DayFirst), "day first or month first")
                }
                _ => {
                    (options.decimal.map(|mark| mark == Decimal::Point), "a decimal point or a decimal comma")
                }
            };
            let Some(wants_first) = wants_first else {
                let (one, other) = (first.values.cells.get(row), second.values.cells.get(row));
                note(format!(
                    "is shown as text because {} could be {one} or {other}. Choose {choice}.",
                    cite(row)
                ));
                return None;
            };
            (kind, if wants_first { first } else { second })
        }
    };
    if let Some(row) = reading.first_gap {
        note(format!("has cells such as {} that count as empty in sorting and charts.", cite(row)));
    }
    if let Some(row) = reading.first_short_year {
        let last = FIRST_SHORT_YEAR + 99;
        note(format!(
            "has two-digit years such as {}, taken to be from {FIRST_SHORT_YEAR} to {last}.",
            cite(row)
        ));
    }
    Some((kind, reading.values))
}

/// Phone and version numbers, which only the column's name tells from amounts.
fn is_label(column: &RawColumn) -> bool {
    let name = fold(&column.name);
    let says =
        |words: &[&str]| name.split(|letter: char| !letter.is_alphabetic()).any(|word| words.contains(&word));
    let is_phone = |text: &str| {
        text.bytes().filter(u8::is_ascii_digit).count() >= 7 && !text.contains(',') && !is_date(text)
    };
    let is_version = |text: &str| text.contains('.') && !is_date(text);
    (says(PHONE_WORDS) && mostly(&column.cells, is_phone))
        || (name.ends_with("version") && says(&["version"]) && mostly(&column.cells, is_version))
}

fn mostly(cells: &Cells, test: impl Fn(&str) -> bool) -> bool {
    let sample: Vec<&str> =
        cells.iter().filter(|text| !text.is_empty()).take(SAMPLE).filter(|text| !is_gap(text)).collect();
    sample.iter().filter(|text| test(text)).count() * 2 > sample.len()
}

pub(crate) fn is_number(text: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| Number::written(text, decimal).is_some())
}

pub(crate) fn is_date(text: &str) -> bool {
    [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().any(|order| Date::parse(text, order).is_some())
}

pub(crate) fn exact_numbers(cells: &Cells) -> Option<Values> {
    reading::numbers(cells, |_| true, Decimal::Point).ok().map(|reading| reading.values)
}

pub(crate) fn iso_dates(cells: &Cells) -> Option<Values> {
    let all_iso = cells.iter().all(|text| text.is_empty() || Date::iso(text).is_some());
    all_iso.then(|| reading::dates(cells, DateOrder::DayFirst))?.ok().map(|reading| reading.values)
}
