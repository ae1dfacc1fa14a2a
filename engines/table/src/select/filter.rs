//! Finds the rows that meet every term of a filter, a column at a time.

use std::cell::LazyCell;
use std::cmp::Ordering;

use memchr::memmem::Finder;

use super::accents::plain_cells;
use super::query::{Term, Test};
use super::sort::natural_key;
use crate::cells::{Cells, fold};
use crate::infer::date::Date;
use crate::infer::number::Number;
use crate::table::Values;
use crate::{DateOrder, Decimal, Kind, Table};

pub(super) fn rows(table: &Table, terms: &[Term]) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..table.len() as u32).collect();
    for terms in terms.chunks(u32::BITS as usize) {
        if rows.is_empty() {
            break;
        }
        // A bit for each term that a row has met.
        let mut met = vec![0_u32; table.len()];
        for (index, (column, values)) in table.columns.iter().zip(&table.values).enumerate() {
            let folded = LazyCell::new(|| plain_cells(values.cells.folded()));
            for (bit, term) in
                terms.iter().enumerate().filter(|(_, term)| term.column.is_none_or(|only| only == index))
            {
                let mut mark = |row: usize| met[row] |= 1 << bit;
                let wanted = match term.test {
                    Test::Contains => {
                        containing(&folded, &term.operand, mark);
                        continue;
                    }
                    Test::Is(relations) => relations,
                    Test::IsNot => &[Ordering::Equal],
                };
                let mut compare = comparer(column.kind, values, &folded, &term.operand, wanted);
                for row in rows.iter().map(|&row| row as usize) {
                    if compare(row).is_some_and(|relation| wanted.contains(&relation))
                        != (term.test == Test::IsNot)
                    {
                        mark(row);
                    }
                }
            }
        }
        rows.retain(|&row| met[row as usize].count_ones() as usize == terms.len());
    }
    rows
}

/// Searches the whole column at once, which is far faster than cell by cell.
fn containing(cells: &Cells, word: &str, mut mark: impl FnMut(usize)) {
    let (finder, text, ends) = (Finder::new(word), cells.joined().as_bytes(), cells.ends());
    let (mut row, mut from) = (0, 0);
    while let Some(start) = finder.find(&text[from..]).map(|found| from + found) {
        while ends[row] as usize <= start {
            row += 1;
        }
        from = ends[row] as usize;
        if start + word.len() <= from {
            mark(row);
        }
    }
}

/// How a row's cell stands to the operand; `None` if they cannot be compared.
fn comparer<'a>(
    kind: Kind,
    values: &'a Values,
    folded: &'a Cells,
    operand: &'a str,
    wanted: &[Ordering],
) -> Box<dyn FnMut(usize) -> Option<Ordering> + 'a> {
    if kind == Kind::Number
        && let Some(number) = Number::exact(operand).or_else(|| Number::written(operand, Decimal::Comma))
    {
        return Box::new(move |row| values.number(row)?.partial_cmp(&number.value));
    }
    if kind == Kind::Date
        && let Some(period) = period(operand)
    {
        return Box::new(move |row| {
            let date = values.number(row).map(|_| values.cells.get(row))?;
            Some(date.get(..period.len()).unwrap_or(date).cmp(&period))
        });
    }
    if kind != Kind::Text || wanted == [Ordering::Equal] {
        return Box::new(move |row| (folded.get(row) == operand).then_some(Ordering::Equal));
    }
    let (mut key, mut operand_key) = (Vec::new(), Vec::new());
    natural_key(&fold(operand), &mut operand_key);
    Box::new(move |row| {
        key.clear();
        natural_key(folded.get(row), &mut key);
        (!key.is_empty()).then(|| key.cmp(&operand_key))
    })
}

/// The start that the canonical dates of a year, a month, a day or a moment share.
fn period(operand: &str) -> Option<String> {
    let spelled = |order| {
        let mut text = String::new();
        Date::parse(operand, order)?.write(&mut text);
        Some(text)
    };
    match (spelled(DateOrder::DayFirst), spelled(DateOrder::MonthFirst)) {
        (Some(one), Some(other)) if one != other => None,
        (None, None) => {
            let is_start = operand.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
            (is_start && matches!(operand.len(), 4 | 7)).then(|| operand.to_owned())
        }
        (one, other) => one.or(other),
    }
}
