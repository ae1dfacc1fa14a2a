//! Dates that lack a part: `Jan 2026` is a month, but `Jan-26` may be a month or a day.

use super::date::Date;
use super::is_date;
use super::reading::{self, Reading, is_gap};
use crate::DateOrder;
use crate::cells::Cells;

/// A column of named months with full years, as their first days.
pub(super) fn first_days(cells: &Cells) -> Option<Reading> {
    let mut days = Cells::default();
    for text in cells.iter() {
        if text.is_empty() || is_gap(text) {
            days.push(text);
        } else {
            days.push(&first_day(text)?);
        }
    }
    reading::dates(&days, DateOrder::DayFirst).ok()
}

fn first_day(text: &str) -> Option<String> {
    let is_full = |day: &String| Date::parse(day, DateOrder::DayFirst).is_some_and(|day| !day.has_short_year);
    let day = if text.starts_with(char::is_alphabetic) { format!("1 {text}") } else { format!("{text} 1") };
    Some(day).filter(is_full)
}

/// Whether adding a day or a year would make it a date.
pub(super) fn is_partial(text: &str) -> bool {
    if !text.contains(char::is_alphabetic) {
        return text.len() == "03/2026".len() && is_date(&format!("1/{text}"));
    }
    let text = text.replace(['\'', '’'], " ");
    // A leap year, for 29 February.
    first_day(&text).is_some() || is_date(&format!("1 {text}")) || is_date(&format!("{text} 2024"))
}
