//! The shapes of JSON tables.

use crate::support::{lines, read, refusal};

#[test]
fn every_usual_shape_gives_the_same_table() {
    for text in [
        r#"[{"z": "a", "n": 1.50}, {"n": "2", "z": "b"}]"#,
        r#"[["z", "n"], ["a", 1.5], ["b", 2]]"#,
        r#"{"rows": [["a", 15e-1], ["b", 2]], "columns": ["z", {"name": "n"}]}"#,
        r#"{"tags": ["x"], "count": 2, "items": [{"z": "\u0061", "n": 1.5}, null, {"z": "b", "n": 2}]}"#,
        "\u{feff}{\"z\": \"a\", \"n\": 1.5}\r\n\r\n{\"z\": \"b\", \"n\": 2}\r\n",
    ] {
        assert_eq!(lines(&read("t.json", text)), ["z|n#", "a|1.5", "b|2"], "{text}");
    }
}

#[test]
fn long_ids_nested_values_and_late_keys_are_kept() {
    let table =
        read("t.json", r#"[{"id": 123456789012345678901234, "no": null}, {"x": {"a b": [1, "\" "]}}]"#);
    assert_eq!(lines(&table), ["id|no|x", "123456789012345678901234||", r#"||{"a b":[1,"\" "]}"#]);
}

#[test]
fn json_that_is_no_table_is_refused_with_the_cause() {
    for (text, cause) in [
        (r#"{"a": [{}], "b": [{}]}"#, "it has several lists, such as “a” and “b”"),
        ("[{\"a\": 1},\n[2]]", "[2] on line 2 is unlike the rows before it"),
        (r#"[{"a": 1, "a": 2}]"#, "the row on line 1 has “a” twice"),
        ("7", "it is a single value"),
    ] {
        let advice = "Use a list of objects, a list of lists, or “columns” and “rows”.";
        assert_eq!(refusal("t.json", text), format!("The JSON is not a table: {cause}. {advice}"));
    }
    assert_eq!(
        refusal("t.json", "[1,\n oops]"),
        "The file is not valid JSON near “oops]”: expected value at line 2 column 2. Correct it there."
    );
}
