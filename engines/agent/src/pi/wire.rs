//! Pi's RPC lines, in and out.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::failure;
use crate::{
    Event, Failure, FailureKind, Image, ToolResult, Tools, Usage,
    driver::{Link, Protocol},
    mailbox::Mailbox,
};

pub struct Wire {
    tools: Tools,
    /// Pi takes a model that it does not know to be free.
    knows_prices: bool,
    mailbox: Mailbox,
    has_tools: bool,
    /// Pi works on commands side by side, so a message waits until all have been answered.
    unanswered_commands: usize,
    is_running: bool,
    /// It refuses messages meanwhile.
    is_compacting: bool,
}

impl Protocol for Wire {
    /// The answer comes after the extensions have loaded, or failed to.
    fn open(&mut self, link: &mut Link) {
        self.command(json!({"type": "get_state"}), link);
    }

    fn send(&mut self, id: &str, text: &str, link: &mut Link) {
        self.mailbox.add(id, text);
        self.advance(link);
    }

    fn interrupt(&mut self, link: &mut Link) {
        self.mailbox.stop();
        self.abort_if_stopping(link);
        self.advance(link);
    }

    fn read(&mut self, line: &Value, link: &mut Link) {
        match line["type"].as_str().unwrap_or_default() {
            "response" if line["command"] == "get_state" && !self.has_tools => {
                let detail = "the extension did not load".into();
                return link.give_up(Failure { kind: FailureKind::ToolsUnreachable, detail });
            }
            "response" => self.response(line, link),
            "extension_ui_request" if line["method"] == "input" => self.call(line, link),
            "extension_ui_request" if line["statusKey"] == "tools" => self.has_tools = true,
            "message_update" if line["assistantMessageEvent"]["type"] == "text_delta" => {
                let text = line["assistantMessageEvent"]["delta"].as_str();
                link.events.extend(text.map(|text| Event::Text(text.into())));
            }
            "message_end" => self.message(&line["message"], link),
            "compaction_start" => {
                self.is_compacting = true;
                self.abort_if_stopping(link);
            }
            "compaction_end" => {
                self.is_compacting = false;
                link.events.extend(self.usage(&line["result"]["usage"]));
            }
            "agent_start" => self.is_running = true,
            "agent_settled" => {
                self.is_running = false;
                link.abandon_calls();
            }
            _ => {}
        }
        self.advance(link);
    }
}

impl Wire {
    pub fn new(tools: Tools, knows_prices: bool) -> Self {
        Self {
            tools,
            knows_prices,
            mailbox: Mailbox::default(),
            has_tools: false,
            unanswered_commands: 0,
            is_running: false,
            is_compacting: false,
        }
    }

    fn command(&mut self, command: Value, link: &mut Link) {
        self.unanswered_commands += 1;
        link.write(command);
    }

    /// Gives Pi the next message, or ends the turn.
    fn advance(&mut self, link: &mut Link) {
        if self.unanswered_commands > 0 || self.is_compacting {
            return;
        }
        if !self.is_running {
            let has_leftovers = self.mailbox.has_offered();
            link.events.extend(self.mailbox.settle());
            if has_leftovers {
                return self.command(json!({"type": "clear_queue"}), link);
            }
        }
        if let Some(message) = self.mailbox.offer() {
            let prompt = json!({"type": "prompt", "message": message.text, "streamingBehavior": "steer"});
            self.command(prompt, link);
        }
    }

    fn abort_if_stopping(&mut self, link: &mut Link) {
        if self.mailbox.is_stopping() {
            // Otherwise Pi would put what is queued into the conversation.
            self.command(json!({"type": "clear_queue"}), link);
            self.command(json!({"type": "abort"}), link);
        }
    }

    fn response(&mut self, line: &Value, link: &mut Link) {
        self.unanswered_commands = self.unanswered_commands.saturating_sub(1);
        if line["command"] != "prompt" {
            return;
        }
        if line["success"] == true {
            self.is_running |= line["data"]["disposition"] == "started";
            // An abort can overtake the message before it.
            self.abort_if_stopping(link);
        } else if self.is_running || self.is_compacting {
            self.mailbox.take_back();
        } else {
            tracing::warn!(error = %line["error"], "Pi refused a message");
            self.mailbox.failure =
                Some(Failure { kind: FailureKind::Other, detail: "the message was refused".into() });
        }
    }

    fn message(&mut self, message: &Value, link: &mut Link) {
        // Pi has no ids for messages, but keeps their order.
        if message["role"] == "user" {
            link.events.extend(self.mailbox.deliver(|_| true));
        }
        if message["role"] != "assistant" {
            return;
        }
        let reason = &message["stopReason"];
        // If Pi tries again, the next message replaces this.
        self.mailbox.failure = (reason == "error")
            .then(|| failure::of_message(message["errorMessage"].as_str().unwrap_or_default()));
        let blocks = message["content"].as_array().into_iter().flatten();
        let text: String = blocks.filter_map(|block| block["text"].as_str()).collect();
        if reason != "error" && reason != "aborted" && !text.trim().is_empty() {
            link.emit(Event::Passage(text));
        }
        link.events.extend(self.usage(&message["usage"]));
    }

    fn usage(&self, usage: &Value) -> Option<Event> {
        let count = |name: &str| usage[name].as_u64().unwrap_or_default();
        let usage = Usage {
            input_tokens: count("input") + count("cacheRead") + count("cacheWrite"),
            cached_tokens: count("cacheRead"),
            output_tokens: count("output"),
            cost_usd: usage["cost"]["total"].as_f64().filter(|_| self.knows_prices),
        };
        (usage.input_tokens + usage.output_tokens > 0).then_some(Event::Usage(usage))
    }

    /// The other half of `tools.mjs`.
    fn call(&self, question: &Value, link: &mut Link) {
        let field = |name: &str| question[name].as_str().unwrap_or_default();
        let call = (self.tools.call)(
            field("title").into(),
            serde_json::from_str(field("placeholder")).unwrap_or_default(),
        );
        let id = question["id"].clone();
        link.call(async move {
            let ToolResult { text, images, is_error } = call.await;
            // Anthropic refuses an error that holds a picture, and a failing check's picture is the point of it.
            let is_error = is_error && images.is_empty();
            let images = images.into_iter().map(|Image { mime, bytes }| {
                json!({"type": "image", "mimeType": mime, "data": BASE64_STANDARD.encode(bytes)})
            });
            let content: Value = [json!({"type": "text", "text": text})].into_iter().chain(images).collect();
            let result = json!({"content": content, "details": {}, "isError": is_error});
            json!({"type": "extension_ui_response", "id": id, "value": result.to_string()})
        });
    }
}
