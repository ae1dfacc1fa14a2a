//! Google's Gemini format.

use serde_json::{Value, json};

use crate::{
    CACHED_TOKENS, ERROR_TEXT, INPUT_TOKENS, OUTPUT_TOKENS, Refusal,
    answer::{Answer, Format},
};

pub struct Gemini;

impl Format for Gemini {
    fn opening(&self, _: &Answer) -> Vec<Value> {
        Vec::new()
    }

    fn word(&self, answer: &Answer, word: &str) -> Value {
        response(answer, vec![json!({"text": word})])
    }

    fn closing(&self, answer: &Answer, _: &str) -> Vec<Value> {
        vec![self.whole(answer, "")]
    }

    fn whole(&self, answer: &Answer, text: &str) -> Value {
        let call = answer.call.as_ref();
        let call = call.map(|call| json!({"functionCall": {"name": call.tool.name, "args": call.input}}));
        let text = (call.is_none() || !text.is_empty()).then(|| json!({"text": text}));
        let mut response = response(answer, text.into_iter().chain(call).collect());
        response["candidates"][0]["finishReason"] = "STOP".into();
        response["usageMetadata"] = json!({
            "promptTokenCount": INPUT_TOKENS, "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS, "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        });
        response
    }

    fn error(&self, status: u16, refusal: Option<Refusal>) -> Value {
        let class = match status {
            400 => "INVALID_ARGUMENT",
            401 => "UNAUTHENTICATED",
            404 => "NOT_FOUND",
            429 => "RESOURCE_EXHAUSTED",
            _ => "INTERNAL",
        };
        let reason = match refusal {
            Some(Refusal::Quota) => {
                "You exceeded your current quota, please check your plan and billing details. "
            }
            Some(Refusal::ContextOverflow) => {
                "The input token count exceeds the maximum number of tokens allowed. "
            }
            None if status == 404 => "models/unknown is not found for API version v1beta. ",
            None => "",
        };
        json!({"error": {"code": status, "status": class, "message": format!("{reason}{ERROR_TEXT}")}})
    }
}

fn response(answer: &Answer, parts: Vec<Value>) -> Value {
    json!({
        "responseId": format!("response-{}", answer.number), "modelVersion": answer.model,
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}}],
    })
}
