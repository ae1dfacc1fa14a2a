//! What a column's values are taken to be.

use agentworks_table::{DateOrder, Decimal, ReadOptions, Table};

use crate::support::{csv, lines, numbers, read_with};

fn column(name: &str, values: &[&str]) -> Table {
    read_with("t.tsv", format!("{name}\n\"{}\"", values.join("\"\n\"")), &ReadOptions::default()).unwrap()
}

#[test]
fn ambiguous_columns_stay_as_typed_with_a_note() {
    let table = csv("day;size\n\n01/02/2024;5\n03/04/2024;1.234");
    assert_eq!(lines(&table), ["day|size", "01/02/2024|5", "03/04/2024|1.234"]);
    assert_eq!(
        table.notes(),
        [
            "Column “day” is shown as text because “01/02/2024” (line 3) could be 2024-02-01 or 2024-01-02. \
             Choose day first or month first.",
            "Column “size” is shown as text because “1.234” (line 4) could be 1.234 or 1234. \
             Choose a decimal point or a decimal comma."
        ]
    );
}

#[test]
fn options_settle_only_what_the_values_leave_open() {
    let options =
        ReadOptions { dates: Some(DateOrder::MonthFirst), decimal: Some(Decimal::Comma), sheet: None };
    let table = read_with("t.csv", "a;b;c;d\n01/02/2024;1.234;13/02/2024;1.5", &options).unwrap();
    assert_eq!(lines(&table), ["a@|b#|c@|d#", "2024-01-02|1234|2024-02-13|1.5"]);
}

#[test]
fn a_comma_file_has_decimal_points_unless_a_column_shows_otherwise() {
    assert_eq!(lines(&csv("a,b\n1.234,\"1,234\"")), ["a#|b#", "1.234|1234"]);
    assert_eq!(lines(&csv("a,b\n1.234,\"1,5\"")), ["a|b#", "1.234|1.5"]);
}

#[test]
fn ids_phones_and_versions_stay_text() {
    for (name, values) in [
        ("zip", ["12345", "01234"]),
        ("card", ["1", "4111111111111111"]),
        ("contact", ["+14155552671", "+34 612 345 678"]),
        ("Phone number", ["4155552671", "612 345 678"]),
        ("App version", ["1.9", "1.10"]),
        ("release", ["1.2.10", "2.1.11"]),
        ("well", ["12E3", "1E5"]),
    ] {
        assert_eq!(lines(&column(name, &values)), [name, values[0], values[1]]);
    }
}

#[test]
fn no_digit_of_a_number_is_lost() {
    let table = column(
        "n",
        &["0.12345678901234567890123", "999999999999999", "1.5E-03", "2e+30", "-.5", "(12,34,567.80)"],
    );
    assert_eq!(
        lines(&table),
        ["n#", "0.12345678901234567890123", "999999999999999", "0.0015", "2e+30", "-0.5", "-1234567.8"]
    );
}

#[test]
fn money_and_percentages_are_numbers_that_keep_their_sign() {
    let table = csv("usd;eur;rate\n$1,234.50;1.234,50 €;12,5 %\n($3);−2€;-7%\n$-0.25;0;");
    assert_eq!(lines(&table), ["usd#|eur#|rate#", "$1234.50|1234.50 €|12.5%", "-$3|-2 €|-7%", "-$0.25|0|"]);
    assert_eq!(numbers(&table, 0), [Some(1234.5), Some(-3.0), Some(-0.25)]);
    assert_eq!(numbers(&table, 2), [Some(12.5), Some(-7.0), None]);
    assert_eq!(lines(&column("mixed", &["$1", "€2"])), ["mixed", "$1", "€2"]);
}

#[test]
fn a_placeholder_counts_as_empty_and_a_typo_is_named() {
    let table = csv("a,b\n1,1\nN/A,2\n3,3o");
    assert_eq!(lines(&table), ["a#|b", "1|1", "N/A|2", "3|3o"]);
    assert_eq!(numbers(&table, 0), [Some(1.0), None, Some(3.0)]);
    assert_eq!(
        table.notes(),
        [
            "Column “a” has cells such as “N/A” (line 3) that count as empty in sorting and charts.",
            "Column “b” is shown as text because “3o” (line 4) does not fit its other numbers. Correct that value."
        ]
    );
}

#[test]
fn times_keep_their_fractions_and_offsets() {
    let table = column(
        "t",
        &["1970-01-02", "Jan 1, 1970 12:01 AM", "1970-01-01T00:00:01.250Z", "1970-01-01T02:00+0200"],
    );
    assert_eq!(
        lines(&table),
        [
            "t@",
            "1970-01-02 00:00:00",
            "1970-01-01 00:01:00",
            "1970-01-01 00:00:01.25",
            "1970-01-01 02:00:00+02:00"
        ]
    );
    assert_eq!(numbers(&table, 0), [Some(86_400.0), Some(60.0), Some(1.25), Some(0.0)]);
}

#[test]
fn the_century_of_short_years_is_stated() {
    let table = column("d", &["13/02/49", "1-Mar-50"]);
    assert_eq!(lines(&table), ["d@", "2049-02-13", "1950-03-01"]);
    assert_eq!(
        table.notes(),
        ["Column “d” has two-digit years such as “13/02/49” (line 2), taken to be from 1950 to 2049."]
    );
}

#[test]
fn a_number_column_knows_its_unit() {
    let table = csv("a;b;c;d;e\nN/A;5%;1;$1;2 €\n$1,000.00;7%;2;€2;0");
    assert_eq!([0, 1, 2, 3, 4, 5].map(|column| table.unit(column)), ["$", "%", "", "", "€", ""]);
}

#[test]
fn months_with_full_years_are_dates_and_other_partial_dates_are_named() {
    let table = column("m", &["Jan 2026", "February-2026", "2026 Mar"]);
    assert_eq!(lines(&table), ["m@", "2026-01-01", "2026-02-01", "2026-03-01"]);
    assert_eq!(table.notes(), ["Column “m” has months, which are shown as their first days."]);
    for [first, second] in
        [["Jan-26", "Feb-26"], ["26-Jan", "1 April"], ["Jan '26", "Feb '99"], ["01/2026", "02/2026"]]
    {
        let table = column("m", &[first, second]);
        assert_eq!(lines(&table), ["m", first, second]);
        assert_eq!(
            table.notes(),
            [format!(
                "Column “m” is shown as text because “{first}” (line 2) lacks a day or a year. \
                 To sort and chart it by date, write whole dates or months, such as 26 Jan 2026 or Jan 2026."
            )]
        );
    }
}
