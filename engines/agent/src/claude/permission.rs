//! Claude Code's requests to use a tool of its own.

use std::collections::HashMap;

use serde_json::{Value, json};
use tokio::task::AbortHandle;

use crate::{Approve, Permission, driver::Link};

pub struct Questions {
    approve: Approve,
    /// By the id of the CLI's request.
    open: HashMap<String, AbortHandle>,
}

impl Questions {
    pub fn new(approve: Approve) -> Self {
        Self { approve, open: HashMap::new() }
    }

    pub fn read(&mut self, line: &Value, is_stopping: bool, link: &mut Link) {
        let (id, request) = (line["request_id"].as_str().unwrap_or_default().to_owned(), &line["request"]);
        match line["type"].as_str().unwrap_or_default() {
            "control_request" if request["subtype"] == "can_use_tool" && !is_stopping => {
                let (approval, input) = ((self.approve)(permission(request)), request["input"].clone());
                let key = id.clone();
                self.open.insert(key, link.call(async move { answer(&id, input, approval.await) }));
            }
            "control_cancel_request" => self.open.remove(&id).iter().for_each(AbortHandle::abort),
            "result" => self.withdraw(),
            _ => {}
        }
    }

    pub fn withdraw(&mut self) {
        self.open.drain().for_each(|(_, question)| question.abort());
    }
}

fn permission(request: &Value) -> Permission {
    let input = &request["input"];
    let (title, field) = match request["tool_name"].as_str().unwrap_or_default() {
        "Bash" => (Permission::RUN, "command"),
        "Write" | "Edit" => (Permission::CHANGE, "file_path"),
        "Read" => (Permission::READ, "file_path"),
        "Glob" | "Grep" => (Permission::READ, "path"),
        _ => (Permission::OTHER, ""),
    };
    Permission::new(title, input[field].as_str().map_or_else(|| input.to_string(), Into::into))
}

fn answer(id: &str, input: Value, is_allowed: bool) -> Value {
    let decision = if is_allowed {
        json!({"behavior": "allow", "updatedInput": input})
    } else {
        json!({"behavior": "deny", "message": "The user did not allow this."})
    };
    json!({"type": "control_response", "response": {"subtype": "success", "request_id": id, "response": decision}})
}
