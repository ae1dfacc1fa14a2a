//! Parses what the user typed into the filter box. Any text is a valid filter.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use unicode_normalization::UnicodeNormalization;

use super::accents::plain;
use crate::Column;
use crate::cells::fold;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Test {
    Contains,
    /// The cell stands in one of these relations to the operand.
    Is(&'static [Ordering]),
    IsNot,
}

const TESTS: [(&str, Test); 7] = [
    (">=", Test::Is(&[Greater, Equal])),
    ("<=", Test::Is(&[Less, Equal])),
    ("!=", Test::IsNot),
    (">", Test::Is(&[Greater])),
    ("<", Test::Is(&[Less])),
    ("=", Test::Is(&[Equal])),
    (":", Test::Contains),
];

pub(super) struct Term {
    /// `None` for a word that may occur in any column.
    pub column: Option<usize>,
    pub test: Test,
    /// Case-folded, without accents.
    pub operand: String,
}

pub(super) fn parse(filter: &str, columns: &[Column]) -> Vec<Term> {
    let names: Vec<String> = columns.iter().map(|column| fold(&column.name)).collect();
    let plain_names: Vec<String> = names.iter().map(|name| plain(name)).collect();
    let column = |name: &str| {
        let exact = names.iter().position(|known| known == name);
        exact.or_else(|| {
            let name = plain(name);
            plain_names.iter().position(|known| *known == name)
        })
    };
    let mut words = words(&fold(&filter.nfc().collect::<String>())).into_iter().peekable();
    let mut terms = Vec::new();
    while let Some(mut word) = words.next() {
        // People also type `price > 10`.
        if column(&word.text).is_some()
            && let Some(next) = words.next_if(|next| next.signs.first() == Some(&0))
        {
            word.signs = vec![word.text.len()];
            word.text.push_str(&next.text);
            word.is_quoted = next.is_quoted;
        }
        let targeted = word.signs.iter().find_map(|&at| {
            let (sign, test) = TESTS.iter().find(|(sign, _)| word.text[at..].starts_with(sign))?;
            Some(Term {
                column: Some(column(&word.text[..at])?),
                test: *test,
                operand: word.text[at + sign.len()..].to_owned(),
            })
        });
        let mut term = targeted.unwrap_or(Term { column: None, test: Test::Contains, operand: word.text });
        if term.column.is_some() && term.operand.is_empty() && !word.is_quoted {
            term.operand = words.next().map(|next| next.text).unwrap_or_default();
        }
        term.operand = plain(&term.operand);
        // A test that is still being typed hides nothing; `column=""` asks for empty cells.
        let asks_for_empty = word.is_quoted && matches!(term.test, Test::Is([Equal]) | Test::IsNot);
        if !term.operand.is_empty() || asks_for_empty {
            terms.push(term);
        }
    }
    terms
}

#[derive(Default)]
struct Word {
    /// Without its quotes.
    text: String,
    /// Where a test could begin: the first few of its signs outside quotes.
    signs: Vec<usize>,
    /// Whether it ends in a quote.
    is_quoted: bool,
}

fn words(filter: &str) -> Vec<Word> {
    let (mut words, mut word, mut quoted) = (Vec::new(), Word::default(), false);
    for letter in filter.chars().chain([' ']) {
        match letter {
            '"' | '“' | '”' => (quoted, word.is_quoted) = (!quoted, true),
            _ if letter.is_whitespace() && !quoted => words.push(std::mem::take(&mut word)),
            _ => {
                if !quoted && "<>=!:".contains(letter) && word.signs.len() < 8 {
                    word.signs.push(word.text.len());
                }
                word.text.push(letter);
                word.is_quoted = false;
            }
        }
    }
    // An open quote runs to the end, and has taken the space added above.
    word.text.pop();
    words.push(word);
    words.retain(|word| !word.text.is_empty() || word.is_quoted);
    words
}
