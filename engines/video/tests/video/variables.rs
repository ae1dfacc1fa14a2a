//! Declared variables, and the other text that the engine parses.
#![allow(clippy::unwrap_used)]

use agentworks_video::{
    Quality, Size,
    variables::{Kind, declared, from_text, with_defaults},
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::support::assert_says;

const PAGE: &str = concat!(
    "\u{feff}<!doctype html>\r\n<!-- é <html data-composition-variables='[]'> -->\r\n",
    r##"<HTML lang=en data-composition-variables='[
      {"id": "title", "type": "string", "label": "Title", "default": "R&amp;D", "maxLength": 12, "hint": "kept"},
      {"id": "count", "type": "number", "label": "Count", "default": 1, "min": 0, "max": 100},
      {"id": "accent", "type": "color", "label": "Accent", "default": "#000"},
      {"id": "dark", "type": "boolean", "default": false},
      {"id": "mood", "type": "enum", "label": "Mood", "default": "calm",
       "options": [{"value": "calm", "label": "Calm"}, {"value": "bold"}]}
    ]' class="a &quot;b&quot;"><body>é</body></html>"##
);

fn typed(id: &str, text: &str) -> Result<Value, String> {
    let values = from_text(&declared(PAGE).unwrap(), &[(id.to_owned(), text.to_owned())]);
    values.map(|values| values[id].clone()).map_err(|error| error.to_string())
}

#[test]
fn declarations_are_read_as_a_browser_reads_them() {
    let variables = declared(PAGE).unwrap();
    let kinds: Vec<Kind> = variables.iter().map(|variable| variable.kind).collect();
    assert_eq!(kinds, [Kind::String, Kind::Number, Kind::Color, Kind::Boolean, Kind::Enum]);
    assert_eq!((&variables[0].default, variables[0].max_length), (&json!("R&D"), Some(12)));
    assert_eq!((&*variables[3].label, &*variables[4].options[1].label), ("dark", "bold"));
    assert_eq!(declared("<p>No html tag</p>"), Ok(Vec::new()));
    assert_says(&declared(&PAGE.replace("R&amp;D", "It's")).unwrap_err().to_string(), "apostrophe");
}

#[test]
fn text_becomes_typed_values() {
    let pairs = [
        ("title", " 日本語のタイトルです!! "),
        ("count", "42"),
        ("count", "2.5"),
        ("accent", "F0a"),
        ("accent", "#7C3AED"),
        ("dark", "on"),
        ("mood", "bold"),
    ];
    let values = pairs.map(|(id, text)| typed(id, text).unwrap());
    assert_eq!(json!(values), json!(["日本語のタイトルです!!", 42, 2.5, "#ff00aa", "#7c3aed", true, "bold"]));
}

#[test]
fn a_bad_value_is_refused_with_its_label_and_the_fix() {
    let refusals = [
        ("title", "Thirteen long", "Title has 13 characters; shorten it to 12"),
        ("count", "NaN", "Count must be a number"),
        ("count", "101", "Count must be at most 100"),
        ("count", "-1", "Count must be at least 0"),
        ("accent", "red", "Accent must be a colour in hex"),
        ("dark", "maybe", "dark must be yes or no"),
        ("mood", "sad", "Mood must be one of: calm, bold"),
        ("other", "", "declares: title (string), count (number)"),
    ];
    for (id, text, words) in refusals {
        assert_says(&typed(id, text).unwrap_err(), words);
    }
}

#[test]
fn new_defaults_change_nothing_else_and_stay_readable() {
    let html = with_defaults(PAGE, json!({ "title": "It's <é>" }).as_object().unwrap()).unwrap();
    assert!(html.starts_with(&PAGE[..PAGE.find("<HTML").unwrap()]));
    assert!(html.ends_with("]' class=\"a &quot;b&quot;\"><body>é</body></html>"), "{html}");
    for words in
        ["<html lang=\"en\" ", "\n  {\"id\":\"title\",", r#""default":"It&#39;s &lt;é>""#, r#""hint":"kept""#]
    {
        assert_says(&html, words);
    }
    assert_eq!(declared(&html).unwrap()[1..], declared(PAGE).unwrap()[1..]);
}

#[test]
fn sizes_and_qualities_are_parsed_or_refused_with_an_example() {
    assert_eq!("1920 × 1080".parse(), Ok(Size { width: 1920, height: 1080 }));
    for text in ["1920", "0x10", "-2x2", "16:9"] {
        assert_says(&text.parse::<Size>().unwrap_err(), "such as 1920x1080");
    }
    assert_eq!("High".parse(), Ok(Quality::High));
    assert_says(&"best".parse::<Quality>().unwrap_err(), "draft, standard or high");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..Default::default() })]

    #[test]
    fn any_text_survives_as_a_default(text in r#"(&amp;|&lt|['"<>&\\\r\n\x00]|\PC){0,2}"#) {
        let html = with_defaults(PAGE, json!({ "title": text }).as_object().unwrap()).unwrap();
        prop_assert_eq!(&declared(&html).unwrap()[0].default, &json!(text));
    }

    #[test]
    fn a_page_cut_anywhere_is_read_or_refused(start in 0..200_usize, length in 0..700_usize) {
        let html: String = PAGE.chars().skip(start).take(length).collect();
        if let Ok(html) = with_defaults(&html, json!({ "count": 7 }).as_object().unwrap()) {
            prop_assert_eq!(&declared(&html).unwrap()[1].default, &json!(7));
        }
    }

    #[test]
    fn a_size_reads_back_from_its_json(width in 1..u32::MAX, height in 1..u32::MAX) {
        let size = Size { width, height };
        prop_assert_eq!(serde_json::from_value::<Size>(json!(size)).unwrap(), size);
    }
}
