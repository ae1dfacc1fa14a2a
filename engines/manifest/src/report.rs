//! Collects what is wrong with a product, each problem with its place.

use std::{collections::HashMap, fmt};

use saphyr_parser::{Event, Parser};

use crate::FILE;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Problem {
    pub file: String,
    pub line: Option<usize>,
    /// Such as `profile.tools[2].id`.
    pub key: String,
    /// What is wrong, and the fix.
    pub message: String,
}

/// Everything that is wrong with a product, one problem a line.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Problems(pub Vec<Problem>);

#[derive(Default)]
pub struct Report {
    /// The line of each key and item, by its JSON pointer.
    lines: HashMap<String, usize>,
    problems: Vec<Problem>,
}

impl Report {
    pub(crate) fn of(yaml: &str) -> Self {
        Self { lines: lines(yaml), problems: Vec::new() }
    }

    /// A problem with the key at `pointer`, such as `/profile/id`. One that is absent takes its parent's line.
    pub fn add(&mut self, pointer: &str, message: impl Into<String>) {
        let mut places = std::iter::successors(Some(pointer), |place| Some(place.rsplit_once('/')?.0));
        let line = places.find_map(|place| self.lines.get(place)).copied().or((!self.lines.is_empty()).then_some(1));
        let key = pointer.split('/').skip(1).fold(String::new(), |key, part| match part.parse::<usize>() {
            Ok(index) => format!("{key}[{index}]"),
            Err(_) if key.is_empty() => part.into(),
            Err(_) => format!("{key}.{part}"),
        });
        self.problems.push(Problem { file: FILE.into(), line, key, message: message.into() });
    }

    pub fn check(&mut self, is_wrong: bool, pointer: &str, message: &str) {
        if is_wrong {
            self.add(pointer, message);
        }
    }

    pub(crate) fn in_file(&mut self, file: &str, line: Option<usize>, message: impl Into<String>) {
        self.problems.push(Problem { file: file.into(), line, key: String::new(), message: message.into() });
    }

    /// `value`, if nothing is wrong.
    pub fn finish<T>(mut self, value: Option<T>) -> Result<T, Problems> {
        self.problems.sort_by_key(|problem| (problem.file != FILE, problem.file.clone(), problem.line));
        self.problems.dedup();
        value.filter(|_| self.problems.is_empty()).ok_or(Problems(self.problems))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let key = if self.key.is_empty() { String::new() } else { format!(" {}:", self.key) };
        write!(formatter, "{}{line}:{key} {}", self.file, self.message)
    }
}

/// The fix for a name that is not among `known`.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let distance = |other: &&&str| strsim::damerau_levenshtein(&name.to_lowercase(), other);
    match known.iter().min_by_key(distance).filter(|closest| distance(closest) <= 2) {
        Some(closest) => format!("Did you mean {closest}?"),
        None => format!("Use one of: {}.", known.join(", ")),
    }
}

fn lines(yaml: &str) -> HashMap<String, usize> {
    /// What comes next in an open list or mapping.
    enum Next {
        Item(usize),
        Key,
        Value(String),
    }
    let (mut lines, mut open) = (HashMap::new(), Vec::<(String, Next)>::new());
    for (event, span) in Parser::new_from_str(yaml).map_while(Result::ok) {
        let inner = match &event {
            Event::MappingStart(..) => Some(Next::Key),
            Event::SequenceStart(..) => Some(Next::Item(0)),
            Event::Scalar(..) | Event::Alias(_) => None,
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
                continue;
            }
            _ => continue,
        };
        let pointer = match open.last_mut() {
            None => String::new(),
            Some((parent, next)) => {
                let (name, after) = match (&*next, &event) {
                    (Next::Item(index), _) => (index.to_string(), Next::Item(index + 1)),
                    (Next::Key, Event::Scalar(key, ..)) => (key.to_string(), Next::Value(key.to_string())),
                    (Next::Key, _) => (String::new(), Next::Value(String::new())),
                    (Next::Value(key), _) => (key.clone(), Next::Key),
                };
                *next = after;
                format!("{parent}/{name}")
            }
        };
        lines.entry(pointer.clone()).or_insert(span.start.line());
        open.extend(inner.map(|next| (pointer, next)));
    }
    lines
}
