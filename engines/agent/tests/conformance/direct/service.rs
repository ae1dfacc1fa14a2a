//! A service whose every byte a test decides, for what the scripted model does not say.

use std::sync::{Arc, Mutex};

use agentworks_agent::{Credential, Key, Launch, Service};
use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::harness::{Agent, Conversation, Subject};

pub struct Rig {
    pub conversation: Conversation,
    url: String,
    received: Arc<Mutex<Vec<(HeaderMap, Value)>>>,
}

impl Rig {
    /// `answer` gets the number of earlier requests, and this one.
    pub async fn new(
        service: Service,
        answer: impl Fn(usize, &Value) -> Response + Clone + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = service.normalise(&format!("http://{}", listener.local_addr().unwrap()));
        let received = Arc::<Mutex<Vec<_>>>::default();
        let log = received.clone();
        let routes = Router::new().fallback(async move |headers: HeaderMap, Json(request): Json<Value>| {
            let mut log = log.lock().unwrap();
            let response = answer(log.len(), &request);
            log.push((headers, request));
            response
        });
        tokio::spawn(axum::serve(listener, routes.layer(DefaultBodyLimit::disable())).into_future());
        Self { conversation: Conversation::new(Subject::new("api", service)).await, url, received }
    }

    pub fn launch(&self) -> Launch {
        let service = self.conversation.subject.service;
        let secret = if service == Service::Compatible { "" } else { "key" }.into();
        let credential = Credential::Key(Key { service, secret, base_url: Some(self.url.clone()) });
        Launch { credential, ..self.conversation.launch() }
    }

    /// A new session, which has been given this message.
    pub async fn send(&self, text: &str) -> Agent {
        let mut agent = self.conversation.start_with(self.launch()).await;
        agent.session.send("m1", text);
        agent
    }

    pub fn requests(&self) -> Vec<Value> {
        self.received.lock().unwrap().iter().map(|(_, request)| request.clone()).collect()
    }

    pub fn last(&self) -> (HeaderMap, Value) {
        self.received.lock().unwrap().last().unwrap().clone()
    }
}

pub fn refusal(status: u16, message: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(json!({"error": {"message": message}}))).into_response()
}

pub fn stream(events: impl IntoIterator<Item = Value>) -> Response {
    let frame = |event: Value| match (event["type"].as_str(), event.as_str()) {
        (Some(name), _) => format!("event: {name}\ndata: {event}\n\n"),
        (_, Some(text)) => format!("data: {text}\n\n"),
        _ => format!("data: {event}\n\n"),
    };
    events.into_iter().map(frame).collect::<String>().into_response()
}

/// Some text, and then perhaps a call with its arguments as they were written.
pub fn reply(service: Service, text: &str, call: Option<(&str, &str)>, is_cut_off: bool) -> Response {
    stream(events(service, text, call, is_cut_off))
}

pub fn events(service: Service, text: &str, call: Option<(&str, &str)>, is_cut_off: bool) -> Vec<Value> {
    let id = uuid::Uuid::new_v4().to_string();
    let mut events = Vec::new();
    match service {
        Service::Anthropic => {
            events.extend(block(json!({"type": "text"}), json!({"text": text})));
            events.extend(call.into_iter().flat_map(|(name, input)| {
                block(json!({"type": "tool_use", "id": id, "name": name}), json!({"partial_json": input}))
            }));
            let reason = if is_cut_off { "max_tokens" } else { "end_turn" };
            events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}}));
            events.push(json!({"type": "message_stop"}));
        }
        Service::OpenAi => {
            events.push(json!({"type": "response.output_text.delta", "delta": text}));
            events.extend(call.map(|(name, input)| {
                let item = json!({"type": "function_call", "call_id": id, "name": name, "arguments": input});
                json!({"type": "response.output_item.done", "output_index": 1, "item": item})
            }));
            let status = if is_cut_off { "incomplete" } else { "completed" };
            let response = json!({"id": id, "status": status, "model": "m", "output": []});
            events.push(json!({"type": format!("response.{status}"), "response": response}));
        }
        _ => {
            events.push(delta(json!({"content": text})));
            events.extend(call.map(|(name, input)| {
                let function = json!({"name": name, "arguments": input});
                delta(json!({"tool_calls": [{"index": 0, "id": id, "function": function}]}))
            }));
            events.push(json!({"choices": [{"finish_reason": if is_cut_off { "length" } else { "stop" }}]}));
            events.push("[DONE]".into());
        }
    }
    events
}

pub fn block(start: Value, delta: Value) -> [Value; 3] {
    [
        json!({"type": "content_block_start", "content_block": start}),
        json!({"type": "content_block_delta", "delta": delta}),
        json!({"type": "content_block_stop"}),
    ]
}

pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

/// Real services refuse a Chat Completions request in which calls and results do not pair up.
pub fn assert_calls_are_answered(request: &Value) {
    let mut open = Vec::new();
    for message in request["messages"].as_array().unwrap() {
        if message["role"] == "tool" {
            assert_eq!(open.pop(), Some(&message["tool_call_id"]), "{request}");
        } else {
            assert!(open.is_empty(), "{request}");
            open.extend(message["tool_calls"].as_array().into_iter().flatten().rev().map(|call| &call["id"]));
        }
    }
    assert!(open.is_empty(), "{request}");
}
