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
    pub commands: Vec<Command>,
    #[serde(default)]
    pub runtime: Runtime,
}

impl Profile {
    /// The names of the tools that the model is offered. No allowlist means no tools.
    pub fn allowed_tools(&self) -> &[String] {
        self.tool_policy.as_ref().map_or(&[], |policy| &policy.enabled)
    }
}

/// A suggested action: it puts its prompt in the composer.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    pub name: String,
    pub description: Option<String>,
    /// Loading fills it from `file`, if that is given instead.
    #[serde(default)]
    pub prompt: String,
    pub file: Option<String>,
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
    pub transport: TransportChoice,
    /// The only provider or, beside `provider_options`, the default one.
    pub provider: Option<String>,
    pub model_id: Option<String>,
    pub provider_options: Vec<ProviderOption>,
    pub agent_tools: AgentTools,
    pub capabilities: Capabilities,
    pub workspace: RuntimeWorkspace,
}

impl Runtime {
    pub fn needs_terminal(&self) -> bool {
        self.transport == TransportChoice::Tmux || self.capabilities.raw_terminal == Need::Required
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TransportChoice {
    #[default]
    Auto,
    Stream,
    Structured,
    Tmux,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderOption {
    pub id: String,
    /// What the user reads. The default is the provider's name.
    pub label: Option<String>,
    pub provider: String,
    /// Without it, the user's own choice or the provider's.
    pub model_id: Option<String>,
    #[serde(default)]
    pub default: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct AgentTools {
    pub mode: AgentToolsMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentToolsMode {
    #[default]
    McpOnly,
    /// Also admits agents whose own tools cannot be switched off.
    Hybrid,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Capabilities {
    pub live_input: Need,
    pub raw_terminal: Need,
    pub warm_session: Need,
    /// Dictation.
    pub voice: Need,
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
