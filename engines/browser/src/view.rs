//! Lays a page out for a model, a part at a time.

use serde::Deserialize;

use crate::BrowserError;

const PART: usize = 20_000;

#[derive(Deserialize)]
pub struct View {
    pub url: String,
    title: String,
    text: String,
}

impl View {
    /// The part that starts `offset` bytes into the text, under a heading with `notes`.
    pub fn part(&self, offset: usize, notes: &[String]) -> Result<String, BrowserError> {
        let total = self.text.len();
        if offset > 0 && offset >= total {
            return Err(BrowserError::PastTheEnd(total));
        }
        let start = self.text.floor_char_boundary(offset);
        let rest = &self.text[start..];
        let mut part = &rest[..rest.floor_char_boundary(PART)];
        let mut ending = String::new();
        if part.len() < rest.len() {
            // Ending on a line keeps a number with what it stands for.
            if let Some(line_end) = part.rfind('\n').filter(|&end| end > PART / 2) {
                part = &part[..=line_end];
            }
            let next = start + part.len();
            ending = format!("\n\n(The page has {total} bytes of text. To go on, read with offset {next}.)");
        }
        let notes: String = notes.iter().map(|note| format!("{note}\n")).collect();
        let body = if total == 0 { "(The page shows no text. Try a screenshot.)" } else { part.trim_end() };
        Ok(format!(
            "Address: {}\nTitle: {}\n{notes}\n{body}{ending}",
            shortened(&self.url),
            shortened(&self.title)
        ))
    }
}

/// Bounds a line whose length a page chooses.
pub fn shortened(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(500)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}
