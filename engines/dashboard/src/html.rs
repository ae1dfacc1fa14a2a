//! Reads a page: what it refers to, and the elements that cannot work in the frame.

use std::borrow::Cow;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use serde_json::Value;

use crate::{
    accessibility::Accessibility,
    css, imports,
    reference::{Reference, Role},
    text::{self, Lines},
};

const HINTS: [&str; 4] = ["dns-prefetch", "preconnect", "prefetch", "prerender"];
/// SVG attributes that take `url()`.
const PAINTS: [&str; 5] = ["fill", "stroke", "filter", "mask", "clip-path"];

#[derive(Default)]
pub(crate) struct Page {
    pub references: Vec<Reference>,
    /// From `import` statements, so the import map applies to them.
    pub imports: Vec<Reference>,
    /// The names that import maps define.
    pub mapped: Vec<String>,
    /// Each with its line.
    pub problems: Vec<(usize, String)>,
    pub accessibility: Accessibility,
}

pub(crate) struct Tag<'a> {
    pub name: &'a str,
    pub line: usize,
    pub source: &'a StartTag<usize>,
}

impl Tag<'_> {
    pub fn get(&self, attribute: &str) -> Option<Cow<'_, str>> {
        self.source.attributes.get(attribute.as_bytes()).map(|value| String::from_utf8_lossy(value))
    }

    /// In lower case, and empty if it is absent.
    pub fn word(&self, attribute: &str) -> String {
        self.get(attribute).unwrap_or_default().trim().to_lowercase()
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.get(attribute).is_some_and(|value| !value.trim().is_empty())
    }
}

/// What the text after a start tag is.
#[derive(Clone, Copy, Default)]
enum Content {
    #[default]
    Prose,
    Style,
    Module,
    ImportMap,
    Other,
}

pub(crate) fn tokens(html: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

pub(crate) fn read(bytes: &[u8]) -> Page {
    let html = text::decode_html(bytes);
    let lines = Lines::of(&html);
    let mut page = Page::default();
    let (mut content, mut content_line) = (Content::Prose, 1);
    // A script fills in a template's addresses and names before anything in it is shown.
    let mut templates = 0_usize;
    for token in tokens(&html) {
        match token {
            Token::StartTag(source) => {
                let name = String::from_utf8_lossy(&source.name);
                let tag = Tag { name: &name, line: lines.at(source.span.start), source: &source };
                templates += usize::from(name == "template");
                page.problems.extend(forbidden(&tag).map(|message| (tag.line, message)));
                if templates == 0 {
                    page.attributes(&tag, &lines);
                    page.accessibility.open(&tag);
                }
                (content, content_line) = (content_of(&tag), lines.at(source.span.end));
            }
            Token::EndTag(tag) => {
                content = Content::Prose;
                match &*String::from_utf8_lossy(&tag.name) {
                    "template" => templates = templates.saturating_sub(1),
                    name if templates == 0 => page.accessibility.close(name),
                    _ => {}
                }
            }
            Token::String(text) => page.text(content, &String::from_utf8_lossy(&text), content_line),
            _ => {}
        }
    }
    page
}

impl Page {
    fn attributes(&mut self, tag: &Tag<'_>, lines: &Lines) {
        for (name, value) in &tag.source.attributes {
            let line = lines.at(value.span.start);
            let (name, value) = (String::from_utf8_lossy(name), String::from_utf8_lossy(value));
            let refer = |address: &str, role| Reference { line, address: address.into(), role };
            match &*name {
                "srcset" | "imagesrcset" => {
                    self.references.extend(candidates(&value).map(|address| refer(address, Role::Asset)));
                }
                name if name == "style" || PAINTS.contains(&name) => {
                    self.references.extend(css::references(&value, line));
                }
                name => self.references.extend(role_of(tag, name).map(|role| refer(&value, role))),
            }
        }
    }

    fn text(&mut self, content: Content, text: &str, line: usize) {
        match content {
            Content::Prose => self.accessibility.text(text),
            Content::Style => self.references.extend(css::references(text, line)),
            Content::Module => self.imports.extend(imports::references(text, line)),
            Content::ImportMap => self.import_map(text, line),
            Content::Other => {}
        }
    }

    fn import_map(&mut self, json: &str, line: usize) {
        let Ok(map) = serde_json::from_str::<Value>(json) else {
            return self.problems.push((line, "The import map is not JSON. Correct it.".into()));
        };
        let scopes = map["scopes"].as_object().into_iter().flat_map(|scopes| scopes.values());
        for (name, address) in scopes.chain([&map["imports"]]).filter_map(Value::as_object).flatten() {
            self.mapped.push(name.clone());
            let address = address.as_str().unwrap_or_default();
            let is_local_folder = address.starts_with('.') && address.ends_with('/');
            if !is_local_folder {
                self.references.push(Reference { line, address: address.into(), role: Role::Module });
            }
        }
    }
}

fn forbidden(tag: &Tag<'_>) -> Option<String> {
    let name = tag.name;
    match name {
        "iframe" | "frame" | "object" | "embed" => {
            Some(format!("<{name}> is not allowed. Put its content in the page, or use <img> or <video>."))
        }
        "base" => Some("<base> is not allowed. Remove it, and write paths from this file.".into()),
        "meta" if tag.word("http-equiv") == "refresh" => {
            Some("A meta refresh is not allowed. Remove it, and update the page from a script.".into())
        }
        "link" => {
            let rel = tag.word("rel");
            let hint = rel.split_whitespace().find(|word| HINTS.contains(word))?;
            Some(format!("<link rel=\"{hint}\"> is not allowed. Remove it."))
        }
        _ => {
            let action = tag.word(if name == "form" { "action" } else { "formaction" });
            let stays = action.is_empty() || action.starts_with('#') || action.starts_with("javascript:");
            (!stays).then(|| "A form cannot be sent. Remove the action, and handle its submit event.".into())
        }
    }
}

fn content_of(tag: &Tag<'_>) -> Content {
    match (tag.name, &*tag.word("type")) {
        ("style", _) => Content::Style,
        ("script", "module") => Content::Module,
        ("script", "importmap") => Content::ImportMap,
        ("script" | "noscript", _) => Content::Other,
        _ => Content::Prose,
    }
}

fn role_of(tag: &Tag<'_>, attribute: &str) -> Option<Role> {
    match (tag.name, attribute) {
        ("script", "src") if tag.word("type") == "module" => Some(Role::Module),
        ("script", "src" | "href" | "xlink:href") => Some(Role::Code),
        ("a" | "area", "href" | "xlink:href") => Some(Role::Link),
        // Other links, such as to a licence, are never fetched.
        ("link", "href") => tag.word("rel").split_whitespace().find_map(|rel| match rel {
            "stylesheet" => Some(Role::Code),
            "modulepreload" => Some(Role::Module),
            "icon" | "preload" => Some(Role::Asset),
            _ => None,
        }),
        // These are refused whole.
        ("iframe" | "frame" | "embed" | "base", _) => None,
        // What a custom element does with an attribute is up to its script.
        (name, _) if name.contains('-') => None,
        (_, "src" | "href" | "xlink:href" | "poster") => Some(Role::Asset),
        _ => None,
    }
}

/// The addresses in a `srcset`. One may hold commas, as `data:` does.
fn candidates(mut srcset: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = srcset.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        let (address, rest) = start.split_once(char::is_whitespace).unwrap_or((start, ""));
        srcset =
            if address.ends_with(',') { rest } else { rest.split_once(',').map_or("", |(_, rest)| rest) };
        Some(address.trim_end_matches(',')).filter(|address| !address.is_empty())
    })
}
