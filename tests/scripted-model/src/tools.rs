//! The tools that a request offers, in any of the formats.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct OfferedTool {
    /// Only the Responses format has these.
    pub namespace: Option<String>,
    /// A tool that the service itself runs has only a type, which is given here.
    pub name: String,
}

impl OfferedTool {
    /// Without the prefix that a client gives the tools of our MCP server.
    pub fn bare_name(&self) -> &str {
        let prefixes = ["mcp__app__", "mcp_app_", "app__"];
        prefixes.iter().find_map(|prefix| self.name.strip_prefix(prefix)).unwrap_or(&self.name)
    }
}

pub fn offered_tools(request: &Value) -> Vec<OfferedTool> {
    // Codex lists the tools of some models in the input.
    let holders = [request].into_iter().chain(items(&request["input"]));
    holders.flat_map(|holder| items(&holder["tools"])).flat_map(|tool| flatten(tool, None)).collect()
}

/// A client can have a tool of its own by the same name, so one that is marked as ours comes first.
pub(crate) fn resolve(name: &str, request: &Value) -> OfferedTool {
    let matches = offered_tools(request).into_iter().filter(|tool| tool.bare_name() == name);
    let tool = matches.max_by_key(|tool| (tool.name.len(), tool.namespace.is_some()));
    tool.unwrap_or_else(|| OfferedTool { namespace: None, name: format!("mcp__app__{name}") })
}

fn flatten(tool: &Value, namespace: Option<&str>) -> Vec<OfferedTool> {
    if let Some(group) = tool.get("tools").or(tool.get("functionDeclarations")) {
        return items(group).flat_map(|member| flatten(member, tool["name"].as_str())).collect();
    }
    let name = [&tool["name"], &tool["function"]["name"], &tool["type"]].into_iter().find_map(Value::as_str);
    vec![OfferedTool {
        namespace: namespace.map(Into::into),
        name: name.map_or(tool.to_string(), Into::into),
    }]
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
