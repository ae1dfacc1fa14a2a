//! Claude Code's stream-json lines, in and out.

use std::collections::HashMap;

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Event, Failure, FailureKind, Usage, driver::Link, tools::SERVER_NAME};

#[derive(Debug, Default)]
pub struct Wire {
    /// Our message ids, by the UUID that the CLI names when it delivers them.
    undelivered: HashMap<String, String>,
    /// The class of a failure arrives one line before the result that reports it.
    error_class: Option<String>,
    /// The CLI has begun a turn, so a result will come.
    is_running: bool,
    stop: Option<Stop>,
}

/// An interrupt that catches a message still in the CLI's queue is confirmed, but gets no result.
#[derive(Debug)]
struct Stop {
    is_confirmed: bool,
    outcome: Result<(), Failure>,
}

impl Wire {
    pub fn message(&mut self, id: &str, text: &str) -> Value {
        let uuid = Uuid::new_v4().to_string();
        self.undelivered.insert(uuid.clone(), id.into());
        // `client_composed` stops the CLI from reading `@/a/path` as a file and `/clear` as a command.
        json!({"type": "user", "uuid": uuid, "client_composed": true, "message": {"role": "user", "content": text}})
    }

    pub fn interrupt(&mut self, link: &mut Link) {
        if self.stop.is_none() && (self.is_running || !self.undelivered.is_empty()) {
            self.stop_with(Ok(()), link);
        }
    }

    pub fn is_stopping(&self) -> bool {
        self.stop.is_some()
    }

    pub fn read(&mut self, line: &Value, link: &mut Link) {
        match line["type"].as_str().unwrap_or_default() {
            "stream_event" => {
                link.events
                    .extend(line["event"]["delta"]["text"].as_str().map(|text| Event::Text(text.into())));
            }
            "assistant" => link.events.extend(self.assistant(line)),
            // The echo of the message itself comes only once the model starts to answer.
            "command_lifecycle" if line["state"] == "started" => {
                let id = line["command_uuid"].as_str().and_then(|uuid| self.undelivered.remove(uuid));
                link.events.extend(id.map(Event::Delivered));
                self.is_running = true;
            }
            "control_response" => self.stop.iter_mut().for_each(|stop| stop.is_confirmed = true),
            "result" => self.result(line, link),
            "system" if line["subtype"] == "init" => match tools_failure(line) {
                Some(failure) => link.give_up(failure),
                None => self.is_running = true,
            },
            _ => {}
        }
        if let Some(stop) = self.stop.take_if(|stop| stop.is_confirmed && !self.is_running) {
            self.undelivered.clear();
            link.emit(Event::Finished(stop.outcome));
        }
    }

    fn stop_with(&mut self, outcome: Result<(), Failure>, link: &mut Link) {
        self.stop = Some(Stop { is_confirmed: false, outcome });
        let request = json!({"subtype": "interrupt", "cancel_queued": true});
        link.write(
            json!({"type": "control_request", "request_id": Uuid::new_v4().to_string(), "request": request}),
        );
    }

    fn assistant(&mut self, line: &Value) -> Option<Event> {
        if let Some(class) = line["error"].as_str() {
            self.error_class = Some(class.into());
            return None;
        }
        // The CLI's own notices come dressed as answers, and can name the model.
        if line["message"]["model"] == "<synthetic>" {
            return None;
        }
        let blocks = line["message"]["content"].as_array()?;
        let text: String = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
        (!text.trim().is_empty()).then_some(Event::Passage(text))
    }

    fn result(&mut self, line: &Value, link: &mut Link) {
        self.is_running = false;
        // The other totals run on from turn to turn, and start again after a crash.
        let models = line["model_usage_since_last_result"].as_object().into_iter().flatten();
        link.events.extend(models.map(|(_, model)| Event::Usage(usage(model))));
        let outcome = outcome(line, self.error_class.take().as_deref());
        match outcome {
            _ if self.stop.is_some() => {}
            // The CLI would go on with its queue after we had reported the failure.
            Err(_) if !self.undelivered.is_empty() => self.stop_with(outcome, link),
            _ => link.emit(Event::Finished(outcome)),
        }
    }
}

fn usage(model: &Value) -> Usage {
    let count = |name: &str| model[name].as_u64().unwrap_or_default();
    let cached_tokens = count("cacheReadInputTokens");
    Usage {
        input_tokens: count("inputTokens") + count("cacheCreationInputTokens") + cached_tokens,
        cached_tokens,
        output_tokens: count("outputTokens"),
        cost_usd: model["costUSD"].as_f64(),
    }
}

fn outcome(result: &Value, class: Option<&str>) -> Result<(), Failure> {
    // A failed request has `subtype: "success"`, so only `is_error` tells.
    if result["is_error"] != true {
        return Ok(());
    }
    let reason = result["terminal_reason"].as_str();
    let class = class.or(reason).unwrap_or("unknown");
    let kind = match class {
        _ if matches!(reason, Some("prompt_too_long" | "blocking_limit")) => FailureKind::TooLong,
        "authentication_failed" => FailureKind::Authentication,
        "billing_error" => FailureKind::Billing,
        "rate_limit" => FailureKind::RateLimit,
        "server_error" | "overloaded" => FailureKind::Unavailable,
        "model_not_found" => FailureKind::UnknownModel,
        _ => FailureKind::Other,
    };
    let status = result["api_error_status"].as_u64().map(|status| format!(" (HTTP {status})"));
    Err(Failure { kind, detail: format!("{class}{}", status.unwrap_or_default()) })
}

/// Refused by our tool server, the CLI would carry on and answer with no tools at all.
fn tools_failure(init: &Value) -> Option<Failure> {
    let server = init["mcp_servers"].as_array()?.iter().find(|server| server["name"] == SERVER_NAME);
    let status = server.and_then(|server| server["status"].as_str()).unwrap_or("absent");
    (status != "connected")
        .then(|| Failure { kind: FailureKind::ToolsUnreachable, detail: format!("tool server {status}") })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_message_is_one_line_and_is_delivered_once(text in "(?s).{0,40}") {
            let (mut wire, mut link) = (Wire::default(), Link::default());
            let line = wire.message("m1", &text);
            prop_assert!(!line.to_string().contains('\n'));
            let started = json!({"type": "command_lifecycle", "state": "started", "command_uuid": line["uuid"]});
            wire.read(&started, &mut link);
            wire.read(&started, &mut link);
            prop_assert_eq!(link.events, [Event::Delivered("m1".into())]);
        }
    }
}
