//! The keys of `product.yaml`.

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub schema_version: u32,
    pub prompt: PromptFile,
    pub profile: Profile,
    #[serde(default)]
    pub branding: Branding,
    #[serde(default)]
    pub workspace: Workspace,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptFile {
    pub file: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub id: String,
    pub name: String,
    pub version: u32,
    #[serde(default)]
    pub skills: Vec<String>,
    #[serde(default)]
    pub tools: Vec<ToolBinding>,
    pub tool_policy: Option<ToolPolicy>,
    #[serde(default)]
    pub runtime: Runtime,
}

impl Profile {
    /// The names of the tools that the model is offered. No allowlist means no tools.
    pub fn allowed_tools(&self) -> &[String] {
        self.tool_policy.as_ref().map_or(&[], |policy| &policy.enabled)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolBinding {
    pub id: String,
    /// What the user reads while the tool runs, in place of the tool's own words.
    pub activity: Option<String>,
    pub presentation: Option<PresentationBinding>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PresentationBinding {
    pub kind: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolPolicy {
    pub mode: ToolPolicyMode,
    pub enabled: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolPolicyMode {
    Allowlist,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Runtime {
    pub provider: Option<String>,
    pub model_id: Option<String>,
    pub capabilities: Capabilities,
    pub workspace: RuntimeWorkspace,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Capabilities {
    pub live_input: Need,
    pub raw_terminal: Need,
    pub warm_session: Need,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Required,
    Preferred,
    #[default]
    Optional,
    Disabled,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RuntimeWorkspace {
    /// Folders of the product that the agent's shell can read under `/library`.
    pub library: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Branding {
    pub accent: Option<String>,
    /// One line on what the product is for.
    pub tagline: Option<String>,
    /// The hint in the empty composer.
    pub placeholder: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Workspace {
    pub panels: Vec<String>,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { panels: vec!["files".into()] }
    }
}
