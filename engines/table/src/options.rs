//! The choices that a file cannot always make for itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to read a file. `dates` and `decimal` only settle columns whose own values leave it open.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct ReadOptions {
    /// The sheet of a workbook. By default, the first visible one that is not empty.
    pub sheet: Option<String>,
    /// Whether 01/02/2024 is 1 February or 2 January.
    pub dates: Option<DateOrder>,
    /// The mark before the decimals, which says what 1.234 and 1,234 mean.
    pub decimal: Option<Decimal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    Point,
    Comma,
}
