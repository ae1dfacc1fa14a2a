//! Gives every column a name of its own.

use std::collections::HashSet;

use crate::cells::fold;

pub(crate) fn unique(headers: &[String]) -> Vec<String> {
    let tidy: Vec<String> =
        headers.iter().map(|name| name.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let written: HashSet<String> = tidy.iter().map(|name| fold(name)).collect();
    let mut used = HashSet::new();
    let mut names = Vec::new();
    for (index, header) in tidy.iter().enumerate() {
        let base = if header.is_empty() { format!("Column {}", index + 1) } else { header.clone() };
        let mut name = base.clone();
        let mut copy = 1;
        // A made-up name must not take that of a later column.
        while (name != *header && written.contains(&fold(&name))) || !used.insert(fold(&name)) {
            copy += 1;
            name = format!("{base} ({copy})");
        }
        names.push(name);
    }
    names
}
