//! Checks that a screen reader can name the page, its images and its controls.

use std::collections::HashSet;

use crate::html::Tag;

/// Is told of a page's tags and text, in order.
#[derive(Default)]
pub(crate) struct Accessibility {
    has_lang: bool,
    html_line: Option<usize>,
    has_title: bool,
    is_in_title: bool,
    svgs: usize,
    labels: usize,
    labelled_ids: HashSet<String>,
    /// Fields that only a `<label for>` can still name: line, tag and id.
    fields: Vec<(usize, String, String)>,
    /// The open button or link, until something in it gives it a name.
    nameless: Option<(usize, String)>,
    problems: Vec<(usize, String)>,
}

impl Accessibility {
    pub fn open(&mut self, tag: &Tag<'_>) {
        let is_named = ["aria-label", "aria-labelledby", "title"].iter().any(|name| tag.has(name));
        if is_named || tag.has("alt") || tag.name == "slot" {
            self.nameless = None;
        }
        match tag.name {
            "html" => (self.has_lang, self.html_line) = (self.has_lang || tag.has("lang"), Some(tag.line)),
            "title" => self.is_in_title = self.svgs == 0,
            "svg" => self.svgs += usize::from(!tag.source.self_closing),
            "label" => {
                self.labels += 1;
                self.labelled_ids.extend(tag.get("for").filter(|id| !id.is_empty()).map(String::from));
            }
            _ if is_named || is_hidden(tag) => {}
            "img" if tag.get("alt").is_none() => {
                let message = "This <img> has no alt. Describe it, or write alt=\"\" if it is decoration.";
                self.problems.push((tag.line, message.into()));
            }
            "a" if tag.get("href").is_none() => {}
            "a" | "button" if self.labels == 0 => self.nameless = Some((tag.line, tag.name.into())),
            "input" | "select" | "textarea" if self.labels == 0 && !names_itself(tag) => {
                self.fields.push((tag.line, tag.name.into(), tag.get("id").unwrap_or_default().into()));
            }
            _ => {}
        }
    }

    pub fn text(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.has_title |= self.is_in_title;
            self.nameless = None;
        }
    }

    pub fn close(&mut self, name: &str) {
        match name {
            "title" => self.is_in_title = false,
            "svg" => self.svgs = self.svgs.saturating_sub(1),
            "label" => self.labels = self.labels.saturating_sub(1),
            _ => {
                let ended = self.nameless.take_if(|(_, open)| open == name);
                let message = |(line, name)| {
                    (line, format!("This <{name}> has no name. Give it text or an aria-label."))
                };
                self.problems.extend(ended.map(message));
            }
        }
    }

    /// Each with its line. A page that is not an entry may be a fragment, with no head of its own.
    pub fn problems(mut self, is_entry: bool) -> Vec<(usize, String)> {
        for (line, name, _) in self.fields.iter().filter(|(.., id)| !self.labelled_ids.contains(id)) {
            self.problems
                .push((*line, format!("This <{name}> has no name. Give it a <label> or an aria-label.")));
        }
        let line = self.html_line.unwrap_or(1);
        if is_entry && !self.has_lang {
            self.problems.push((line, "The page has no language. Name it, as in <html lang=\"en\">.".into()));
        }
        if is_entry && !self.has_title {
            self.problems.push((line, "The page has no title. Add a <title>.".into()));
        }
        self.problems
    }
}

fn is_hidden(tag: &Tag<'_>) -> bool {
    tag.get("hidden").is_some()
        || tag.word("aria-hidden") == "true"
        || matches!(&*tag.word("role"), "none" | "presentation")
        || tag.word("style").replace(' ', "").contains("display:none")
}

fn names_itself(field: &Tag<'_>) -> bool {
    match &*field.word("type") {
        "hidden" | "submit" | "reset" => true,
        "button" => field.has("value"),
        "image" => field.has("alt"),
        _ => field.has("placeholder"),
    }
}
