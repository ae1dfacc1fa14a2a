//! Anthropic's Messages format.

use serde_json::{Value, json};

use crate::{
    CACHED_TOKENS, ERROR_TEXT, INPUT_TOKENS, OUTPUT_TOKENS, Refusal,
    answer::{Answer, Call, Format},
};

pub struct Messages;

impl Format for Messages {
    fn opening(&self, answer: &Answer) -> Vec<Value> {
        let start = json!({"type": "message_start", "message": message(answer, Vec::new(), None)});
        let block = json!({"type": "text", "text": ""});
        let text = json!({"type": "content_block_start", "index": 0, "content_block": block});
        [start].into_iter().chain(answer.has_text().then_some(text)).collect()
    }

    fn word(&self, _: &Answer, word: &str) -> Value {
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": word}})
    }

    fn closing(&self, answer: &Answer, _: &str) -> Vec<Value> {
        let stop = |index: usize| json!({"type": "content_block_stop", "index": index});
        let mut events = Vec::from_iter(answer.has_text().then(|| stop(0)));
        if let Some(call) = &answer.call {
            let (index, block) = (events.len(), tool_use(answer, call, &json!({})));
            let delta = json!({"type": "input_json_delta", "partial_json": call.input.to_string()});
            events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
            events.push(stop(index));
        }
        let delta = json!({"stop_reason": stop_reason(answer), "stop_sequence": null});
        events.push(json!({"type": "message_delta", "delta": delta, "usage": usage()}));
        events.push(json!({"type": "message_stop"}));
        events
    }

    fn whole(&self, answer: &Answer, text: &str) -> Value {
        let text = answer.has_text().then(|| json!({"type": "text", "text": text}));
        let call = answer.call.as_ref().map(|call| tool_use(answer, call, &call.input));
        message(answer, text.into_iter().chain(call).collect(), Some(stop_reason(answer)))
    }

    fn error(&self, status: u16, refusal: Option<Refusal>) -> Value {
        let kind = match status {
            400 => "invalid_request_error",
            401 => "authentication_error",
            404 => "not_found_error",
            429 => "rate_limit_error",
            529 => "overloaded_error",
            _ => "api_error",
        };
        let reason = match refusal {
            Some(Refusal::Quota) => "Your credit balance is too low to access the Anthropic API. ",
            Some(Refusal::ContextOverflow) => "prompt is too long: 250000 tokens > 200000 maximum. ",
            None => "",
        };
        json!({"type": "error", "error": {"type": kind, "message": format!("{reason}{ERROR_TEXT}")}})
    }

    fn status_of(&self, _: Refusal) -> u16 {
        400
    }
}

fn message(answer: &Answer, content: Vec<Value>, stop_reason: Option<&str>) -> Value {
    json!({
        "id": format!("msg_{}", answer.number), "type": "message", "role": "assistant", "model": answer.model,
        "content": content, "stop_reason": stop_reason, "stop_sequence": null, "usage": usage(),
    })
}

fn tool_use(answer: &Answer, call: &Call, input: &Value) -> Value {
    json!({"type": "tool_use", "id": format!("toolu_{}", answer.number), "name": call.tool.name, "input": input})
}

fn stop_reason(answer: &Answer) -> &'static str {
    if answer.call.is_some() { "tool_use" } else { "end_turn" }
}

/// Only this format leaves the cached part out of the input.
fn usage() -> Value {
    json!({
        "input_tokens": INPUT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS,
        "cache_creation_input_tokens": 0, "output_tokens": OUTPUT_TOKENS,
    })
}
