//! Chooses and orders the rows to show.

mod accents;
mod filter;
mod query;
mod sort;

use crate::Table;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    /// Words that must all occur in a row, and tests such as `city:ber`, `price>10` and `"first name"=Ann`.
    pub filter: String,
    /// The column to sort by. Without one, rows keep the file's order.
    pub sort: Option<usize>,
    pub descending: bool,
}

impl Table {
    /// The numbers of the matching rows. Equal rows keep their order, and empty cells come last.
    pub fn select(&self, selection: &Selection) -> Vec<u32> {
        let rows = filter::rows(self, &query::parse(&selection.filter, &self.columns));
        match selection.sort.and_then(|column| self.values.get(column)) {
            Some(values) => sort::sorted(values, rows, selection.descending),
            None => rows,
        }
    }
}
