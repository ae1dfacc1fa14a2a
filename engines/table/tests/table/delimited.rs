//! The layout of CSV files.

use agentworks_table::is_table;

use crate::support::{csv, lines, read, refusal};

const CLEAN: [&str; 3] = ["name|price#|day@", "Lee, Ann|1234.5|2026-03-01", "Zoë|7|2026-03-14"];

#[test]
fn a_file_as_people_save_it_gives_the_clean_table() {
    for text in [
        "name,price,day\n\"Lee, Ann\",1234.5,2026-03-01\nZoë,7,2026-03-14",
        "\u{feff}name,price,day\r\n\"Lee, Ann\",\"1,234.50\",3/1/2026\r\nZoë,7,3/14/2026\r\n",
        "name;price;day\rLee, Ann;1.234,50;01.03.2026\rZoë;7,00;14.03.2026\r",
        "name\tprice\tday\nLee, Ann\t1 234,5\t1 Mar 2026\nZoë\t7\tSaturday, March 14th, 2026\n",
        "name | price | day\nLee, Ann | 1'234.5 | 2026/3/1\nZoë | +7 | 14-MAR-2026\n",
        "```csv\nname,price,day\n\"Lee,\u{a0}Ann\",１２３４．５,2026-03-01\nZoe\u{308},7,2026-03-14\n```\n",
        "sep=^\nname^price^day\nLee, Ann^1234.5^2026-03-01\nZoë^7^2026-03-14\n",
        "\n,,,,\n,name,,price,day,\n\n, \"Lee, Ann\" ,,1234.5,2026-03-01\n,,,\n,Zoë,,7,2026-03-14,,,\n",
        "Sales, 2026\n\nname;price;day\nLee, Ann;1234,5;2026-03-01\nZoë;7;2026-03-14\n",
        "Sales,,\nRegion,North,\nname,price,day\n\"Lee, Ann\",1234.5,2026-03-01\nZoë,7,2026-03-14\n",
    ] {
        assert_eq!(lines(&csv(text)), CLEAN, "{text:?}");
    }
}

#[test]
fn utf16_with_its_mark_is_read_and_other_encodings_are_named() {
    let utf16: Vec<u8> = "\u{feff}a\tb\r\né\t1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(lines(&read("t.tsv", utf16)), ["a|b#", "é|1"]);
    assert_eq!(
        refusal("t.csv", b"a,b\r\n1,caf\xe9"),
        "Line 2 is not UTF-8 text, near “caf�”. Save the file as “CSV UTF-8” or with the UTF-8 encoding."
    );
}

#[test]
fn a_title_that_is_left_out_is_mentioned() {
    assert_eq!(
        csv("Sales\n\na,b\n1,2").notes(),
        ["The column names are on line 3. The text above them (“Sales”) is left out."]
    );
}

#[test]
fn rows_of_units_and_totals_are_not_data() {
    let table = csv("item,weight\n,kg\na,1.5\nb,2\nTotal,3.5");
    assert_eq!(lines(&table), ["item|weight (kg)#", "a|1.5", "b|2"]);
    assert_eq!(
        table.notes(),
        [
            "The units on line 2 are shown in the column names.",
            "The total on line 5 is left out, so that it is not sorted or charted as data."
        ]
    );
    assert_eq!(
        lines(&csv("firm,sites\nBP,1\nShell,2\nTotal,9")),
        ["firm|sites#", "BP|1", "Shell|2", "Total|9"]
    );
}

#[test]
fn ragged_rows_keep_every_value() {
    let table = csv("a,b\n1\n2,3,x\n4,5");
    assert_eq!(lines(&table), ["a#|b#|Column 3", "1||", "2|3|x", "4|5|"]);
    assert_eq!(
        table.notes(),
        ["Line 3 has more values than there are column names (“x”). \
          Name the column, or put quotes around a value that contains the separator."]
    );
    assert_eq!(lines(&csv("a,b\nx,y,z\nv,w")), ["a|b|Column 3", "x|y|z", "v|w|"]);
    assert_eq!(lines(&csv("a,b\nx,y,z\nv,w,5")), ["a|b|Column 3", "x|y|z", "v|w|5"]);
}

#[test]
fn every_column_gets_its_own_name() {
    assert_eq!(lines(&csv(",a,A,a (2)\nw,x,y,z")), ["Column 1|a|A (3)|a (2)", "w|x|y|z"]);
    assert_eq!(lines(&csv(",a\n0,x\n1,y")), ["Column 1#|a", "0|x", "1|y"]);
}

#[test]
fn a_first_row_of_amounts_is_data_but_years_are_names() {
    assert_eq!(lines(&csv("1,2.5\n3,4")), ["Column 1#|Column 2#", "1|2.5", "3|4"]);
    assert_eq!(lines(&csv("Totals\ncity,2025,2026\nOslo,1,2")), ["city|2025#|2026#", "Oslo|1|2"]);
}

#[test]
fn commas_in_a_single_column_do_not_split_it() {
    assert_eq!(lines(&csv("price\n1,5\n2,25")), ["price#", "1.5", "2.25"]);
    assert_eq!(lines(&csv("name\nAnn\nLee, Bo\nCy")), ["name", "Ann", "Lee, Bo", "Cy"]);
}

#[test]
fn quotes_inside_values_are_kept() {
    let table = csv("a,b\n\"Big\" Joe,5\" nail\n\"two\r\nlines\",\"say \"\"hi\"\"\"\n=\"007\",x");
    assert_eq!(lines(&table), ["a|b", "\"Big\" Joe|5\" nail", "two\nlines|say \"hi\"", "007|x"]);
}

#[test]
fn an_unclosed_quote_does_not_swallow_the_rows_after_it() {
    for text in ["a,b\n1,\"open\n2,x\n", "a,b\n1,\"open\n2,\"x\"\n"] {
        assert_eq!(
            refusal("t.csv", text),
            "The quote that opens on line 2, at \"open, is not closed. Close it or remove it."
        );
    }
}

#[test]
fn a_file_without_rows_is_an_empty_table() {
    assert_eq!(lines(&csv("")), [""]);
    assert_eq!(lines(&csv("a;b\n")), ["a|b"]);
}

#[test]
fn tables_are_known_by_their_extension_in_any_case() {
    let names = ["a.CSV", "a.b.tsv", "a.Xlsx", "a.json", "a.jsonl", "csv", "a.txt"];
    assert_eq!(names.map(is_table), [true, true, true, true, true, false, false]);
}
