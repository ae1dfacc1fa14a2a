//! A stand-in for Anthropic's Messages API, on loopback, that answers from a script and keeps what it
//! was asked. `POST /script` queues replies and `GET /requests` returns the requests so far.

use std::{
    collections::VecDeque,
    convert::Infallible,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response, Sse, sse},
    routing::{get, post},
};
use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::Notify};

/// The only key that the server accepts.
pub const KEY: &str = "sk-ant-api03-scripted-model-key";

/// One reply: some text, then perhaps a tool call; or an HTTP error.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    pub text: Option<String>,
    pub tool: Option<String>,
    /// The tool is one of the CLI's own, so its name has no MCP prefix.
    pub is_native: bool,
    pub input: Value,
    /// The pause before each word of the text.
    pub word_delay_ms: u64,
    pub status: Option<u16>,
}

#[derive(Debug, Default)]
struct Script {
    replies: VecDeque<Reply>,
    requests: Vec<Value>,
}

/// A request that finds the script empty waits for the next reply, like a model that is thinking.
#[derive(Clone, Debug, Default)]
pub struct ScriptedModel {
    pub url: String,
    script: Arc<Mutex<Script>>,
    queued: Arc<Notify>,
}

impl ScriptedModel {
    pub async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let model = Self { url: format!("http://{}", listener.local_addr()?), ..Self::default() };
        let routes = Router::new()
            .route("/v1/messages", post(messages))
            .route("/v1/models", get(models))
            .route(
                "/script",
                post(async |State(model): State<Self>, Json(replies): Json<Vec<Reply>>| model.queue(replies)),
            )
            .route("/requests", get(async |State(model): State<Self>| Json(model.requests())))
            .layer(DefaultBodyLimit::disable())
            .with_state(model.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(model)
    }

    pub fn queue(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script().replies.extend(replies);
        self.queued.notify_waiters();
    }

    pub fn requests(&self) -> Vec<Value> {
        self.script().requests.clone()
    }

    async fn next_reply(&self) -> Reply {
        loop {
            let queued = self.queued.notified();
            if let Some(reply) = self.script().replies.pop_front() {
                return reply;
            }
            queued.await;
        }
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn has_key(headers: &HeaderMap) -> bool {
    headers.get("x-api-key").is_some_and(|key| key == KEY)
}

fn error(status: u16) -> Response {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        _ => "api_error",
    };
    let body = json!({"type": "error", "error": {"type": kind, "message": "scripted provider text"}});
    (StatusCode::from_u16(status).unwrap_or_default(), Json(body)).into_response()
}

async fn models(headers: HeaderMap) -> Response {
    if has_key(&headers) { Json(json!({"data": [], "has_more": false})).into_response() } else { error(401) }
}

async fn messages(
    State(model): State<ScriptedModel>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    if !has_key(&headers) {
        return error(401);
    }
    let number = {
        let mut script = model.script();
        script.requests.push(request.clone());
        script.requests.len()
    };
    let reply = model.next_reply().await;
    if let Some(status) = reply.status {
        return error(status);
    }
    let pause = Duration::from_millis(reply.word_delay_ms);
    let events = stream::iter(reply_events(reply, number, &request["model"])).then(move |event| async move {
        if event["delta"]["type"] == "text_delta" && !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
        let name = event["type"].as_str().unwrap_or_default();
        Ok::<_, Infallible>(sse::Event::default().event(name).data(event.to_string()))
    });
    Sse::new(events).into_response()
}

fn reply_events(reply: Reply, number: usize, model: &Value) -> Vec<Value> {
    let stop_reason = if reply.tool.is_some() { "tool_use" } else { "end_turn" };
    let text = reply.text.map(|text| {
        let words = text.split_inclusive(' ').map(|word| json!({"type": "text_delta", "text": word}));
        (json!({"type": "text", "text": ""}), words.collect())
    });
    let tool = reply.tool.map(|name| {
        let name = if reply.is_native { name } else { format!("mcp__app__{name}") };
        let block = json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {}});
        (block, vec![json!({"type": "input_json_delta", "partial_json": reply.input.to_string()})])
    });

    let usage = json!({"input_tokens": 10, "output_tokens": 10});
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": model,
        "content": [], "usage": usage,
    });
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (block, deltas)) in text.into_iter().chain(tool).enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(
            deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}));
    events.push(json!({"type": "message_stop"}));
    events
}
