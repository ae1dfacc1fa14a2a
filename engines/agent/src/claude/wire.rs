//! Claude Code's stream-json lines, in and out.

use std::collections::HashMap;

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{Event, Failure, FailureKind, tools::SERVER_NAME};

#[derive(Debug, Default)]
pub struct Wire {
    /// Our message ids, by the UUID that the CLI echoes when it delivers them.
    undelivered: HashMap<String, String>,
    /// The class of a failure arrives one line before the result that reports it.
    error_class: Option<String>,
}

impl Wire {
    pub fn message(&mut self, id: &str, text: &str) -> Value {
        let uuid = Uuid::new_v4().to_string();
        self.undelivered.insert(uuid.clone(), id.into());
        // `client_composed` stops the CLI from reading `@/a/path` as a file and `/clear` as a command.
        json!({"type": "user", "uuid": uuid, "client_composed": true, "message": {"role": "user", "content": text}})
    }

    pub fn interrupt() -> Value {
        let request = json!({"subtype": "interrupt", "cancel_queued": true});
        json!({"type": "control_request", "request_id": Uuid::new_v4().to_string(), "request": request})
    }

    pub fn read(&mut self, line: &Value) -> Option<Event> {
        match line["type"].as_str()? {
            "stream_event" => line["event"]["delta"]["text"].as_str().map(|text| Event::Text(text.into())),
            "user" => self.undelivered.remove(line["uuid"].as_str()?).map(Event::Delivered),
            "assistant" => self.assistant(line),
            "result" => Some(Event::Finished(self.result(line))),
            "system" if line["subtype"] == "init" => tools_failure(line).map(|f| Event::Finished(Err(f))),
            _ => None,
        }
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

    fn result(&mut self, line: &Value) -> Result<(), Failure> {
        let class = self.error_class.take();
        // A failed request has `subtype: "success"`, so only `is_error` tells.
        if line["is_error"] != true {
            return Ok(());
        }
        let class = class.as_deref().or(line["terminal_reason"].as_str()).unwrap_or("unknown");
        let kind = match class {
            "authentication_failed" => FailureKind::Authentication,
            "billing_error" => FailureKind::Billing,
            "rate_limit" => FailureKind::RateLimit,
            "server_error" | "overloaded" => FailureKind::Unavailable,
            _ => FailureKind::Other,
        };
        let status = line["api_error_status"].as_u64().map(|status| format!(" (HTTP {status})"));
        Err(Failure { kind, detail: format!("{class}{}", status.unwrap_or_default()) })
    }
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

    #[test]
    fn a_failed_request_gives_its_class_and_none_of_the_providers_text() {
        let mut wire = Wire::default();
        let notice =
            r#"{"type":"assistant","error":"rate_limit","message":{"content":[{"text":"model-x is busy"}]}}"#;
        let result = r#"{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"model-x"}"#;
        let failure = Failure { kind: FailureKind::RateLimit, detail: "rate_limit (HTTP 429)".into() };
        assert_eq!([wire.read(&notice.parse().unwrap()), wire.read(&result.parse().unwrap())], [None, Some(Event::Finished(Err(failure)))]);
    }

    #[test]
    fn a_start_without_our_tools_is_a_failure() {
        let init = r#"{"type":"system","subtype":"init","mcp_servers":[{"name":"app","status":"failed"}]}"#;
        let failure = Failure { kind: FailureKind::ToolsUnreachable, detail: "tool server failed".into() };
        assert_eq!(Wire::default().read(&init.parse().unwrap()), Some(Event::Finished(Err(failure))));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_message_is_one_line_and_is_delivered_once(text in "(?s).{0,40}") {
            let mut wire = Wire::default();
            let line = wire.message("m1", &text);
            prop_assert!(!line.to_string().contains('\n'));
            prop_assert_eq!([wire.read(&line), wire.read(&line)], [Some(Event::Delivered("m1".into())), None]);
        }
    }
}
