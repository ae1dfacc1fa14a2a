//! Finds a module's static imports, passing over comments, strings, templates and regular expressions.

use crate::{
    reference::{Reference, Role},
    text::Lines,
};

/// After these words a `/` starts a regular expression. After any other it divides.
const BEFORE_A_VALUE: [&str; 14] = [
    "await",
    "case",
    "default",
    "delete",
    "do",
    "else",
    "in",
    "instanceof",
    "new",
    "of",
    "return",
    "throw",
    "typeof",
    "yield",
];

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
    /// A template or a regular expression.
    Literal,
    Mark(char),
}

pub(crate) fn references(script: &str, first_line: usize) -> Vec<Reference> {
    let lines = Lines::of(script);
    let mut lexer = Lexer { rest: script, open: Vec::new(), previous: Token::Mark(';') };
    let mut found = Vec::new();
    // Two words such as `from "x"` are valid side by side in no other statement, unless a line ends between them.
    let mut is_declaring = false;
    while let (previous, Some(token)) = (lexer.previous, lexer.next()) {
        match (previous, token) {
            (_, Token::Word("import" | "export")) => {
                is_declaring = lexer.open.is_empty() && previous != Token::Mark('.');
            }
            (Token::Word("import" | "from"), Token::Text(address)) if is_declaring => {
                let line = first_line + lines.at(script.len() - lexer.rest.len()) - 1;
                found.push(Reference { line, address: address.into(), role: Role::Module });
                is_declaring = false;
            }
            (_, Token::Mark(';' | '(' | '=' | '.')) => is_declaring = false,
            _ => {}
        }
    }
    // Only a parser can always tell what a `/` means. After a wrong guess, finding nothing is the lesser harm.
    if lexer.rest.is_empty() && lexer.open.is_empty() { found } else { Vec::new() }
}

struct Lexer<'a> {
    rest: &'a str,
    /// `{` for each open brace, and a backtick for each open `${`.
    open: Vec<char>,
    previous: Token<'a>,
}

impl<'a> Lexer<'a> {
    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_comments();
        let first = self.rest.chars().next()?;
        let after = &self.rest[first.len_utf8()..];
        let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
        let (token, rest) = match first {
            '"' | '\'' => {
                let (at, _) =
                    unescaped(after).find(|(_, c)| [first, '\n'].contains(c)).filter(|end| end.1 == first)?;
                (Token::Text(&after[..at]), &after[at + 1..])
            }
            '`' => self.template(after)?,
            '{' => {
                self.open.push(first);
                (Token::Mark(first), after)
            }
            '}' => match self.open.pop()? {
                '`' => self.template(after)?,
                _ => (Token::Mark(first), after),
            },
            '/' if self.expects_value() => (Token::Literal, after_regex(after)?),
            '+' | '-' if after.starts_with(first) => (Token::Literal, &after[1..]),
            _ if is_word(first) => {
                let (word, rest) =
                    self.rest.split_at(self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len()));
                (Token::Word(word), rest)
            }
            _ => (Token::Mark(first), after),
        };
        (self.previous, self.rest) = (token, rest);
        Some(token)
    }

    fn skip_comments(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//" | "#!") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    /// Reads to the end of a template, or to its next `${`.
    fn template(&mut self, text: &'a str) -> Option<(Token<'a>, &'a str)> {
        let (at, end) = unescaped(text).find(|(at, c)| *c == '`' || text[*at..].starts_with("${"))?;
        if end == '`' {
            return Some((Token::Literal, &text[at + 1..]));
        }
        self.open.push('`');
        Some((Token::Mark('{'), &text[at + 2..]))
    }

    fn expects_value(&self) -> bool {
        match self.previous {
            Token::Word(word) => BEFORE_A_VALUE.contains(&word),
            Token::Mark(mark) => !matches!(mark, ')' | ']'),
            Token::Text(_) | Token::Literal => false,
        }
    }
}

fn after_regex(text: &str) -> Option<&str> {
    let mut is_in_class = false;
    let (at, _) = unescaped(text).take_while(|(_, c)| *c != '\n').find(|(_, c)| {
        is_in_class = *c == '[' || is_in_class && *c != ']';
        *c == '/' && !is_in_class
    })?;
    Some(&text[at + 1..])
}

fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().filter(move |(_, c)| {
        let was_escaped = is_escaped;
        is_escaped = if was_escaped { *c == '\r' } else { *c == '\\' };
        !was_escaped && !is_escaped
    })
}
