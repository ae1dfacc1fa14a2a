//! Makes a conversation fit the model, giving up what matters least first.

use genai::chat::{Binary, ChatRequest, ContentPart};

use super::{
    entry::{Entry, Outcome, clip, drop_reasoning, last_reply, size},
    problem::Remedy,
    turn::{Halt, Turn},
};

/// About 150,000 tokens. Some models take more, but each step pays for all of it and the server holds it.
const MOST_TEXT: usize = 600_000;
/// Beyond this many, Anthropic accepts only small ones.
const MOST_IMAGES: usize = 20;
const MOST_IMAGE_BYTES: usize = 8 << 20;
/// What is left of an old result.
const STUB: usize = 400;
const SMALLEST_PIECE: usize = 1000;
const NO_ROOM: &str = "there was no room for them";
const SUMMARISE: &str = "Summarise this record of a conversation for the assistant in it, who will have \
    nothing else to go on. Keep what the user wants, their exact requirements and decisions, what has been \
    done, the files involved, and what remains. Write only the summary, in at most 600 words.";

impl Turn {
    /// Returns whether that changed anything, so that asking again is worthwhile.
    pub async fn apply(&mut self, remedy: &Remedy) -> Result<bool, Halt> {
        let entries = &mut self.history.entries;
        let changed = match remedy {
            Remedy::Shorten => return self.shorten().await,
            Remedy::DropReasoning => drop_reasoning(entries),
            Remedy::DropImages if images(entries).next().is_some() => {
                outcomes(entries).for_each(|outcome| outcome.drop_images("the model did not accept them"));
                true
            }
            Remedy::DropImages | Remedy::Retry(_) | Remedy::None => false,
        };
        if changed {
            self.commit().await?;
        }
        Ok(changed)
    }

    /// Makes large cuts seldom, since each costs the service's cache.
    pub async fn keep_in_bounds(&mut self) -> Result<(), Halt> {
        let entries = &mut self.history.entries;
        let seen = last_reply(entries);
        let bytes: usize = images(entries).map(Binary::size).sum();
        if (images(entries).count() > MOST_IMAGES || bytes > MOST_IMAGE_BYTES)
            && images(&entries[..seen]).next().is_some()
        {
            outcomes(&mut entries[..seen]).for_each(|outcome| outcome.drop_images(NO_ROOM));
            self.commit().await?;
        }
        if size(&self.history.entries) > MOST_TEXT {
            self.shorten().await?;
        }
        Ok(())
    }

    /// Returns whether the conversation is shorter now.
    pub async fn shorten(&mut self) -> Result<bool, Halt> {
        let entries = &mut self.history.entries;
        let (before, seen) = (size(entries), last_reply(entries));
        // On a copy, so that a summary is made from the results and not from their stubs.
        let mut trimmed = entries.clone();
        trim(&mut trimmed[..seen], STUB);
        let fresh = outcomes(&mut trimmed[seen..]).map(|outcome| outcome.text.len()).max().unwrap_or(0);
        let fresh_limit = (fresh / 4).max(STUB);
        let is_enough = |trimmed: &[Entry]| size(trimmed) < before / 4 * 3;
        if !is_enough(&trimmed) && size(&trimmed[seen..]) > before / 2 {
            trim(&mut trimmed[seen..], fresh_limit);
        }
        if is_enough(&trimmed) {
            self.history.entries = trimmed;
        } else if !self.summarise().await? {
            trim(&mut self.history.entries, fresh_limit);
        }
        self.commit().await?;
        Ok(size(&self.history.entries) < before)
    }

    /// A message that can never fit must not make every later one fail too.
    pub async fn clip_unanswered(&mut self) -> Result<(), Halt> {
        let seen = last_reply(&self.history.entries);
        for entry in &mut self.history.entries[seen..] {
            if let Entry::Message { text, .. } = entry {
                clip(text, 2 * SMALLEST_PIECE);
            }
        }
        self.commit().await
    }

    async fn commit(&mut self) -> Result<(), Halt> {
        drop_reasoning(&mut self.history.entries);
        Ok(self.history.save().await?)
    }

