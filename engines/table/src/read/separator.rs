//! Finds the character between the cells of a text file.

use super::likeness::{self, Likeness};
use crate::infer::is_number;

/// In the order that breaks ties: commas are the likeliest to be part of a value.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const SAMPLE_LINES: usize = 60;

struct Line<'a> {
    text: &'a str,
    /// How often each of `SEPARATORS` occurs outside quotes.
    counts: [usize; 4],
}

/// The separator that Excel's `sep=;` line names, and the text from the end of that line.
pub(super) fn declared(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_at(text.find('\n')?);
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, padding @ ..]
            if (separator.is_ascii_punctuation() || *separator == b'\t')
                && padding.iter().all(|byte| byte == separator || *byte == b' ') =>
        {
            Some((*separator, rest))
        }
        _ => None,
    }
}

/// `None` for a file of one column.
pub(super) fn detect(text: &str, prefer_tab: bool) -> Option<u8> {
    let lines = sample(text);
    let scored =
        (0..SEPARATORS.len()).rev().filter_map(|which| Some((score(&lines, which)?, SEPARATORS[which])));
    scored
        .max_by_key(|&(score, separator)| (prefer_tab && separator == b'\t', score))
        .map(|(_, separator)| separator)
}

/// Whether the file is one name over values such as `12 High St, York`, and if so how sure that is.
pub(super) fn as_punctuation(text: &str, separator: u8) -> Option<Likeness> {
    let (lines, mark) = (sample(text), char::from(separator));
    let (name, values) = lines.split_first().filter(|_| matches!(mark, ',' | ';'))?;
    let split: Vec<&str> = values.iter().map(|line| line.text).filter(|line| line.contains(mark)).collect();
    let is_prose = |line: &&str| {
        line.split(mark).skip(1).all(|part| part.starts_with(' ') && !part.trim_start().starts_with('"'))
    };
    if name.text.contains(mark) || !split.iter().all(is_prose) {
        return None;
    }
    let rows: Vec<Vec<&str>> = split.iter().map(|line| line.split(mark).map(str::trim).collect()).collect();
    let (first, below) = rows.split_first()?;
    let is_set_apart = text.trim_start().lines().nth(1).is_some_and(|line| line.trim().is_empty());
    match likeness::of(first, below) {
        Likeness::Header => None,
        Likeness::Unknown if is_set_apart => None,
        found => Some(found),
    }
}

/// Whether it splits most lines, whether the header has no other separator, and how many lines agree.
fn score(lines: &[Line], which: usize) -> Option<(bool, bool, usize)> {
    let split: Vec<&Line> = lines.iter().filter(|line| line.counts[which] > 0).collect();
    let first = lines.iter().position(|line| line.counts[which] > 0)?;
    let splits_most = split.len() * 2 >= lines.len() - first;
    let is_in_a_value = is_number(lines[first].text.trim()) || split.len() < 2 || !splits_most;
    if first > 0 && is_in_a_value {
        return None;
    }
    let agreeing = |count: usize| split.iter().filter(|line| line.counts[which] == count).count();
    let header = split.iter().rev().max_by_key(|line| agreeing(line.counts[which]))?;
    let is_alone = header.counts.iter().sum::<usize>() == header.counts[which];
    let agreeing = agreeing(header.counts[which]);
    Some((splits_most && split.len() >= lines.len().min(2), is_alone, agreeing))
}

fn sample(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let (mut start, mut counts) = (0, [0; 4]);
    let (mut quoted, mut may_open) = (false, true);
    for (at, byte) in text.bytes().chain(*b"\n").enumerate() {
        match byte {
            b'"' if quoted || may_open => (quoted, may_open) = (!quoted, true),
            _ if quoted && at < text.len() => {}
            b'\n' => {
                let line = &text[start..at];
                if line.bytes().any(|byte| byte != b' ' && !SEPARATORS.contains(&byte)) {
                    lines.push(Line { text: line, counts });
                }
                if lines.len() == SAMPLE_LINES {
                    break;
                }
                (start, counts, may_open) = (at + 1, [0; 4], true);
            }
            b' ' => {}
            _ => {
                let which = SEPARATORS.iter().position(|&separator| separator == byte);
                which.into_iter().for_each(|which| counts[which] += 1);
                may_open = which.is_some();
            }
        }
    }
    lines
}
