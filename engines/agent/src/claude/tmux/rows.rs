//! Turns the transcript's rows into events.

use serde_json::Value;

use super::text::is_same;
use crate::{Event, Failure, FailureKind, Usage};

#[derive(Default)]
pub struct Rows {
    /// The ids and texts of messages that the CLI has been given and the model has not.
    undelivered: Vec<(String, String)>,
    /// The CLI has yet to show that it has the last of them.
    is_unconfirmed: bool,
    is_in_turn: bool,
    /// Each block of an answer has a row, which repeats the usage so far.
    counted: (Value, [u64; 3]),
    expects_tools: bool,
    toolless_shape: Option<Value>,
}

impl Rows {
    pub fn new(expects_tools: bool) -> Self {
        Self { expects_tools, ..Self::default() }
    }

    pub fn expect(&mut self, id: String, entered: String) {
        self.undelivered.push((id, entered));
        self.is_unconfirmed = true;
    }

    pub fn is_unconfirmed(&self) -> bool {
        self.is_unconfirmed
    }

    pub fn is_in_turn(&self) -> bool {
        self.is_in_turn
    }

    /// Gives up the messages that the model has not had.
    pub fn take_undelivered(&mut self) -> Vec<(String, String)> {
        std::mem::take(&mut self.undelivered)
    }

    pub fn is_working(&self) -> bool {
        self.is_in_turn || !self.undelivered.is_empty()
    }

    pub fn finish(&mut self, outcome: Result<(), Failure>) -> Option<Event> {
        std::mem::take(&mut self.is_in_turn).then_some(Event::Finished(outcome))
    }

    pub fn cut_short(&mut self) -> Vec<Event> {
        self.finish(Ok(())).map_or_else(Vec::new, |finished| vec![Event::StoppedAtTerminal, finished])
    }

    pub fn read(&mut self, row: &Value) -> Vec<Event> {
        let attachment = &row["attachment"];
        let event = match row["type"].as_str().unwrap_or_default() {
            "user" if row["origin"]["kind"] == "human" && row["isMeta"] != true => {
                Some(self.message(text_of(&row["message"]["content"])))
            }
            "attachment"
                if attachment["type"] == "queued_command" && attachment["origin"]["kind"] == "human" =>
            {
                Some(self.message(text_of(&attachment["prompt"])))
            }
            "queue-operation" if row["operation"] == "enqueue" => {
                let text = text_of(&row["content"]);
                self.is_unconfirmed &= !self.undelivered.last().is_some_and(|(_, ours)| is_same(ours, &text));
                None
            }
            "user"
                if row["rowSource"] == "harness"
                    && text_of(&row["message"]["content"]).starts_with("[Request interrupted") =>
            {
                return self.cut_short();
            }
            "system" if row["subtype"] == "turn_duration" => self.finish(Ok(())),
            "assistant" if row["isApiErrorMessage"] == true => self.finish(Err(refusal(row))),
            // The CLI's own notices come dressed as answers.
            "assistant" if row["message"]["model"] != "<synthetic>" => return self.answer(&row["message"]),
            "api-request-shape" if self.expects_tools && row["shape"]["tools"][0].is_null() => {
                self.toolless_shape = Some(row["shapeHash"].clone());
                None
            }
            // Refused by our tool server, the CLI carries on with no tools at all.
            "api-request"
                if row["querySource"] == "repl_main_thread"
                    && self.toolless_shape.as_ref() == Some(&row["shapeHash"]) =>
            {
                self.finish(Err(no_tools()))
            }
            _ => None,
        };
        Vec::from_iter(event)
    }

    fn message(&mut self, text: String) -> Event {
        self.is_in_turn = true;
        let Some(place) = self.undelivered.iter().position(|(_, ours)| is_same(ours, &text)) else {
            return Event::Typed(text);
        };
        self.is_unconfirmed &= place + 1 < self.undelivered.len();
        Event::Delivered(self.undelivered.remove(place).0)
    }

    fn answer(&mut self, message: &Value) -> Vec<Event> {
        let tokens = |name: &str| message["usage"][name].as_u64().unwrap_or(0);
        let cached = tokens("cache_read_input_tokens");
        let now = [
            tokens("input_tokens") + tokens("cache_creation_input_tokens") + cached,
            cached,
            tokens("output_tokens"),
        ];
        let (id, counted) = std::mem::replace(&mut self.counted, (message["id"].clone(), now));
        let before = if id == message["id"] { counted } else { [0; 3] };
        let [input_tokens, cached_tokens, output_tokens] =
            [0, 1, 2].map(|i| now[i].saturating_sub(before[i]));
        let usage = Usage { input_tokens, cached_tokens, output_tokens, cost_usd: None };
        let passage = Some(text_of(&message["content"])).filter(|text| !text.trim().is_empty());
        passage
            .map(Event::Passage)
            .into_iter()
            .chain((usage != Usage::default()).then_some(Event::Usage(usage)))
            .collect()
    }
}

pub fn no_tools() -> Failure {
    Failure { kind: FailureKind::ToolsUnreachable, detail: "the agent did not load our tools".into() }
}

fn refusal(row: &Value) -> Failure {
    let class = row["error"].as_str().unwrap_or("unknown");
    let status = row["apiErrorStatus"].as_u64().and_then(|status| u16::try_from(status).ok());
    let kind = match class {
        "authentication_failed" => FailureKind::Authentication,
        "billing_error" => FailureKind::Billing,
        "rate_limit" => FailureKind::RateLimit,
        "server_error" | "overloaded" => FailureKind::Unavailable,
        _ if text_of(&row["message"]["content"]).starts_with("Prompt is too long") => FailureKind::TooLong,
        _ => status.map_or(FailureKind::Other, |status| Failure::of_status(status).kind),
    };
    Failure { kind, detail: status.map_or(class.into(), |status| format!("{class} (HTTP {status})")) }
}

fn text_of(content: &Value) -> String {
    match content.as_array() {
        Some(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        None => content.as_str().unwrap_or_default().into(),
    }
}
