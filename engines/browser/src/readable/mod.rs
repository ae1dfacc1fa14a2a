//! Turns a fetched document into text.

mod html;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// How far into a document its kind and its encoding are looked for.
const HEAD: usize = 1024;

/// HTML as compact Markdown, other text as it is, and `None` for anything else. Links stay as the page
/// wrote them, so they may be relative. The time taken grows in step with the length.
pub fn readable(bytes: &[u8], content_type: &str) -> Option<String> {
    let content_type = content_type.to_ascii_lowercase();
    let kind = content_type.split(';').next().unwrap_or_default().trim();
    let media = ["image/", "audio/", "video/", "font/", "application/pdf"];
    if media.iter().any(|prefix| kind.starts_with(prefix)) && !kind.ends_with("+xml") {
        return None;
    }
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD)]).to_ascii_lowercase();
    let looks_like_html =
        ["<!doctype html", "<html"].iter().any(|start| head.trim_start().starts_with(start));
    let is_html = matches!(kind, "text/html" | "application/xhtml+xml") || kind.is_empty() && looks_like_html;

    // A document that can state its encoding in ASCII is not UTF-16, whatever it states.
    let stated = || charset(&head).filter(|_| is_html).map(Encoding::output_encoding);
    let (text, ..) = charset(&content_type).or_else(stated).unwrap_or_else(|| guess(bytes)).decode(bytes);
    if text.chars().take(HEAD).any(|letter| matches!(letter, '\0'..='\x06' | '\x10'..='\x19')) {
        return None;
    }
    Some(if is_html { html::markdown(&text) } else { text.into_owned() })
}

fn charset(text: &str) -> Option<&'static Encoding> {
    let label = text.split_once("charset=")?.1.trim_start_matches(['"', '\'']);
    Encoding::for_label(label.split(['"', '\'', ';', ' ', '/', '>']).next()?.as_bytes())
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // An error without a length is only a letter cut in two by a limit on the download.
    match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_some() => WINDOWS_1252,
        _ => UTF_8,
    }
}
