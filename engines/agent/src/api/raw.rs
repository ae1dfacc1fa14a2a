//! What OpenRouter adds to a Chat Completions stream, which the library passes over.

use std::sync::{Mutex, PoisonError};

use genai::chat::{ChatFrameSink, FrameCtx, RawFrameRef};
use serde_json::Value;

#[derive(Default)]
pub struct Extras {
    /// The model behind the router may refuse its own calls if these do not come back with them.
    pub reasoning: Vec<Value>,
    pub cost_usd: Option<f64>,
}

#[derive(Default)]
pub struct Listener(Mutex<Extras>);

impl Listener {
    pub fn take(&self) -> Extras {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl ChatFrameSink for Listener {
    fn on_frame(&self, _: &FrameCtx, frame: RawFrameRef<'_>) {
        // Most frames are text, and not worth parsing twice.
        if !frame.data.contains("\"reasoning_details\"") && !frame.data.contains("\"cost\"") {
            return;
        }
        let frame = frame.json().unwrap_or_default();
        let mut extras = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        extras.cost_usd = frame["usage"]["cost"].as_f64().or(extras.cost_usd);
        for piece in frame["choices"][0]["delta"]["reasoning_details"].as_array().into_iter().flatten() {
            join(&mut extras.reasoning, piece);
        }
    }
}

/// A block's text comes in pieces, and its signature with the last.
fn join(blocks: &mut Vec<Value>, piece: &Value) {
    let continued = blocks.last_mut().filter(|block| {
        block["type"] == piece["type"] && block["index"] == piece["index"] && block["data"].is_null()
    });
    let (Some(Value::Object(block)), Some(fields)) = (continued, piece.as_object()) else {
        return blocks.push(piece.clone());
    };
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null() && *value != "") {
        match (name.as_str(), block.get_mut(name), value) {
            ("text" | "summary", Some(Value::String(text)), Value::String(more)) => text.push_str(more),
            _ => drop(block.insert(name.clone(), value.clone())),
        }
    }
}
