//! One request to a model, and its streamed reply.

use std::{io, sync::Arc, time::Duration};

use futures::StreamExt;
use genai::{
    Client, ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, ReasoningEffort, StopReason, StreamEnd},
    resolver::{AuthData, Endpoint},
};
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::{
    NAME, blocking,
    problem::{Problem, Remedy},
    raw::{Extras, Listener},
};
use crate::{FailureKind, Key, LaunchError, Service, Usage, service};

pub struct Model {
    client: Client,
    key: Key,
    name: String,
    conversation: String,
}

pub struct Reply {
    pub parts: Vec<ContentPart>,
    pub stop: Option<StopReason>,
    pub usage: Option<Usage>,
}

impl Model {
    pub async fn new(key: Key, name: Option<String>, conversation: String) -> Result<Self, LaunchError> {
        let unsupported = |lacks| LaunchError::Unsupported { name: NAME, lacks };
        let name = match (key.service, name) {
            (Service::Google | Service::Cursor, _) => return Err(unsupported("way to use that service")),
            (_, Some(name)) => name,
            (Service::Anthropic, None) => "claude-sonnet-5".into(),
            (Service::OpenAi, None) => "gpt-6.3-astra".into(),
            (Service::Compatible, None) => return Err(unsupported("default model for this server")),
        };
        // The first use reads the system's certificates.
        let http = blocking(service::client).await?.map_err(io::Error::other)?;
        let client = Client::builder().with_reqwest(http.clone()).build();
        let client = client.map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { client, key, name, conversation })
    }

    pub fn service(&self) -> Service {
        self.key.service
    }

    pub async fn ask(&self, request: ChatRequest, mut on_text: impl FnMut(String)) -> Result<Reply, Problem> {
        let listener = Arc::new(Listener::default());
        let (client, target, options) = (self.client.clone(), self.target(), self.options(&listener));
        // This only encodes the request. It is sent when the stream is first read.
        let encode = move || {
            let response = client.exec_chat_stream(target, request, Some(&options));
            Handle::current().block_on(response).map_err(Problem::from)
        };
        let unsent = |_| Problem::new(FailureKind::Other, "the request could not be made", Remedy::None);
        let mut stream = blocking(encode).await.map_err(unsent)??.stream;
        while let Some(event) = stream.next().await {
            match event? {
                ChatStreamEvent::Chunk(chunk) if !chunk.content.is_empty() => on_text(chunk.content),
                // For OpenAI, the library makes up an end when the connection closes early.
                ChatStreamEvent::End(end)
                    if end.captured_stop_reason.is_some() || self.service() != Service::OpenAi =>
                {
                    return Ok(self.reply(end, listener.take()));
                }
                _ => {}
            }
        }
        Err(Problem::broken_stream())
    }

    /// Given a whole target, the library looks for nothing in the environment.
    fn target(&self) -> ServiceTarget {
        let (url, secret) = (self.key.url(), self.key.secret.expose_secret());
        let (adapter, base) = match self.service() {
            Service::Anthropic => (AdapterKind::Anthropic, format!("{url}/v1/")),
            Service::OpenAi => (AdapterKind::OpenAIResp, format!("{url}/")),
            // Plain Chat Completions. The adapter named for OpenAI adds fields that only OpenAI knows.
            _ => (AdapterKind::OpenRouter, format!("{url}/")),
        };
        let auth = if secret.is_empty() && self.service() == Service::Compatible {
            AuthData::RequestOverride { url: format!("{base}chat/completions"), headers: Default::default() }
        } else {
            AuthData::from_single(secret)
        };
        ServiceTarget {
            endpoint: Endpoint::from_owned(base),
            auth,
            model: ModelIden::new(adapter, &self.name),
        }
    }

    fn options(&self, listener: &Arc<Listener>) -> ChatOptions {
        // Anthropic sends pings. The others are silent while a model thinks, or a local one loads.
        let patience = Duration::from_secs(if self.service() == Service::Anthropic { 120 } else { 300 });
        let mut options = ChatOptions {
            stream_header_timeout: Some(patience),
            stream_read_timeout: Some(patience),
            capture_usage: Some(true),
            capture_content: Some(true),
            capture_reasoning_content: Some(true),
            capture_tool_calls: Some(true),
            ..ChatOptions::default()
        };
        if self.service() != Service::Anthropic {
            // This is not sent. Without it the library takes the end of a name like `qwen3-max` for an effort.
            options.reasoning_effort = Some(ReasoningEffort::Budget(0));
        }
        if self.service() == Service::OpenAi {
            options.prompt_cache_key = Some(self.conversation.clone());
            // Models that do not reason refuse to be asked for their reasoning.
            options.capture_reasoning_content = Some(!self.name.starts_with("gpt-4"));
            // The library would ask for summaries of it, which only verified organisations may have.
            options.extra_body = Some(json!({"reasoning": null}));
        }
        if self.service() == Service::Compatible {
            options.raw_frame_sink = Some(listener.clone());
        }
        options
    }

    fn reply(&self, end: StreamEnd, extras: Extras) -> Reply {
        let mut parts: Vec<_> =
            extras.reasoning.into_iter().map(|block| ContentPart::from_custom(block, None)).collect();
        if self.service() == Service::Compatible && parts.is_empty() {
            parts.extend(end.captured_reasoning_content.map(ContentPart::ReasoningContent));
        }
        for mut part in end.captured_content.into_iter().flatten() {
            if let ContentPart::ToolCall(call) = &mut part {
                // Only a copy of the parts before it.
                call.thought_signatures = None;
                if call.fn_arguments.is_null() || call.fn_arguments == "" {
                    call.fn_arguments = Value::Object(Default::default());
                }
            }
            parts.push(part);
        }
        let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
        let usage = end.captured_usage.map(|usage| Usage {
            input_tokens: count(usage.prompt_tokens),
            cached_tokens: count(usage.prompt_tokens_details.and_then(|details| details.cached_tokens)),
            output_tokens: count(usage.completion_tokens),
            cost_usd: extras.cost_usd,
        });
        Reply { parts, stop: end.captured_stop_reason, usage }
    }
}
