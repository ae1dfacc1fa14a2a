//! Finds the addresses in CSS.

use cssparser::{ParseError, Parser, Token};

use crate::reference::{Reference, Role};

pub(crate) fn references(css: &str, first_line: usize) -> Vec<Reference> {
    let mut found = Vec::new();
    scan(&mut Parser::new(css), None, first_line, &mut found);
    found
}

/// `within` is the role of a string, in a function whose strings are addresses. The parser limits the depth.
fn scan(parser: &mut Parser<'_>, within: Option<Role>, first_line: usize, found: &mut Vec<Reference>) {
    let mut previous = Token::Semicolon;
    // These rules hold addresses that are never fetched.
    let mut is_only_naming = false;
    loop {
        parser.skip_whitespace();
        let line = first_line + parser.current_source_location().line as usize;
        let Ok(token) = parser.next().cloned() else { return };
        let is_import = matches!(&previous, Token::AtKeyword(rule) if rule.eq_ignore_ascii_case("import"));
        let role = if is_import { Some(Role::Code) } else { within };
        let mut add = |address: &str, role| found.push(Reference { line, address: address.into(), role });
        let mut enter = None;
        match &token {
            Token::AtKeyword(rule) => is_only_naming = is_any(rule, &["namespace", "supports"]),
            Token::Semicolon => is_only_naming = false,
            Token::CurlyBracketBlock => (is_only_naming, enter) = (false, Some(None)),
            _ if is_only_naming => {}
            Token::UnquotedUrl(address) => add(address, role.unwrap_or(Role::Asset)),
            Token::QuotedString(address) => role.into_iter().for_each(|role| add(address, role)),
            Token::Function(name) => {
                let holds_addresses = is_any(name, &["url", "image-set", "-webkit-image-set"]);
                enter = Some(holds_addresses.then(|| role.unwrap_or(Role::Asset)));
            }
            _ => {}
        }
        if let Some(within) = enter {
            let _too_deep = parser.parse_nested_block(|parser| {
                scan(parser, within, first_line, found);
                Ok::<_, ParseError<()>>(())
            });
        }
        previous = token;
    }
}

fn is_any(name: &str, names: &[&str]) -> bool {
    names.iter().any(|other| name.eq_ignore_ascii_case(other))
}
