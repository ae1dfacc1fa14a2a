//! Reads, sorts, filters and exports tables.
//!
//! A file as people really save it gives the same table as a clean one, or a message that names the cause.

mod builder;
mod cells;
mod error;
mod export;
mod guard;
mod infer;
pub mod limits;
mod names;
mod options;
mod read;
mod select;
mod table;

pub use builder::Builder;
pub use error::TableError;
pub use options::{DateOrder, Decimal, ReadOptions};
pub use read::is_table;
pub use select::Selection;
pub use table::{Column, Kind, Table};
