//! Reads YAML within limits, and notes the line of each key.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser};
use serde_json::Value;

const MAX_DEPTH: usize = 20;
const MAX_KEY_BYTES: usize = 200;
/// Roughly the memory that the values take once every alias is copied out.
const MAX_BYTES: usize = 2 << 20;
const BYTES_PER_VALUE: usize = 100;
const TOO_DEEP: &str = "This is nested too deeply. Flatten it.";
const TOO_LARGE: &str = "There is too much here, counting each alias as a copy. Shorten it.";

/// The line of each key and item, by its JSON pointer.
pub(crate) type Lines = HashMap<String, usize>;

pub(crate) struct Mistake {
    pub line: Option<usize>,
    pub message: String,
}

pub(crate) fn read(yaml: &str) -> Result<(Value, Lines), Mistake> {
    let lines = outline(yaml)?;
    let mistake =
        |error: serde_yaml::Error| not_yaml(yaml, error.location().map(|at| at.line()), &error.to_string());
    let mut value: serde_yaml::Value = serde_yaml::from_str(yaml).map_err(mistake)?;
    value.apply_merge().map_err(mistake)?;
    let mut value = serde_json::to_value(value).map_err(|error| not_yaml(yaml, None, &error.to_string()))?;
    // Whether serde_json keeps the order of keys depends on what else is in the build.
    value.sort_all_objects();
    Ok((value, lines))
}

/// A key as part of a JSON pointer.
pub(crate) fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// A list or mapping that has not ended yet.
struct Open {
    pointer: String,
    next: Next,
    anchor: usize,
    bytes_before: usize,
}

enum Next {
    Item(usize),
    Key,
    Value(String),
}

/// Runs first, because `serde_yaml` knows no lines and copies aliases until memory runs out.
pub(crate) fn outline(yaml: &str) -> Result<Lines, Mistake> {
    let (mut lines, mut open) = (Lines::new(), Vec::<Open>::new());
    let (mut bytes, mut anchored) = (0, HashMap::new());
    for event in Parser::new_from_str(yaml) {
        let (event, span) =
            event.map_err(|error| not_yaml(yaml, Some(error.marker().line()), error.info()))?;
        let line = span.start.line();
        let refuse = |message: &str| Err(Mistake { line: Some(line), message: message.into() });
        let (size, anchor, inner) = match &event {
            Event::MappingStart(anchor, ..) => (BYTES_PER_VALUE, *anchor, Some(Next::Key)),
            Event::SequenceStart(anchor, ..) => (BYTES_PER_VALUE, *anchor, Some(Next::Item(0))),
            Event::Scalar(text, _, anchor, ..) => (BYTES_PER_VALUE + text.len(), *anchor, None),
            // An alias inside its own anchor has no end.
            Event::Alias(anchor) => (anchored.get(anchor).copied().unwrap_or(MAX_BYTES), 0, None),
            Event::MappingEnd | Event::SequenceEnd => {
                anchored.extend(open.pop().map(|ended| (ended.anchor, bytes - ended.bytes_before)));
                continue;
            }
            Event::DocumentStart(_) if bytes > 0 => {
                return refuse("A second document starts here. Remove the ---.");
            }
            _ => continue,
        };
        let pointer = match open.last_mut() {
            None => String::new(),
            Some(Open { pointer: parent, next, .. }) => {
                let (name, after) = match (&*next, &event) {
                    (Next::Item(index), _) => (index.to_string(), Next::Item(index + 1)),
                    (Next::Key, Event::Scalar(key, ..)) if key.len() <= MAX_KEY_BYTES => {
                        let name = escape(key);
                        if let Some(first) = lines.get(&format!("{parent}/{name}")) {
                            return refuse(&format!("{key} is already on line {first}. Keep one."));
                        }
                        (name.clone(), Next::Value(name))
                    }
                    (Next::Key, _) => {
                        return refuse("A key must be a short name. If this is text, put it in quotes.");
                    }
                    (Next::Value(name), _) => (name.clone(), Next::Key),
                };
                *next = after;
                format!("{parent}/{name}")
            }
        };
        lines.entry(pointer.clone()).or_insert(line);
        match inner {
            Some(next) => open.push(Open { pointer, next, anchor, bytes_before: bytes }),
            None => anchored.extend([(anchor, size)]),
        }
        bytes += size;
        if open.len() > MAX_DEPTH {
            return refuse(TOO_DEEP);
        } else if bytes > MAX_BYTES {
            return refuse(TOO_LARGE);
        }
    }
    Ok(lines)
}

fn not_yaml(yaml: &str, line: Option<usize>, cause: &str) -> Mistake {
    if cause.contains("recursion limit") {
        return Mistake { line, message: TOO_DEEP.into() };
    }
    let fix_for = |text: &str| match () {
        () if text.trim_start_matches(' ').starts_with('\t') => Some("Indent with spaces, not tabs."),
        () if text.contains('\u{a0}') => Some("Replace the no-break spaces with plain ones."),
        () if text.starts_with("```") => Some("Remove the ``` lines."),
        () if text.contains(": #") => Some("Put the value in quotes: # starts a comment."),
        () => None,
    };
    // The parser often stops a line before or after the mistake.
    let mut near =
        yaml.lines().zip(1_usize..).filter(|(_, at)| line.is_some_and(|line| at.abs_diff(line) <= 1));
    let (line, fix) = near
        .find_map(|(text, at)| Some((Some(at), fix_for(text)?)))
        .unwrap_or((line, "Check the indentation, and put text that has punctuation in quotes."));
    Mistake { line, message: format!("This is not YAML: {cause}. {fix}") }
}
