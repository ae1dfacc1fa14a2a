//! The registry of every tool, and the gate that admits a profile's share of them.

use agentworks_agent::ToolDefinition;
use futures::future::BoxFuture;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::{Step, Tool, ToolOutput, database, files, shell};
use crate::{AppError, Result};

type Run = for<'a> fn(Value, &'a Step) -> BoxFuture<'a, Result<ToolOutput>>;

#[derive(Clone)]
pub(super) struct Entry {
    id: &'static str,
    definition: ToolDefinition,
    /// A product's own tool is offered only by a profile that binds it.
    needs_binding: bool,
    pub activity: String,
    /// The one kind of presentation that it may emit.
    pub presents: Option<String>,
    pub run: Run,
}

pub struct ToolRegistry(Vec<Entry>);

impl ToolRegistry {
    /// The tools that any profile may enable.
    pub fn platform() -> Self {
        let tools = [
            entry::<shell::ExecuteShellCommand>,
            entry::<files::ReadFile>,
            entry::<files::WriteFile>,
            entry::<files::EditFile>,
            entry::<database::QueryDatabase>,
            entry::<database::MutateDatabase>,
        ];
        Self(tools.map(|entry| entry(false)).into())
    }

    pub fn register<T: Tool>(&mut self) {
        self.0.push(entry::<T>(true));
    }
}

fn entry<T: Tool>(needs_binding: bool) -> Entry {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut input_schema = std::mem::take(settings.into_generator().root_schema_for::<T>().ensure_object());
    input_schema.remove("title");
    let description = input_schema.remove("description");
    let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
    Entry {
        id: T::ID,
        definition: ToolDefinition { name: T::NAME.into(), description, input_schema },
        needs_binding,
        activity: T::ACTIVITY.into(),
        presents: None,
        run: |arguments, step| {
            Box::pin(async move {
                let tool: T = serde_path_to_error::deserialize(arguments)
                    .map_err(|error| AppError::invalid(format!("The arguments are not right: {error}")))?;
                tool.run(step).await
            })
        },
    }
}

/// The tools on a profile's allowlist. Listing and calling both read it, so they cannot disagree.
pub struct ToolGate(Vec<Entry>);

impl ToolGate {
    pub fn new(registry: &ToolRegistry, profile: &agentworks_manifest::Profile) -> Result<Self, String> {
        let mut admitted = Vec::new();
        for name in profile.allowed_tools() {
            let mut tool = registry
                .0
                .iter()
                .find(|tool| tool.definition.name == *name)
                .cloned()
                .ok_or_else(|| format!("profile.tool_policy.enabled: there is no tool named {name}"))?;
            match profile.tools.iter().find(|binding| binding.id == tool.id) {
                Some(binding) => {
                    tool.activity = binding.activity.clone().unwrap_or(tool.activity);
                    tool.presents =
                        binding.presentation.as_ref().map(|presentation| presentation.kind.clone());
                }
                None if tool.needs_binding => {
                    return Err(format!("profile.tools: add {} to use {name}", tool.id));
                }
                None => {}
            }
            admitted.push(tool);
        }
        match profile.tools.iter().find(|binding| admitted.iter().all(|tool| tool.id != binding.id)) {
            Some(binding) => {
                Err(format!("profile.tools: {} is unknown, or not in tool_policy.enabled", binding.id))
            }
            None => Ok(Self(admitted)),
        }
    }

    pub fn definitions(&self) -> Vec<ToolDefinition> {
        self.0.iter().map(|tool| tool.definition.clone()).collect()
    }

    pub(super) fn admit(&self, name: &str) -> Result<&Entry> {
        self.0.iter().find(|tool| tool.definition.name == name).ok_or_else(|| AppError::not_found("tool"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gate(keys: &str) -> Result<ToolGate, String> {
        let manifest = format!(
            "{{schema_version: 2, prompt: {{file: p}}, profile: {{id: a, name: A, version: 1, {keys}}}}}"
        );
        let product =
            agentworks_manifest::load(|path| Some(if path == "p" { "Hi".into() } else { manifest.clone() }));
        ToolGate::new(&ToolRegistry::platform(), &product.unwrap().manifest.profile)
    }

    #[test]
    fn only_allowlisted_tools_are_listed_and_admitted() {
        assert!(gate("").unwrap().definitions().is_empty());

        let reader = gate("tool_policy: {mode: allowlist, enabled: [read_file]}").unwrap();
        assert_eq!(reader.definitions().iter().map(|tool| &tool.name).collect::<Vec<_>>(), ["read_file"]);
        assert!(reader.admit("read_file").is_ok() && reader.admit("write_file").is_err());
    }

    #[test]
    fn a_name_or_binding_that_would_do_nothing_is_an_error() {
        assert_eq!(
            gate("tool_policy: {mode: allowlist, enabled: [red_file]}").err().unwrap(),
            "profile.tool_policy.enabled: there is no tool named red_file"
        );
        assert_eq!(
            gate("tools: [{id: workspace.read-file}]").err().unwrap(),
            "profile.tools: workspace.read-file is unknown, or not in tool_policy.enabled"
        );
    }
}
