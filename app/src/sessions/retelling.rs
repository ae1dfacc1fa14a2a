//! A conversation as text: Markdown for the user, and a recap for an agent that does not know it.

use std::fmt::Write;

use super::{Delivery, Item, Message, Transcript};

/// About 15,000 tokens, which leaves a small model room to work.
const MAX_RECAP_BYTES: usize = 60_000;
/// So that one long passage does not crowd out the others.
const MAX_PASSAGE_BYTES: usize = 12_000;

pub(super) fn export(title: &str, transcript: &Transcript) -> String {
    let (mut text, mut speaker) = (format!("# {title}\n"), "");
    for item in transcript.entries.iter().map(|entry| &entry.item) {
        let (who, words) = match item {
            Item::Message(message, Delivery::Undelivered) => {
                ("You", format!("{}\n\n*Not delivered*", spoken(message)))
            }
            Item::Stopped => (speaker, "*Stopped*".into()),
            Item::Failed { failure, .. } => (speaker, format!("*{}*", failure.message)),
            other => match said(other) {
                Some((is_user, words)) => (if is_user { "You" } else { "Assistant" }, words),
                None => continue,
            },
        };
        if std::mem::replace(&mut speaker, who) != who {
            let _ = write!(text, "\n## {who}\n");
        }
        // The user's words were never Markdown, so a tag among them must not become one.
        let words = if who == "You" { words.replace('<', "\\<") } else { words };
        let _ = write!(text, "\n{}\n", words.trim());
    }
    text
}

/// What goes before the first message to an agent with no history. It is empty for a new conversation.
pub(super) fn recap(transcript: &Transcript) -> String {
    let is_known =
        |item: &&Item| !matches!(item, Item::Message(_, delivery) if *delivery != Delivery::Delivered);
    let items = transcript.entries.iter().map(|entry| &entry.item).filter(is_known);
    let (mut parts, mut room, mut is_whole) = (Vec::new(), MAX_RECAP_BYTES, transcript.earlier.is_none());
    for (is_user, words) in items.filter_map(said).rev() {
        let tag = if is_user { "user" } else { "assistant" };
        let part = format!("<{tag}>\n{}\n</{tag}>\n", abridged(words));
        let Some(left) = room.checked_sub(part.len()) else {
            is_whole = false;
            break;
        };
        parts.push(part);
        room = left;
    }
    if parts.is_empty() {
        return String::new();
    }
    parts.reverse();
    let which = if is_whole { "our conversation so far" } else { "the latest part of our conversation" };
    format!(
        "This is {which}, without the tool calls. The project's files are as it left them, so read them \
         before you change them.\n\n<conversation>\n{}</conversation>\n\nMy new message follows.\n\n",
        parts.concat()
    )
}

fn abridged(words: String) -> String {
    if words.len() <= MAX_PASSAGE_BYTES {
        return words;
    }
    let [head, tail] =
        [MAX_PASSAGE_BYTES / 2, words.len() - MAX_PASSAGE_BYTES / 2].map(|at| words.floor_char_boundary(at));
    format!("{}\n[The middle is left out.]\n{}", &words[..head], &words[tail..])
}

/// A message as the agent gets it.
pub(super) fn spoken(message: &Message) -> String {
    let attached: String = message.attachments.iter().map(|path| format!("\n[Attached: {path}]")).collect();
    format!("{}\n{attached}\n{}", message.text, message.context).trim().into()
}

/// Whether it is the user's, and its words.
fn said(item: &Item) -> Option<(bool, String)> {
    match item {
        Item::Message(message, _) => Some((true, spoken(message))),
        Item::Job { made_by, summary } => Some((true, format!("[{made_by}] {summary}"))),
        Item::Draft(text) | Item::Answer { text, .. } => Some((false, text.clone())),
        Item::Presented(presented) => Some((false, format!("[Presented: {}]", presented.title))),
        Item::Activity { .. }
        | Item::Question(..)
        | Item::Stopped
        | Item::Failed { .. }
        | Item::Rewound { .. } => None,
    }
}
