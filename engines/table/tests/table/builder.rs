//! Tables from typed rows.

use agentworks_table::Builder;
use serde_json::json;

use crate::support::{build, lines};

#[test]
fn strings_stay_text_unless_all_are_iso_dates() {
    let table = build(
        &["n", "digits", "day", "us", "mixed", "id", "n"],
        json!([
            [1.0, "12", "2026-03-01", "3/14/2026", 1, 9_007_199_254_740_993_i64, true],
            [],
            [1e-9, " 3", "", null, "x", 1]
        ]),
    );
    assert_eq!(
        lines(&table),
        [
            "n#|digits|day@|us|mixed|id|n (2)",
            "1|12|2026-03-01|3/14/2026|1|9007199254740993|true",
            "||||||",
            "1e-9| 3|||x|1|"
        ]
    );
}

#[test]
fn a_row_with_too_many_values_is_refused_whole() {
    let mut builder = Builder::new(vec!["a".into()]);
    let error = builder.push(&[json!(1), json!(2)]).unwrap_err();
    assert_eq!(error.to_string(), "Row 1 has more values (2) than there are columns (1). Name every column.");
    assert_eq!(lines(&builder.finish()), ["a"]);
}
