//! The secrets that one server is given.

use std::{cmp::Reverse, collections::BTreeMap};

use agentworks_manifest::{McpServer, SECRET_SCHEME};

use crate::DependencyError;

/// Hiding anything shorter would mangle ordinary text.
const MIN_REDACTED_BYTES: usize = 6;

pub struct Secrets(BTreeMap<String, String>);

impl Secrets {
    pub fn of(server: &McpServer, secret: impl Fn(&str) -> Option<String>) -> Result<Self, DependencyError> {
        let values = server.secret_names().map(|name| match secret(name) {
            Some(value) => Ok((name.to_owned(), value)),
            None => Err(DependencyError::MissingSecret { id: server.id.clone(), name: name.into() }),
        });
        values.collect::<Result<_, _>>().map(Self)
    }

    /// Puts the secret in place of the reference that ends `text`.
    pub fn fill(&self, text: &str) -> String {
        let filled =
            text.split_once(SECRET_SCHEME).and_then(|(start, name)| Some((start, self.0.get(name)?)));
        filled.map_or_else(|| text.into(), |(start, value)| format!("{start}{value}"))
    }

    /// Done before text is shortened, since half a secret would no longer be recognised.
    pub fn redact(&self, text: String) -> String {
        let mut secrets: Vec<_> =
            self.0.iter().filter(|(_, value)| value.len() >= MIN_REDACTED_BYTES).collect();
        secrets.sort_by_key(|(_, value)| Reverse(value.len()));
        secrets.iter().fold(text, |text, (name, value)| text.replace(*value, &format!("[secret {name}]")))
    }
}
