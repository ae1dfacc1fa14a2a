//! The start tags of an HTML page, read as a browser reads them.

use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};

#[derive(Debug)]
pub struct Tag {
    pub name: String,
    /// In the order written, with character references resolved.
    pub attributes: Vec<(String, String)>,
    /// Where the tag lies in the page, from `<` to `>`.
    pub span: Range<usize>,
}

impl Tag {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

pub fn tags(html: &str) -> impl Iterator<Item = Tag> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    // Otherwise markup inside a script's strings would count as tags.
    emitter.naively_switch_states(true);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Tokenizer::new_with_emitter(html, emitter).flatten().filter_map(move |token| {
        let Token::StartTag(tag) = token else { return None };
        let mut attributes: Vec<_> = tag.attributes.iter().collect();
        attributes.sort_by_key(|(_, value)| value.span.start);
        Some(Tag {
            name: text(&tag.name),
            attributes: attributes.into_iter().map(|(name, value)| (text(name), text(value))).collect(),
            span: tag.span.start..tag.span.end,
        })
    })
}

/// HyperFrames gives a bare fragment a page around it. Ours is on one line, so that errors keep the
/// author's line numbers.
pub fn as_document(html: String) -> String {
    const PAGE: &str = "<!doctype html><html><head><style>*{margin:0;padding:0;box-sizing:border-box}\
        body{background:#000;font-family:Inter,sans-serif}</style></head><body>";
    let is_document = html
        .trim_start_matches('\u{feff}')
        .trim_start()
        .get(..9)
        .is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"))
        || tags(&html).any(|tag| matches!(tag.name.as_str(), "html" | "head" | "body"));
    if is_document { html } else { format!("{PAGE}{}", html.trim_start_matches('\u{feff}')) }
}
