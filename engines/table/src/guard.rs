//! The apostrophe that keeps a spreadsheet from running a CSV cell as a formula.

/// Looks past apostrophes too, so that `remove` gives back exactly what was guarded.
pub(crate) fn is_needed(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ', '\n']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Undoes the guard, and the `="007"` with which some programs protect leading zeros.
pub(crate) fn remove(text: &str) -> &str {
    match text.as_bytes() {
        [b'\'', ..] if is_needed(text) => &text[1..],
        [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => &text[2..text.len() - 1],
        _ => text,
    }
}
