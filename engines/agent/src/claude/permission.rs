//! Claude Code's requests to use a tool of its own.

use std::collections::HashMap;

use serde_json::{Value, json};
use tokio::task::AbortHandle;

use crate::{Approvals, Approve, Credential, Permission, driver::Link};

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

/// The reviewer is part of Anthropic's service. At another address the CLI would refuse every action and
/// ask nobody, so there the user reviews them all.
pub fn mode(approvals: Approvals, credential: &Credential) -> &'static str {
    let is_elsewhere = matches!(credential, Credential::Key(key) if key.url() != "https://api.anthropic.com");
    if approvals == Approvals::ProviderAuto && !is_elsewhere { "auto" } else { "manual" }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Key, Service};

    #[test]
    fn the_reviewer_is_used_only_when_chosen_and_at_anthropics_own_address() {
        let key = |url: Option<&str>| {
            Credential::Key(Key {
                service: Service::Anthropic,
                secret: "key".into(),
                base_url: url.map(Into::into),
            })
        };
        let credentials = [Credential::CliLogin, key(None), key(Some("https://gateway.example"))];
        let modes = |approvals| credentials.each_ref().map(|credential| mode(approvals, credential));
        assert_eq!(modes(Approvals::ProviderAuto), ["auto", "auto", "manual"]);
        assert_eq!(modes(Approvals::Ask), ["manual"; 3]);
    }
}
