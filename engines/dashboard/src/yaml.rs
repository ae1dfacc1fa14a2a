//! Reads YAML into a tree that knows its lines. Aliases are refused, so the tree is no larger than the text.

use saphyr_parser::{Event, Parser, ScalarStyle};

const MAX_DEPTH: usize = 8;

pub(crate) struct Node {
    pub line: usize,
    pub value: Value,
}

pub(crate) enum Value {
    Empty,
    Text(String),
    List(Vec<Node>),
    Keys(Vec<(Node, Node)>),
}

/// A mistake comes with its line.
pub(crate) fn read(yaml: &str) -> Result<Node, (usize, String)> {
    // The line and the children of each list or mapping that has not ended yet.
    let mut open: Vec<(usize, Vec<Node>)> = Vec::new();
    let mut root = None;
    for event in Parser::new_from_str(yaml) {
        let (event, span) = event.map_err(|error| {
            let fix = "Indent with spaces, and put text that has punctuation in quotes.";
            (error.marker().line(), format!("This is not YAML: {}. {fix}", error.info()))
        })?;
        let line = span.start.line();
        let refuse = |message: &str| Err((line, message.into()));
        let node = match event {
            Event::Alias(_) => return refuse("Aliases are not allowed. Write the value out."),
            Event::DocumentStart(_) if root.is_some() => {
                return refuse("A second document starts here. Remove the ---.");
            }
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                return refuse("This is nested too deeply. Flatten it.");
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push((line, Vec::new()));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                let (line, children) = open.pop().unwrap_or_default();
                let value = if event == Event::MappingEnd { pair(children) } else { Value::List(children) };
                Node { line, value }
            }
            Event::Scalar(text, ScalarStyle::Plain, ..) if matches!(&*text, "" | "~" | "null") => {
                Node { line, value: Value::Empty }
            }
            Event::Scalar(text, ..) => Node { line, value: Value::Text(text.into()) },
            _ => continue,
        };
        match open.last_mut() {
            Some((_, children)) => children.push(node),
            None => root = Some(node),
        }
    }
    Ok(root.unwrap_or(Node { line: 1, value: Value::Empty }))
}

fn pair(children: Vec<Node>) -> Value {
    let mut children = children.into_iter();
    Value::Keys(std::iter::from_fn(|| children.next().zip(children.next())).collect())
}
