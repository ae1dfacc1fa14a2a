//! What the CLI's input line makes of a message.

/// Alone on the line, these end the CLI. It ignores an empty line.
const NOT_MESSAGES: &[&str] = &["", "exit", "quit", ":q", ":q!", ":wq", ":wq!"];

/// What must be entered for the CLI to take the message as text.
pub fn entered(text: &str) -> String {
    // The CLI drops invisible characters first, so a command can hide behind them.
    let ascii: String = ascii(text).collect();
    let start = if ascii.starts_with(['/', '!', '?', '&']) { " " } else { "" };
    let has_more = text.chars().any(|c| !c.is_ascii() && !may_be_dropped(c));
    let end = if !has_more && NOT_MESSAGES.contains(&&*ascii) { "." } else { "" };
    // The last space, which the CLI trims, keeps it from completing a path.
    format!("{start}{text}{end} ")
}

/// A message has no id at the keyboard, so it is known by its text, less what the CLI drops as invisible.
pub fn is_same(entered: &str, recorded: &str) -> bool {
    let mut rest = entered.chars();
    ascii(entered).eq(ascii(recorded))
        && recorded.chars().filter(|c| !c.is_whitespace()).all(|c| rest.any(|ours| ours == c))
}

fn ascii(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(char::is_ascii_graphic)
}

/// Spaces, marks and all that is not printable, which is what has to be escaped to be seen.
fn may_be_dropped(c: char) -> bool {
    let is_hangul_filler = matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}');
    c.escape_debug().len() > 1 || is_hangul_filler
}
