//! The app server's JSON-RPC, in and out.

use std::mem;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{
    failure,
    home::Home,
    permission::{self, Questions},
};
use crate::{
    Event, Failure, FailureKind, Image, ToolResult, Tools, Usage,
    driver::{Link, Protocol},
    mailbox::Mailbox,
};

#[cfg(test)]
mod tests;

pub struct Wire {
    home: Home,
    /// For starting or resuming the thread.
    settings: Value,
    tools: Tools,
    questions: Questions,
    mailbox: Mailbox,
    thread: Option<String>,
    /// We make one request at a time, and its id is its method.
    is_asking: bool,
    turn: Turn,
    /// The newest turn. The reply that names one can come after its end, or before the end of the last.
    turn_id: Value,
    /// Codex files a message that arrives as a turn ends, and does not answer it.
    is_unanswered: bool,
    /// Codex repeats its last figures after a request that failed.
    has_unreported_output: bool,
}

enum Turn {
    None,
    /// It cannot be interrupted yet.
    Promised,
    Running,
    Interrupted,
}

impl Protocol for Wire {
    fn open(&mut self, link: &mut Link) {
        if self.home.lacks_sign_in {
            return link
                .give_up(Failure { kind: FailureKind::Authentication, detail: "not signed in".into() });
        }
        let client = json!({"name": "agentworks", "version": env!("CARGO_PKG_VERSION")});
        self.ask(
            "initialize",
            json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}),
            link,
        );
    }

    fn send(&mut self, id: &str, text: &str, link: &mut Link) {
        self.mailbox.add(id, text);
        self.advance(link);
    }

    fn interrupt(&mut self, link: &mut Link) {
        self.questions.withdraw();
        self.mailbox.stop();
        self.advance(link);
    }

    fn read(&mut self, line: &Value, link: &mut Link) {
        match (line["method"].as_str(), line.get("id")) {
            (Some("item/tool/call"), Some(id)) => self.call(id.clone(), &line["params"], link),
            (Some(permission::COMMAND | permission::CHANGE), Some(id)) if self.mailbox.is_stopping() => {
                link.write(json!({"id": id, "result": {"decision": "cancel"}}));
            }
            (Some(method @ (permission::COMMAND | permission::CHANGE)), Some(id)) => {
                self.questions.ask(method, id.clone(), &line["params"], link);
            }
            // Codex would wait for ever for an answer.
            (Some(_), Some(id)) => {
                link.write(json!({"id": id, "error": {"code": -32601, "message": "unsupported"}}))
            }
            (Some(method), None) => self.notification(method, &line["params"], link),
            (None, Some(Value::String(method))) => self.reply(method, line, link),
            (None, _) => {}
        }
        self.advance(link);
    }
}

impl Wire {
    pub fn new(home: Home, settings: Value, tools: Tools, questions: Questions) -> Self {
        Self {
            home,
            settings,
            tools,
            questions,
            mailbox: Mailbox::default(),
            thread: None,
            is_asking: false,
            turn: Turn::None,
            turn_id: Value::Null,
            is_unanswered: false,
            has_unreported_output: false,
        }
    }

    fn ask(&mut self, method: &str, params: Value, link: &mut Link) {
        self.is_asking = true;
        link.write(json!({"id": method, "method": method, "params": params}));
    }

    /// Makes whichever request is due, or ends the turn.
    fn advance(&mut self, link: &mut Link) {
        let Some(thread) = self.thread.clone().filter(|_| !self.is_asking) else { return };
        let is_stopping = self.mailbox.is_stopping();
        match &self.turn {
            Turn::Running if is_stopping => {
                self.ask("turn/interrupt", json!({"threadId": thread, "turnId": self.turn_id}), link);
                self.turn = Turn::Interrupted;
            }
            Turn::None
                if mem::take(&mut self.is_unanswered) && !is_stopping && self.mailbox.failure.is_none() =>
            {
                return self.ask("turn/start", json!({"threadId": thread, "input": []}), link);
            }
            Turn::None => link.events.extend(self.mailbox.settle()),
            _ => {}
        }
        // During a turn this steers it. Unlike `turn/steer`, it cannot come too late.
        if let Some(message) = self.mailbox.offer() {
            let input = json!([{"type": "text", "text": message.text}]);
            let params = json!({"threadId": thread, "clientUserMessageId": message.id, "input": input});
            self.ask("turn/start", params, link);
        }
    }

