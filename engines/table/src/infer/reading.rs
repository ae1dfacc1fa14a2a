//! Reads a whole column one way: as numbers with one decimal mark, or as dates in one order.

use super::date::{DAY_LENGTH, Date};
use super::number::Number;
use crate::cells::Cells;
use crate::table::Values;
use crate::{DateOrder, Decimal};

/// What programs and people put where there is no value, besides Excel's errors.
const GAPS: &[&str] = &["-", "–", "—", "--", "$-", "$ -", "n/a", "na", "n.a.", "nan", "null", "none", "\\N"];

pub(super) struct Reading {
    pub values: Values,
    /// The other decimal mark or date order might give another result.
    pub is_contested: bool,
    pub first_gap: Option<usize>,
    pub first_short_year: Option<usize>,
}

/// The first row that cannot be read this way.
pub(super) type Misfit = usize;

pub(crate) fn is_gap(text: &str) -> bool {
    let is_error =
        text.starts_with('#') && (text.ends_with(['!', '?']) || text == "#N/A") && !text.contains(' ');
    is_error || GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(text))
}

pub(super) fn numbers(
    cells: &Cells,
    is_exact: impl Fn(usize) -> bool,
    decimal: Decimal,
) -> Result<Reading, Misfit> {
    let mut is_contested = false;
    let (mut sign, mut has_bare) = (None, false);
    let mut reading = read(cells, |row, text, out| {
        let number = if is_exact(row) { Number::exact(text) } else { Number::written(text, decimal) }?;
        is_contested = is_contested || (!is_exact(row) && text.contains(['.', ',']));
        match number.unit {
            Some(unit) if *sign.get_or_insert(unit.sign) != unit.sign => return None,
            Some(_) => {}
            None => has_bare |= number.value != 0.0,
        }
        // Beside 50%, a bare 0.5 could be a half or half a percent.
        if has_bare && sign == Some("%") {
            return None;
        }
        number.write(out);
        Some(number.value)
    })?;
    reading.values.unit = sign.unwrap_or_default();
    Ok(Reading { is_contested, ..reading })
}

pub(super) fn dates(cells: &Cells, order: DateOrder) -> Result<Reading, Misfit> {
    let (mut is_contested, mut first_short_year) = (false, None);
    let mut reading = read(cells, |row, text, out| {
        let date = Date::parse(text, order)?;
        is_contested |= date.needs_order;
        first_short_year = first_short_year.or(date.has_short_year.then_some(row));
        date.write(out);
        Some(date.value())
    })?;
    spell_midnights(&mut reading.values);
    Ok(Reading { is_contested, first_short_year, ..reading })
}

fn read(
    cells: &Cells,
    mut parse: impl FnMut(usize, &str, &mut String) -> Option<f64>,
) -> Result<Reading, Misfit> {
    let mut values =
        Values { cells: Cells::with_room_for(cells), numbers: Vec::with_capacity(cells.len()), unit: "" };
    let mut first_gap = None;
    for (row, text) in cells.iter().enumerate() {
        let number = values.cells.push_with(|out| {
            if text.is_empty() {
                return Some(f64::NAN);
            }
            parse(row, text, out).or_else(|| {
                is_gap(text).then(|| {
                    first_gap.get_or_insert(row);
                    out.push_str(text);
                    f64::NAN
                })
            })
        });
        values.numbers.push(number.ok_or(row)?);
    }
    if values.numbers.iter().all(|number| number.is_nan()) {
        return Err(0);
    }
    Ok(Reading { values, is_contested: false, first_gap, first_short_year: None })
}

/// Among dates with times, midnight is a time like any other.
fn spell_midnights(values: &mut Values) {
    let lengths =
        || (0..values.cells.len()).map(|row| values.number(row).map_or(0, |_| values.cells.get(row).len()));
    if !(lengths().any(|length| length > DAY_LENGTH) && lengths().any(|length| length == DAY_LENGTH)) {
        return;
    }
    let mut cells = Cells::with_room_for(&values.cells);
    for (text, length) in values.cells.iter().zip(lengths()) {
        cells.push_with(|out| out.extend([text, if length == DAY_LENGTH { " 00:00:00" } else { "" }]));
    }
    values.cells = cells;
}
