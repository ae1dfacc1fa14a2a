//! HTML as Markdown, in one pass over its tokens. No tree is built, so nesting costs nothing.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

const UNSEEN: &[&str] = &["script", "style", "template", "svg", "iframe", "noembed", "noframes", "select"];
const PARAGRAPHS: &[&str] =
    &["p", "title", "table", "blockquote", "figure", "hr", "article", "section", "main"];
const LINES: &[&str] = &[
    "div", "br", "tr", "ul", "ol", "dl", "dt", "dd", "nav", "header", "footer", "aside", "form", "summary",
    "caption", "address",
];

pub fn markdown(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut writer = Writer::default();
    // The element being passed over, and how many of its name are open.
    let mut unseen: Option<(Vec<u8>, usize)> = None;
    let mut tokens = Tokenizer::new_with_emitter(html, emitter);
    while let Some(Ok(token)) = tokens.next() {
        match (token, &mut unseen) {
            (Token::StartTag(tag), Some((name, open))) if *tag.name == *name && !tag.self_closing => {
                *open += 1
            }
            (Token::EndTag(tag), Some((name, 1))) if *tag.name == *name => unseen = None,
            (Token::EndTag(tag), Some((name, open))) if *tag.name == *name => *open -= 1,
            (_, Some(_)) => {}
            (Token::StartTag(tag), None) => match str::from_utf8(&tag.name).unwrap_or_default() {
                // We run no scripts, so this holds markup that is meant for us.
                "noscript" => tokens.set_state(html5gum::State::Data),
                name if !UNSEEN.contains(&name) => writer.start(name, &tag),
                _ if tag.self_closing => tokens.set_state(html5gum::State::Data),
                _ => unseen = Some((tag.name.to_vec(), 1)),
            },
            (Token::EndTag(tag), None) => writer.end(str::from_utf8(&tag.name).unwrap_or_default()),
            (Token::String(text), None) => writer.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    writer.end_link();
    writer.output
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

/// Gaps and markers wait for the next word, so that empty elements leave no trace.
#[derive(Default)]
struct Writer {
    output: String,
    gap: Gap,
    marker: &'static str,
    link: Option<Link>,
    preformatted: bool,
    in_row: bool,
}

struct Link {
    address: String,
    begun: bool,
}

impl Writer {
    fn start(&mut self, name: &str, tag: &StartTag<()>) {
        let attribute =
            |key: &str| tag.attributes.get(key.as_bytes()).map(|value| String::from_utf8_lossy(value));
        self.widen(gap_around(name));
        match name {
            "a" => {
                self.end_link();
                let address = attribute("href").filter(|address| leads_elsewhere(address));
                self.link =
                    address.map(|address| Link { address: address.trim().replace(' ', "%20"), begun: false });
            }
            "img" => self.text(&attribute("alt").map(|alt| format!(" {alt} ")).unwrap_or_default()),
            "li" => self.marker = "- ",
            "tr" => self.in_row = false,
            "td" | "th" if self.in_row => self.text(" | "),
            "td" | "th" => self.in_row = true,
            "pre" if !self.preformatted => {
                self.word("```\n");
                self.preformatted = true;
            }
            _ => self.marker = heading(name).unwrap_or(self.marker),
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "a" => self.end_link(),
            "pre" if self.preformatted => {
                self.output.push_str(if self.output.ends_with('\n') { "```" } else { "\n```" });
                self.preformatted = false;
            }
            _ if name == "li" || heading(name).is_some() => self.marker = "",
            _ => {}
        }
        self.widen(gap_around(name));
    }

    fn end_link(&mut self) {
        if let Some(Link { address, begun: true }) = self.link.take() {
            self.output.extend(["](", &address, ")"]);
        }
    }

    fn text(&mut self, text: &str) {
        if self.preformatted {
            return self.word(text);
        }
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.widen(Gap::Space);
            }
            self.word(word);
        }
    }

    fn widen(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    fn word(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }
        let in_link = self.link.as_ref().is_some_and(|link| link.begun);
        self.output.push_str(match std::mem::take(&mut self.gap) {
            Gap::None => "",
            _ if self.output.is_empty() => "",
            Gap::Line if !in_link => "\n",
            Gap::Paragraph if !in_link => "\n\n",
            _ => " ",
        });
        let marker = std::mem::take(&mut self.marker);
        if !in_link {
            self.output.push_str(marker);
            if let Some(link) = &mut self.link {
                link.begun = true;
                self.output.push('[');
            }
        }
        self.output.push_str(word);
    }
}

fn gap_around(name: &str) -> Gap {
    if PARAGRAPHS.contains(&name) || name == "pre" || heading(name).is_some() {
        Gap::Paragraph
    } else if LINES.contains(&name) || name == "li" {
        Gap::Line
    } else if matches!(name, "button" | "input" | "textarea") {
        Gap::Space
    } else {
        Gap::None
    }
}

fn heading(name: &str) -> Option<&'static str> {
    let [b'h', level @ b'1'..=b'6'] = name.as_bytes() else { return None };
    "###### ".get(usize::from(b'6' - level)..)
}

fn leads_elsewhere(address: &str) -> bool {
    let address = address.trim().to_ascii_lowercase();
    !address.is_empty() && !["#", "javascript:", "data:"].iter().any(|start| address.starts_with(start))
}
