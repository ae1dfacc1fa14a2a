//! Codex's requests to run a command or to change files.

use std::collections::HashMap;

use serde_json::{Value, json};
use tokio::task::AbortHandle;

use crate::{Approve, Permission, driver::Link};

pub const COMMAND: &str = "item/commandExecution/requestApproval";
pub const CHANGE: &str = "item/fileChange/requestApproval";

pub struct Questions {
    approve: Approve,
    /// A request to change files names only the item that announced them.
    paths: HashMap<String, String>,
    open: Vec<AbortHandle>,
}

impl Questions {
    pub fn new(approve: Approve) -> Self {
        Self { approve, paths: HashMap::new(), open: Vec::new() }
    }

    pub fn note(&mut self, item: &Value) {
        if let Some((id, changes)) = item["id"].as_str().zip(item["changes"].as_array()) {
            let paths = changes.iter().flat_map(|change| [&change["path"], &change["kind"]["move_path"]]);
            self.paths.insert(id.into(), paths.filter_map(Value::as_str).collect::<Vec<_>>().join("\n"));
        }
    }

    pub fn ask(&mut self, method: &str, id: Value, params: &Value, link: &mut Link) {
        let text = |name: &str| params[name].as_str().unwrap_or_default();
        let approval = (self.approve)(match method {
            COMMAND => Permission::new(Permission::RUN, text("command").into()),
            _ => Permission::new(Permission::CHANGE, self.paths.remove(text("itemId")).unwrap_or_default()),
        });
        self.open.push(link.call(async move {
            json!({"id": id, "result": {"decision": if approval.await { "accept" } else { "decline" }}})
        }));
    }

    pub fn withdraw(&mut self) {
        self.paths.clear();
        self.open.drain(..).for_each(|question| question.abort());
    }
}
