//! Gives one spelling to text that looks the same, so that it filters, sorts and parses the same.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

const FIXED_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

pub(super) fn cell(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.trim_ascii().into();
    }
    let text =
        text.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}'));
    let is_wide_number = text.contains(|letter| matches!(letter, '０'..='９'))
        && text.chars().all(|letter| letter.is_ascii() || matches!(letter, '！'..='：'));
    if is_wide_number {
        text.nfkc().collect()
    } else if !is_nfc(text) || text.contains(FIXED_SPACES) {
        text.nfc().map(|letter| if FIXED_SPACES.contains(&letter) { ' ' } else { letter }).collect()
    } else {
        text.into()
    }
}

/// Drops the Markdown fence around a table that was copied from a chat, keeping the lines' numbers.
pub(super) fn unfenced(text: &str) -> &str {
    let inside = || {
        let fenced = text.trim_end().strip_prefix("```")?.strip_suffix("\n```")?;
        Some(&fenced[fenced.find('\n')?..])
    };
    inside().unwrap_or(text)
}
