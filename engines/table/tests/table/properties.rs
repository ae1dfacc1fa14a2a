//! What holds for any input. The seed is fixed, so a failure repeats.

use agentworks_table::{ReadOptions, Selection};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{as_csv, as_xlsx, build, csv, lines, read, read_with};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    ",", ",", ";", "\t", "|", "\n", "\n", "\r", "\"", "\"", " ", "'", "=", "-", "+", "@", ".", "/", ":", "<", ">", "(", ")",
    "$", "€", "%", "e", "0", "1", "12", "234", "2026", "2026-03-01", "T10:30", "Mar", "a", "É", "İ", "年", "[", "]", "{",
    "}", "null", "sep=", "_x000D_",
];

fn scraps(most: usize) -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..most).prop_map(|pieces| pieces.concat())
}

/// Reading trims cells and unifies line ends, and the last letter keeps the column from being numbers.
fn text() -> impl Strategy<Value = String> {
    scraps(6).prop_map(|text| format!("{}x", text.replace('\r', "").trim_start()))
}

fn row() -> impl Strategy<Value = Value> {
    let number = proptest::option::of((-1_000_000_000..1_000_000_000, select(&[1.0, 100.0, 1000.0][..])));
    (text(), number, 1800..2200, 1..13, 1..29, 0..24).prop_map(|(text, number, year, month, day, hour)| {
        let number = number.map(|(digits, scale)| f64::from(digits) / scale);
        json!([text, number, format!("{year}-{month:02}-{day:02} {hour:02}:{day:02}:{month:02}")])
    })
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn any_text_gives_a_table_or_a_message(text in scraps(40), filter in scraps(8), name in select(&["t.csv", "t.json"][..])) {
        if let Ok(table) = read_with(name, text, &ReadOptions::default()) {
            let mut sorted = table.select(&Selection { filter: filter.clone(), sort: Some(0), descending: true });
            sorted.sort_unstable();
            prop_assert_eq!(sorted, table.select(&Selection { filter, ..Selection::default() }));
        }
    }

    #[test]
    fn a_canonical_value_reads_as_itself(value in scraps(7)) {
        let table = csv(&format!("v\n\"{}\"", value.replace('"', "")));
        if table.number(0, 0).is_some() {
            let again = csv(&as_csv(&table));
            prop_assert_eq!((lines(&again), again.number(0, 0)), (lines(&table), table.number(0, 0)));
        }
    }

    #[test]
    fn a_csv_export_reads_back_the_same(name in text(), rows in vec(row(), 1..5)) {
        let table = build(&[&name, "n", "when"], rows.into());
        prop_assert_eq!(lines(&csv(&as_csv(&table))), lines(&table));
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn an_xlsx_export_reads_back_the_same(name in text(), rows in vec(row(), 1..40)) {
        let table = build(&[&name, "n", "when"], rows.into());
        prop_assert_eq!(lines(&read("t.xlsx", as_xlsx(&table))), lines(&table));
    }
}
