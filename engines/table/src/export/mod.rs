//! Writes tables for spreadsheets, where text must stay text and never run as a formula.

mod csv;
mod xlsx;
