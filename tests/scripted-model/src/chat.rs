//! OpenAI's Chat Completions format.

use serde_json::{Value, json};

use crate::{
    CACHED_TOKENS, ERROR_TEXT, INPUT_TOKENS, OUTPUT_TOKENS, Refusal,
    answer::{Answer, Format},
};

pub struct Chat;

impl Format for Chat {
    fn opening(&self, answer: &Answer) -> Vec<Value> {
        vec![chunk(answer, json!({"role": "assistant", "content": ""}), None)]
    }

    fn word(&self, answer: &Answer, word: &str) -> Value {
        chunk(answer, json!({"content": word}), None)
    }

    fn closing(&self, answer: &Answer, _: &str) -> Vec<Value> {
        let call = tool_calls(answer).map(|calls| chunk(answer, json!({"tool_calls": calls}), None));
        let end = chunk(answer, json!({}), Some(finish_reason(answer)));
        let usage = completion(answer, "chat.completion.chunk", json!([]), usage());
        call.into_iter().chain([end, usage, "[DONE]".into()]).collect()
    }

    fn whole(&self, answer: &Answer, text: &str) -> Value {
        let mut message = json!({"role": "assistant", "content": text});
        if let Some(calls) = tool_calls(answer) {
            message["tool_calls"] = calls;
        }
        let choices = json!([{"index": 0, "message": message, "finish_reason": finish_reason(answer)}]);
        completion(answer, "chat.completion", choices, usage())
    }

    fn error(&self, status: u16, refusal: Option<Refusal>) -> Value {
        let (kind, code, reason) = match (refusal, status) {
            (Some(Refusal::Quota), _) => {
                ("insufficient_quota", "insufficient_quota", "You exceeded your current quota. ")
            }
            (Some(Refusal::ContextOverflow), _) => (
                "invalid_request_error",
                "context_length_exceeded",
                "Your input exceeds the context window of this model. ",
            ),
            (None, 401) => ("invalid_request_error", "invalid_api_key", ""),
            (None, 404) => ("invalid_request_error", "model_not_found", ""),
            (None, 429) => ("requests", "rate_limit_exceeded", ""),
            (None, _) => ("server_error", "server_error", ""),
        };
        json!({"error": {"type": kind, "code": code, "param": null, "message": format!("{reason}{ERROR_TEXT}")}})
    }
}

fn chunk(answer: &Answer, delta: Value, finish_reason: Option<&str>) -> Value {
    let choices = json!([{"index": 0, "delta": delta, "finish_reason": finish_reason}]);
    completion(answer, "chat.completion.chunk", choices, Value::Null)
}

fn completion(answer: &Answer, object: &str, choices: Value, usage: Value) -> Value {
    json!({
        "id": format!("chatcmpl-{}", answer.number), "object": object, "created": 0, "model": answer.model,
        "choices": choices, "usage": usage,
    })
}

fn tool_calls(answer: &Answer) -> Option<Value> {
    let call = answer.call.as_ref()?;
    let function = json!({"name": call.tool.name, "arguments": call.input.to_string()});
    Some(
        json!([{"index": 0, "id": format!("call_{}", answer.number), "type": "function", "function": function}]),
    )
}

fn finish_reason(answer: &Answer) -> &'static str {
    if answer.call.is_some() { "tool_calls" } else { "stop" }
}

fn usage() -> Value {
    json!({
        "prompt_tokens": INPUT_TOKENS, "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    })
}
