//! Tools that a test can watch and hold up.

use std::sync::{Arc, Mutex};

use agentworks_agent::{Image, ToolDefinition, ToolResult, Tools};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

/// One pixel.
const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
/// How any PNG begins, for an agent may encode it again.
pub const PNG_START: &str = "iVBORw0KGgo";

#[derive(Clone)]
pub struct Toolbox {
    pub names: Vec<&'static str>,
    calls: Arc<Mutex<Vec<(String, Value)>>>,
    /// Each call of `hold` in progress has a clone.
    gate: Arc<Mutex<Arc<Semaphore>>>,
}

impl Default for Toolbox {
    fn default() -> Self {
        let gate = Arc::new(Mutex::new(Arc::new(Semaphore::new(0))));
        Self { names: vec!["draw", "echo", "fail", "hold"], calls: Arc::default(), gate }
    }
}

impl Toolbox {
    pub fn tools(&self) -> Tools {
        let schema =
            json!({"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]});
        let definitions = self.names.iter().map(|&name| ToolDefinition {
            name: name.into(),
            description: format!("The {name} tool."),
            input_schema: schema.as_object().unwrap().clone(),
        });
        let toolbox = self.clone();
        Tools {
            definitions: definitions.collect(),
            call: Arc::new(move |name, input| Box::pin(toolbox.clone().run(name, input))),
        }
    }

    pub fn calls(&self) -> Vec<(String, Value)> {
        self.calls.lock().unwrap().clone()
    }

    /// Whether a call of `hold` has begun, and has neither ended nor been dropped.
    pub fn is_holding(&self) -> bool {
        Arc::strong_count(&self.gate.lock().unwrap()) > 1
    }

    pub fn release(&self) {
        self.gate.lock().unwrap().add_permits(1);
    }

    async fn run(self, name: String, input: Value) -> ToolResult {
        self.calls.lock().unwrap().push((name.clone(), input));
        if name == "hold" {
            let gate = self.gate.lock().unwrap().clone();
            gate.acquire().await.unwrap().forget();
        }
        let image = (name == "draw")
            .then(|| Image { mime: "image/png", bytes: BASE64_STANDARD.decode(PNG).unwrap() });
        ToolResult {
            text: format!("result of {name}"),
            images: image.into_iter().collect(),
            is_error: name == "fail",
        }
    }
}
