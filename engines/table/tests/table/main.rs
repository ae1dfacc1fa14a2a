//! Tests the table engine through its public API.
#![allow(clippy::unwrap_used)]

mod builder;
mod columns;
mod delimited;
mod export;
mod json;
mod limits;
mod margins;
mod merged;
mod properties;
mod select;
mod support;
mod workbook;
