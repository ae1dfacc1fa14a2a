//! Collects what is wrong, each problem with its place.

use std::collections::BTreeSet;

const MAX_PROBLEMS: usize = 30;
const MAX_QUOTED_CHARS: usize = 80;

/// Only the first few are kept, since one file can hold a million.
#[derive(Default)]
pub(crate) struct Problems {
    first: BTreeSet<Problem>,
    has_more: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Problem {
    /// The manifest comes first: its problems can be the cause of others.
    is_after_manifest: bool,
    file: String,
    line: Option<usize>,
    message: String,
}

impl Problems {
    /// Without a line, it is a problem of the whole file.
    pub fn add(&mut self, file: &str, line: impl Into<Option<usize>>, message: impl Into<String>) {
        self.first.insert(Problem {
            is_after_manifest: file != crate::declaration::FILE,
            file: file.into(),
            line: line.into(),
            message: message.into(),
        });
        if self.first.len() > MAX_PROBLEMS {
            self.first.pop_last();
            self.has_more = true;
        }
    }

    /// `value`, if nothing is wrong. `folder` goes in front of each file's name.
    pub fn finish<T>(self, folder: &str, value: Option<T>) -> Result<T, Vec<String>> {
        let lines = self.first.into_iter().map(|Problem { file, line, message, .. }| {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            format!("{folder}{}{line}: {message}", file.replace(char::is_control, " "))
        });
        let more = self.has_more.then(|| "There are more problems. Fix these, then check again.".into());
        let lines: Vec<String> = lines.chain(more).collect();
        value.filter(|_| lines.is_empty()).ok_or(lines)
    }
}

/// The author's text, short and on one line.
pub(crate) fn quote(text: &str) -> String {
    let start: String = text.chars().take(MAX_QUOTED_CHARS).collect();
    let rest = if start.len() < text.len() { "…" } else { "" };
    format!("\"{}{rest}\"", start.replace(char::is_control, " "))
}
