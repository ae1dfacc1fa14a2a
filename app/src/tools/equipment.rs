//! What one running agent has from third parties: skills, programs, MCP servers and its browser.

use std::{collections::BTreeMap, fs, path::PathBuf};

use agentworks_agent::{ToolDefinition, ToolResult};
use agentworks_browser::Browser;
use agentworks_dependencies::{InstalledCli, McpClient};
use agentworks_manifest::{CliDependency, McpServer, Need, Power, SandboxNetwork, Skill};
use agentworks_sandbox::Sandbox;
use serde_json::Value;

use super::Services;
use crate::{AppError, Result, projects::Project, secrets::Keyring};

/// Services take names of 64 characters, and a CLI puts its own words in front.
const MAX_TOOL_NAME_CHARS: usize = 54;
pub const SKILLS_FOLDER: &str = "skills";

#[derive(Default)]
pub struct Equipment {
    /// Each installed skill's folder, by its name.
    pub(super) skills: BTreeMap<String, PathBuf>,
    pub(super) programs: Vec<(CliDependency, InstalledCli)>,
    pub(super) browser: tokio::sync::Mutex<Option<Browser>>,
    clients: Vec<McpClient>,
    /// By the model's name for it: its client, and the tool as that has it.
    remote_tools: BTreeMap<String, (usize, ToolDefinition)>,
    /// What follows the profile's prompt.
    pub(crate) prompt: String,
}

impl Equipment {
    /// Installs what is missing, and starts the servers.
    pub(crate) async fn gather(services: &Services, project: &Project, servers: &[McpServer], keyring: &Keyring) -> Result<Self> {
        let (dependencies, folder) = (&project.profile.definition.dependencies, project.profile.product.folder.as_deref());
        let (mut this, egress) = (Self::default(), services.admin.egress().await?);
        for source in &dependencies.skills {
            let installed = services.dependencies.skills(source, folder, &egress).await.map_err(AppError::invalid)?;
            for name in &source.install {
                let folder = installed.folder.join(name);
                let skill = Skill::parse(&fs::read_to_string(folder.join("SKILL.md"))?);
                let skill = skill.map_err(|problem| AppError::invalid(format!("The skill {name}: {problem}")))?;
                this.prompt += &match source.attach.contains(name) {
                    true => Skill::section(&[skill]),
                    false => format!("\n\nThe skill {name} is in {SKILLS_FOLDER}/{name}, to read when you need it: {}", skill.description),
                };
                this.skills.insert(name.clone(), folder);
            }
        }
        for cli in &dependencies.cli {
            this.programs.push((cli.clone(), services.dependencies.cli(cli, folder, &egress).await.map_err(AppError::invalid)?));
        }
        if project.profile.tools.has("run_program") && !this.programs.is_empty() {
            let ids: Vec<&str> = dependencies.cli.iter().map(|cli| &*cli.id).collect();
            this.prompt += &format!("\n\nrun_program has these programs: {}.", ids.join(", "));
        }
        let names: Vec<&str> = keyring.variables().map(|(name, _)| name).collect();
        if !names.is_empty() {
            this.prompt += &format!("\n\nYour commands have these secrets as variables: {}.", names.join(", "));
        }

        for server in servers {
            let mut sandbox = project.show_to(Sandbox::new().limited());
            if project.profile.runtime().sandbox.network == SandboxNetwork::Allowed {
                sandbox = sandbox.with_proxy(egress.clone());
            }
            let (sandbox, command) = match this.programs.iter().find(|(_, program)| server.command.as_ref() == Some(&program.binary)) {
                Some((_, program)) => Some(program.show_to(sandbox)).map(|(sandbox, path)| (sandbox, Some(path))).unwrap_or_default(),
                None => (sandbox, None),
            };
            let secret = |name: &str| keyring.get(name).map(String::from);
            let client = McpClient::connect(server, &secret, sandbox, command, &egress).await.map_err(AppError::invalid)?;
            for tool in client.tools() {
                let name = format!("{}__{}", server.id, tool.name).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                this.remote_tools.entry(name.chars().take(MAX_TOOL_NAME_CHARS).collect()).or_insert((this.clients.len(), tool.clone()));
            }
            this.clients.push(client);
        }
        Ok(this)
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = ToolDefinition> {
        self.remote_tools.iter().map(|(name, (_, tool))| ToolDefinition { name: name.clone(), ..tool.clone() })
    }

    /// `None` if no server has a tool of this name.
    pub(super) fn remote_call(&self, name: &str) -> Option<impl AsyncFnOnce(Value) -> ToolResult> {
        let (client, tool) = self.remote_tools.get(name)?;
        Some(async |arguments| self.clients[*client].call(&tool.name, arguments).await)
    }

    /// Puts the installed skills in a sandbox's project.
    pub(super) fn show_to(&self, sandbox: Sandbox) -> Sandbox {
        self.skills.iter().fold(sandbox, |sandbox, (name, folder)| sandbox.read_only(folder, format!("/project/{SKILLS_FOLDER}/{name}")))
    }
}

impl Services {
    /// The profile's MCP servers and, where the policy lets them in, the user's own.
    pub(crate) async fn servers(&self, project: &Project) -> Result<Vec<McpServer>> {
        let (definition, runtime) = (&project.profile.definition, project.profile.runtime());
        let declared = definition.dependencies.mcp_servers.iter();
        let mut servers: Vec<McpServer> = declared.filter(|server| server.enabled && definition.profile.allows_server(&server.id)).cloned().collect();
        let takes_own = project.profile.product.policy.is_some() && project.has_power(Power::McpManagement);
        if takes_own && runtime.sandbox.network == SandboxNetwork::Allowed {
            for own in self.connections.list(&project.actor).await? {
                let lacks_secret = own.token_secret.is_some() && runtime.capabilities.secrets == Need::Disabled;
                if !lacks_secret && servers.iter().all(|server| server.id != own.id) {
                    servers.push(own.declaration()?);
                }
            }
        }
        Ok(servers)
    }
}
