//! Gives the same text however an editor saved it, and finds lines in it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use html5gum::{Token, Tokenizer};

/// How far a browser looks for `<meta charset>`.
const PRESCAN_BYTES: usize = 1024;

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Text in an older encoding almost never passes for UTF-8, so the label is only asked when it does not.
pub(crate) fn decode_html(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(_) => decode(bytes),
        Err(_) => declared_encoding(bytes).unwrap_or(WINDOWS_1252).decode(bytes).0,
    }
}

fn declared_encoding(html: &[u8]) -> Option<&'static Encoding> {
    Tokenizer::new(&html[..html.len().min(PRESCAN_BYTES)]).flatten().find_map(|token| {
        let Token::StartTag(tag) = token else { return None };
        let attribute = |name: &str| Some(decode(tag.attributes.get(name.as_bytes())?).to_lowercase());
        let label =
            attribute("charset").or_else(|| Some(attribute("content")?.split_once("charset=")?.1.into()))?;
        let encoding = Encoding::for_label(label.as_bytes()).filter(|_| *tag.name == b"meta")?;
        // A label that could be read as ASCII is not in UTF-16, whatever it says.
        Some(encoding.output_encoding())
    })
}

pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }
}
