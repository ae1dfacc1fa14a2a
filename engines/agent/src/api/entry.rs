//! What a conversation is made of.

use genai::chat::{Binary, ContentPart, ToolCall};
use serde::{Deserialize, Serialize};

/// An image takes about as much of a context window as this many bytes of text.
const IMAGE_SIZE: usize = 6000;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Message {
        id: String,
        text: String,
    },
    /// Our own words to the model.
    Note(String),
    /// Reasoning, text and calls, in the form in which the service wants them back.
    Reply(Vec<ContentPart>),
    Outcome(Outcome),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Outcome {
    pub call: String,
    pub text: String,
    pub images: Vec<Binary>,
    pub is_error: bool,
}

impl Entry {
    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        let parts = if let Self::Reply(parts) = self { parts.as_slice() } else { &[] };
        parts.iter().filter_map(ContentPart::as_tool_call)
    }

    pub fn outcome_mut(&mut self) -> Option<&mut Outcome> {
        if let Self::Outcome(outcome) = self { Some(outcome) } else { None }
    }

    /// Its share of the context window, in bytes of text.
    pub fn size(&self) -> usize {
        match self {
            Self::Message { text, .. } | Self::Note(text) => text.len(),
            Self::Reply(parts) => {
                parts.iter().filter(|part| !part.is_thought_signature()).map(ContentPart::size).sum()
            }
            Self::Outcome(outcome) => outcome.text.len() + outcome.images.len() * IMAGE_SIZE,
        }
    }
}

impl Outcome {
    pub fn error(call: &str, text: &str) -> Self {
        Self { call: call.into(), text: text.into(), images: Vec::new(), is_error: true }
    }

    pub fn drop_images(&mut self, reason: &str) {
        if !std::mem::take(&mut self.images).is_empty() {
            self.text = format!("{}\n[This result's images were removed: {reason}.]", self.text);
        }
    }
}

pub fn size(entries: &[Entry]) -> usize {
    entries.iter().map(Entry::size).sum()
}

/// Where the model's last reply is. It has not yet seen what follows.
pub fn last_reply(entries: &[Entry]) -> usize {
    entries.iter().rposition(|entry| matches!(entry, Entry::Reply(_))).unwrap_or(0)
}

/// Removes signed reasoning, which is valid only for the model and the exact conversation that led to it.
/// Returns whether there was any.
pub fn drop_reasoning(entries: &mut Vec<Entry>) -> bool {
    let mut found = false;
    entries.retain_mut(|entry| {
        let Entry::Reply(parts) = entry else { return true };
        if parts.iter().any(|part| part.is_thought_signature() || part.is_custom()) {
            found = true;
            parts.retain(|part| part.is_text() || part.is_tool_call());
        }
        !parts.is_empty()
    });
    found
}

/// Keeps about `limit` bytes of a text, from both ends: that is where a command's news is.
pub fn clip(text: &mut String, limit: usize) {
    const GAP: &str = "\n[… left out to save space …]\n";
    if text.len() > limit + GAP.len() {
        let gap = text.floor_char_boundary(limit / 2)..text.ceil_char_boundary(text.len() - limit / 2);
        text.replace_range(gap, GAP);
        text.shrink_to_fit();
    }
}
