//! Puts our scripts in front of a page's own.

use html5gum::Token;

use crate::{html, text};

const GUARD: &str = include_str!("guard.js");

/// The page, with `script` inline so that it runs before any of the page's own.
///
/// The result is UTF-8 with a byte order mark, which outranks both `Content-Type` and a `<meta charset>` that the
/// script has pushed out of the browser's sight.
pub fn with_script(html: &[u8], script: &str) -> Vec<u8> {
    let html = text::decode_html(html);
    let (before, after) = html.split_at_checked(doctype_end(&html)).unwrap_or(("", &html));
    // The browser opens <html> and <head> for the script, and adds the page's own attributes to that <html>.
    format!("\u{feff}{before}<script>{GUARD}</script><script>{}</script>{after}", escape(script)).into()
}

/// A doctype counts only if nothing but comments and space comes before it.
fn doctype_end(html: &str) -> usize {
    let first = html::tokens(html).find(|token| match token {
        Token::Comment(_) | Token::ProcessingInstruction(_) | Token::Error(_) => false,
        Token::String(text) => !text.trim_ascii().is_empty(),
        _ => true,
    });
    match first {
        Some(Token::Doctype(doctype)) if html.get(..doctype.span.end).is_some_and(|it| it.ends_with('>')) => {
            doctype.span.end
        }
        _ => 0,
    }
}

/// These two would end the element early, or keep it from ending. `\x3C` is `<` in strings and patterns alike.
fn escape(script: &str) -> String {
    let mut escaped = script.replace("<!--", r"\x3C!--");
    for (at, _) in escaped.to_ascii_lowercase().rmatch_indices("</script") {
        escaped.replace_range(at..=at, r"\x3C");
    }
    escaped
}
