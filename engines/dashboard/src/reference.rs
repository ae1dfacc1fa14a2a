//! Where an address in a page leads, read as a browser reads it.

use percent_encoding::percent_decode_str;
use url::{ParseError, Url};

pub(crate) struct Reference {
    pub line: usize,
    pub address: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// An image, a font, audio or video.
    Asset,
    Link,
    /// A style sheet or a classic script.
    Code,
    Module,
}

pub(crate) enum Target {
    /// Nothing is fetched: a fragment, or no address yet.
    Here,
    /// `data:` or `blob:`.
    Inline,
    JavaScript,
    File(String),
    Remote,
    Root,
    Outside,
}

/// `file` is the one that holds the address.
pub(crate) fn resolve(file: &str, address: &str) -> Target {
    let address = address.trim_matches(|c| c <= ' ').replace(['\t', '\n', '\r'], "").replace('\\', "/");
    match Url::parse(&address).as_ref().map(Url::scheme) {
        Ok("data" | "blob") => Target::Inline,
        Ok("javascript") => Target::JavaScript,
        Err(ParseError::RelativeUrlWithoutBase) => match address.split(['?', '#']).next().unwrap_or_default()
        {
            "" => Target::Here,
            path if path.starts_with("//") => Target::Remote,
            path if path.starts_with('/') => Target::Root,
            path => join(file, path).map_or(Target::Outside, Target::File),
        },
        _ => Target::Remote,
    }
}

/// `Url::join` stops at the root without saying so, which would hide a path that climbs out.
fn join(file: &str, path: &str) -> Option<String> {
    let mut parts: Vec<String> = file.split('/').map(String::from).collect();
    parts.pop();
    let mut is_folder = false;
    for part in path.split('/').map(|part| percent_decode_str(part).decode_utf8_lossy()) {
        is_folder = matches!(&*part, "." | "..");
        match &*part {
            "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part.into()),
        }
    }
    parts.extend(is_folder.then(String::new));
    Some(parts.join("/"))
}