    /// Puts a summary in place of all but the latest steps, and returns whether that saved anything.
    async fn summarise(&mut self) -> Result<bool, Halt> {
        let entries = &self.history.entries;
        let older = &entries[..recent(entries)];
        // The request in hand stays word for word, however many steps ago it was made.
        let request = entries.iter().rposition(|entry| matches!(entry, Entry::Message { .. }));
        let request = request.and_then(|request| older.get(request));
        if size(older) - request.map_or(0, Entry::size) < SMALLEST_PIECE {
            return Ok(false);
        }
        let Some(summary) = self.summary_of(&transcript(older)).await? else { return Ok(false) };
        let mut kept = vec![Entry::Note(format!("[A summary of the conversation so far:]\n{summary}"))];
        kept.extend(request.cloned());
        if size(&kept) >= size(older) {
            return Ok(false);
        }
        self.history.entries.splice(..older.len(), kept);
        Ok(true)
    }

    /// The record may not fit either, so it is read in pieces as large as the model turns out to take.
    async fn summary_of(&self, mut record: &str) -> Result<Option<String>, Halt> {
        let (mut summary, mut limit) = (String::new(), record.len().min(MOST_TEXT));
        while !record.is_empty() {
            let (piece, rest) = record.split_at(record.ceil_char_boundary(limit));
            let earlier = if summary.is_empty() { "" } else { "A summary of what came before: " };
            let build = || ChatRequest::from_user(format!("{earlier}{summary}\n\n{piece}\n\n[{SUMMARISE}]"));
            match self.ask(build, None).await {
                Ok(reply) => {
                    summary = reply.parts.iter().filter_map(ContentPart::as_text).collect();
                    if summary.is_empty() {
                        return Ok(None);
                    }
                    record = rest;
                }
                Err(Halt::Problem(problem)) if problem.remedy == Remedy::Shorten => {
                    limit = piece.len() / 2;
                    if limit < SMALLEST_PIECE {
                        return Ok(None);
                    }
                }
                Err(halt) => return Err(halt),
            }
        }
        Ok(Some(summary))
    }
}

/// Where the part to keep whole begins: what the model has yet to answer, and up to a quarter in all.
fn recent(entries: &[Entry]) -> usize {
    let seen = last_reply(entries);
    let has_calls = entries.get(seen).is_some_and(|reply| reply.calls().next().is_some());
    let mut start = if has_calls { seen } else { entries.len().min(seen + 1) };
    let (room, mut kept) = (size(entries) / 4, size(&entries[start..]));
    for (index, entry) in entries[..start].iter().enumerate().rev() {
        kept += entry.size();
        if kept > room {
            break;
        }
        // An outcome cannot be parted from its call.
        if !matches!(entry, Entry::Outcome(_)) {
            start = index;
        }
    }
    start
}

fn transcript(entries: &[Entry]) -> String {
    let brief = |mut text: String| {
        clip(&mut text, 2 * SMALLEST_PIECE);
        text
    };
    let mut lines = Vec::new();
    for entry in entries {
        match entry {
            Entry::Message { text, .. } => lines.push(format!("User: {text}")),
            Entry::Note(text) => lines.push(text.clone()),
            Entry::Reply(parts) => {
                lines.extend(
                    parts.iter().filter_map(ContentPart::as_text).map(|text| format!("Assistant: {text}")),
                );
                lines.extend(
                    entry.calls().map(|call| brief(format!("Call: {} {}", call.fn_name, call.fn_arguments))),
                );
            }
            Entry::Outcome(outcome) => lines.push(brief(format!("Result: {}", outcome.text))),
        }
    }
    lines.join("\n\n")
}

fn trim(entries: &mut [Entry], limit: usize) {
    for outcome in outcomes(entries) {
        clip(&mut outcome.text, limit);
        outcome.drop_images(NO_ROOM);
    }
}

fn outcomes(entries: &mut [Entry]) -> impl Iterator<Item = &mut Outcome> {
    entries.iter_mut().filter_map(Entry::outcome_mut)
}

fn images(entries: &[Entry]) -> impl Iterator<Item = &Binary> {
    entries
        .iter()
        .flat_map(|entry| if let Entry::Outcome(outcome) = entry { &outcome.images[..] } else { &[] })
}