    fn reply(&mut self, method: &str, line: &Value, link: &mut Link) {
        self.is_asking = false;
        let result = &line["result"];
        match (method, line.get("error")) {
            ("initialize", None) => self.open_thread(link),
            ("thread/start" | "thread/resume", None) => {
                self.thread = result["thread"]["id"].as_str().map(Into::into)
            }
            ("turn/start", None) if result["turn"]["id"] != self.turn_id => {
                (self.turn, self.turn_id) = (Turn::Promised, result["turn"]["id"].clone());
            }
            // The mailbox offers the message again when Codex is idle.
            ("turn/start", Some(_)) if !matches!(self.turn, Turn::None) => {}
            ("turn/start", Some(error)) => self.mailbox.failure = Some(failure::of_request(method, error)),
            // It fails only if the turn has ended anyway.
            ("turn/interrupt", _) | (_, None) => {}
            (_, Some(error)) => {
                if method == "thread/resume" {
                    self.home.forget();
                }
                link.give_up(failure::of_request(method, error));
            }
        }
    }

    fn open_thread(&mut self, link: &mut Link) {
        link.write(json!({"method": "initialized"}));
        let mut params = self.settings.take();
        if let Some(thread) = &self.home.thread {
            (params["threadId"], params["excludeTurns"]) = (thread.as_str().into(), true.into());
            self.ask("thread/resume", params, link);
        } else {
            params["dynamicTools"] = self.home.tools.clone();
            self.ask("thread/start", params, link);
        }
    }

    fn notification(&mut self, method: &str, params: &Value, link: &mut Link) {
        let (item, turn) = (&params["item"], &params["turn"]);
        match method {
            "turn/started" => (self.turn, self.turn_id) = (Turn::Running, turn["id"].clone()),
            "item/agentMessage/delta" => {
                link.events.extend(params["delta"].as_str().map(|text| Event::Text(text.into())))
            }
            "item/started" if item["type"] != "userMessage" => {
                (self.is_unanswered, self.has_unreported_output) = (false, true);
                self.questions.note(item);
            }
            "item/completed" if item["type"] == "userMessage" => {
                self.is_unanswered = true;
                self.thread.iter().for_each(|thread| self.home.remember(thread));
                link.events.extend(self.mailbox.deliver(|message| item["clientId"] == message.id));
            }
            "item/completed" if item["type"] == "agentMessage" => {
                let text = item["text"].as_str().filter(|text| !text.trim().is_empty());
                link.events.extend(text.map(|text| Event::Passage(text.into())));
            }
            "thread/tokenUsage/updated" if mem::take(&mut self.has_unreported_output) => {
                let usage = usage(&params["tokenUsage"]["last"]);
                link.events.extend((usage != Usage::default()).then_some(Event::Usage(usage)));
            }
            "turn/completed" if turn["id"] == self.turn_id => {
                self.turn = Turn::None;
                self.has_unreported_output = false;
                self.mailbox.failure = (turn["status"] == "failed").then(|| failure::of_turn(&turn["error"]));
                self.questions.withdraw();
                link.abandon_calls();
            }
            _ => {}
        }
    }

    fn call(&self, id: Value, params: &Value, link: &mut Link) {
        let call = (self.tools.call)(
            params["tool"].as_str().unwrap_or_default().into(),
            params["arguments"].clone(),
        );
        link.call(async move {
            let ToolResult { text, images, is_error } = call.await;
            let images = images.into_iter().map(|Image { mime, bytes }| {
                json!({"type": "inputImage", "imageUrl": format!("data:{mime};base64,{}", BASE64_STANDARD.encode(bytes))})
            });
            let items: Value = [json!({"type": "inputText", "text": text})].into_iter().chain(images).collect();
            json!({"id": id, "result": {"success": !is_error, "contentItems": items}})
        });
    }
}

fn usage(tokens: &Value) -> Usage {
    let count = |name: &str| tokens[name].as_u64().unwrap_or_default();
    Usage {
        input_tokens: count("inputTokens"),
        cached_tokens: count("cachedInputTokens"),
        output_tokens: count("outputTokens"),
        cost_usd: None,
    }
}
