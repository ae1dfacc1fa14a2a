//! Puts right the quotes that `csv` would misread without complaint.

use std::borrow::Cow;

use memchr::{memchr, memchr2};

use super::Lines;
use crate::TableError;
use crate::error::excerpt;

/// Drops spaces before an opening quote, keeps the quotes of `"Big" Joe`, and refuses a quote that never closes.
pub(super) fn repair(text: &str, separator: u8) -> Result<Cow<'_, str>, TableError> {
    let bytes = text.as_bytes();
    let is_padding = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != separator;
    let is_boundary = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == separator || byte == b'\n');
    let (mut repaired, mut copied, mut from) = (String::new(), 0, 0);
    while let Some(open) = memchr(b'"', &bytes[from..]).map(|found| from + found) {
        from = open + 1;
        let start = open - bytes[..open].iter().rev().take_while(is_padding).count();
        if !is_boundary(bytes[..start].last()) {
            continue;
        }
        let unclosed =
            || TableError::UnclosedQuote { line: Lines::new(text).at(open), near: excerpt(&text[open..]) };
        from = after_closing(bytes, from).ok_or_else(unclosed)?;
        if is_boundary(bytes[from..].iter().find(|byte| !is_padding(byte))) {
            if start < open {
                repaired.push_str(&text[copied..start]);
                copied = open;
            }
        } else if text[open..from].contains(['\n', char::from(separator)]) {
            return Err(unclosed());
        } else {
            from = memchr2(separator, b'\n', &bytes[from..]).map_or(bytes.len(), |found| from + found);
            repaired.extend([&text[copied..start], "\"", &text[open..from].replace('"', "\"\""), "\""]);
            copied = from;
        }
    }
    Ok(if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(repaired + &text[copied..]) })
}

fn after_closing(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        from += memchr(b'"', &bytes[from..])? + 1;
        if bytes.get(from) != Some(&b'"') {
            return Some(from);
        }
        from += 1;
    }
}
