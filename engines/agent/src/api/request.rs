//! Lays a conversation out as each service wants it.

use genai::chat::{
    BinarySource, CacheControl, ChatMessage, ChatRequest, ChatRole, ContentPart, Tool, ToolResponse,
};
use serde_json::json;

use super::entry::{Entry, Outcome};
use crate::{Service, ToolDefinition};

pub fn request(service: Service, system: &str, tools: &[ToolDefinition], entries: &[Entry]) -> ChatRequest {
    let mut request = ChatRequest::new(messages(service, entries));
    request.tools = (!tools.is_empty()).then(|| tools.iter().map(|each| tool(service, each)).collect());
    let system = Some(system).filter(|system| !system.is_empty());
    if service == Service::Anthropic {
        // One mark for what all conversations share and one for this one. The others cache unasked.
        let marked = |message: ChatMessage| message.with_options(CacheControl::Ephemeral);
        let last = request.messages.pop();
        request.messages.extend(last.map(marked));
        request.messages.splice(..0, system.map(ChatMessage::system).map(marked));
    } else {
        request.system = system.map(String::from);
    }
    request
}

fn tool(service: Service, definition: &ToolDefinition) -> Tool {
    let mut tool = Tool::new(definition.name.as_str())
        .with_description(&definition.description)
        .with_schema(definition.input_schema.clone().into());
    // Otherwise OpenAI makes every optional argument a required one.
    tool.strict = (service == Service::OpenAi).then_some(false);
    tool
}

fn messages(service: Service, entries: &[Entry]) -> Vec<ChatMessage> {
    let mut messages = Vec::new();
    // Everything between two replies goes together: local models' templates insist that roles alternate.
    let is_reply = |entry: &Entry| matches!(entry, Entry::Reply(_));
    for run in entries.chunk_by(|one, next| !is_reply(one) && !is_reply(next)) {
        let mut said = Vec::new();
        for entry in run {
            match entry {
                Entry::Reply(parts) => messages.push(ChatMessage::assistant(parts.clone())),
                Entry::Message { text, .. } | Entry::Note(text) => said.push(text.into()),
                Entry::Outcome(outcome) if service == Service::Anthropic => said.push(tool_result(outcome)),
                Entry::Outcome(Outcome { call, text, images, is_error }) => {
                    let text = if *is_error { format!("Error: {text}") } else { text.clone() };
                    let response = ContentPart::from(ToolResponse::new(call, text));
                    messages.push(ChatMessage::new(ChatRole::Tool, vec![response]));
                    // Here a result can only be text.
                    if !images.is_empty() {
                        said.push(format!("[The images returned by call {call}:]").into());
                        said.extend(images.iter().cloned().map(ContentPart::Binary));
                    }
                }
            }
        }
        if !said.is_empty() {
            messages.push(ChatMessage::user(said));
        }
    }
    messages
}

fn tool_result(Outcome { call, text, images, is_error }: &Outcome) -> ContentPart {
    // Anthropic refuses blank text, and an error that holds anything but text.
    let text = if text.trim().is_empty() { "[No output.]" } else { text };
    let mut content = vec![json!({"type": "text", "text": text})];
    for image in images {
        if let BinarySource::Base64(data) = &image.source {
            let source = json!({"type": "base64", "media_type": image.content_type, "data": &**data});
            content.push(json!({"type": "image", "source": source}));
        }
    }
    let is_error = *is_error && images.is_empty();
    let block = json!({"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error});
    ContentPart::from_custom(block, None)
}
