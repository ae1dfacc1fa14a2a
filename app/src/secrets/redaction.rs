//! Blanks secrets out of text: as they are, line by line, and as JSON, a URL or Base64 would spell them.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::paths;

/// A shorter one would be found in all sorts of output.
pub(super) const MIN_BYTES: usize = 6;

/// Each of `secrets` is a name and its value.
pub(super) fn redact<'a>(text: String, secrets: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut secrets = secrets.peekable();
    if secrets.peek().is_none() {
        return text;
    }
    // Programs break long Base64 into lines, so the search is in the text without its line ends.
    let places: Vec<usize> =
        text.bytes().enumerate().filter(|(_, byte)| !b"\r\n".contains(byte)).map(|(at, _)| at).collect();
    let joined = text.replace(['\r', '\n'], "");
    let mut found: Vec<(Range<usize>, &str)> = Vec::new();
    for (name, value) in secrets {
        for spelling in spellings(value) {
            found.extend(
                joined
                    .match_indices(&spelling)
                    .map(|(at, _)| (places[at]..places[at + spelling.len() - 1] + 1, name)),
            );
        }
    }
    found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut blanked, mut done) = (String::new(), 0);
    for (range, name) in found {
        if range.start >= done {
            blanked += &format!("{}[secret {name}]", &text[done..range.start]);
        }
        done = done.max(range.end);
    }
    blanked + &text[done..]
}

fn spellings(value: &str) -> Vec<String> {
    let (in_json, in_url) = (serde_json::Value::from(value).to_string(), paths::escape(value));
    let mut all = vec![
        value.replace(['\r', '\n'], ""),
        in_json[1..in_json.len() - 1].into(),
        in_url.replace('/', "%2F"),
        in_url,
    ];
    all.extend(value.lines().filter(|line| line.len() >= MIN_BYTES).map(String::from));
    // What comes before it decides at which of its first three bytes a group of Base64 begins.
    for rest in (0..3).filter_map(|skipped| value.as_bytes().get(skipped..)) {
        let coded = BASE64_STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3]);
        all.extend([coded.replace('+', "-").replace('/', "_"), coded]);
    }
    all.retain(|spelling| spelling.len() >= 4 && !spelling.contains('\r'));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blanked(text: &str, value: &str) -> String {
        redact(text.into(), [("KEY", value)].into_iter())
    }

    #[test]
    fn base64_is_found_after_any_prefix_and_across_lines() {
        let value = "sk_live_0123456789abcdefghijklmn".repeat(3);
        for prefix in ["", "a:", "api:", "user:"] {
            let mut coded = BASE64_STANDARD_NO_PAD.encode(format!("{prefix}{value}"));
            coded.insert(76, '\n');
            let left = blanked(&coded, &value).replace("[secret KEY]", "");
            assert!(left.len() <= 12, "{left}");
        }
    }

    #[test]
    fn the_text_around_a_secret_and_its_other_spellings_is_kept() {
        let text = "é\nfirst/line\nsecond é\n?k=first%2Fline%0Asecond%20%C3%A9 second é!";
        assert_eq!(blanked(text, "first/line\nsecond é"), "é\n[secret KEY]\n?k=[secret KEY] [secret KEY]!");
    }
}
