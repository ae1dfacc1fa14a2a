//! OpenAI's Responses format.

use serde_json::{Value, json};

use crate::{
    CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Refusal,
    answer::{Answer, Format},
    chat::Chat,
};

pub struct Responses;

impl Format for Responses {
    fn opening(&self, answer: &Answer) -> Vec<Value> {
        let mut events =
            vec![event("created", json!({"response": response(answer, "in_progress", Vec::new())}))];
        if answer.has_text() {
            let item = message(answer, "in_progress", json!([]));
            events.push(event("output_item.added", json!({"output_index": 0, "item": item})));
            events.push(text_event(answer, "content_part.added", "part", part("")));
        }
        events
    }

    fn word(&self, answer: &Answer, word: &str) -> Value {
        text_event(answer, "output_text.delta", "delta", word.into())
    }

    fn closing(&self, answer: &Answer, text: &str) -> Vec<Value> {
        let mut events = Vec::new();
        for (index, item) in output(answer, text).into_iter().enumerate() {
            if item["type"] == "message" {
                events.push(text_event(answer, "output_text.done", "text", text.into()));
                events.push(text_event(answer, "content_part.done", "part", part(text)));
            } else {
                let mut empty = item.clone();
                (empty["arguments"], empty["status"]) = ("".into(), "in_progress".into());
                events.push(event("output_item.added", json!({"output_index": index, "item": empty})));
                for (kind, field) in [("delta", "delta"), ("done", "arguments")] {
                    let fields =
                        json!({"output_index": index, "item_id": item["id"], field: item["arguments"]});
                    events.push(event(&format!("function_call_arguments.{kind}"), fields));
                }
            }
            events.push(event("output_item.done", json!({"output_index": index, "item": item})));
        }
        events.push(event("completed", json!({"response": self.whole(answer, text)})));
        events
    }

    fn whole(&self, answer: &Answer, text: &str) -> Value {
        let mut response = response(answer, "completed", output(answer, text));
        response["usage"] = json!({
            "input_tokens": INPUT_TOKENS, "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS, "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        });
        response
    }

    fn error(&self, status: u16, refusal: Option<Refusal>) -> Value {
        Chat.error(status, refusal)
    }
}

fn event(kind: &str, mut fields: Value) -> Value {
    // Typed clients require the number, and none checks it.
    (fields["type"], fields["sequence_number"]) = (format!("response.{kind}").into(), 0.into());
    fields
}

fn text_event(answer: &Answer, kind: &str, field: &str, value: Value) -> Value {
    let id = format!("msg_{}", answer.number);
    event(kind, json!({"item_id": id, "output_index": 0, "content_index": 0, "logprobs": [], field: value}))
}

fn response(answer: &Answer, status: &str, output: Vec<Value>) -> Value {
    json!({
        "id": format!("resp_{}", answer.number), "object": "response", "created_at": 0, "status": status,
        "model": answer.model, "output": output,
    })
}

fn output(answer: &Answer, text: &str) -> Vec<Value> {
    let call = answer.call.as_ref().map(|call| {
        let mut item = json!({
            "type": "function_call", "id": format!("fc_{}", answer.number), "status": "completed",
            "call_id": format!("call_{}", answer.number), "name": call.tool.name,
            "arguments": call.input.to_string(),
        });
        if let Some(namespace) = &call.tool.namespace {
            item["namespace"] = namespace.as_str().into();
        }
        item
    });
    answer
        .has_text()
        .then(|| message(answer, "completed", json!([part(text)])))
        .into_iter()
        .chain(call)
        .collect()
}

fn message(answer: &Answer, status: &str, content: Value) -> Value {
    let id = format!("msg_{}", answer.number);
    json!({"type": "message", "id": id, "role": "assistant", "status": status, "content": content})
}

fn part(text: &str) -> Value {
    json!({"type": "output_text", "text": text, "annotations": []})
}
