//! Profiles as users see them, and the difference between two versions.

use agentworks_manifest::{Definition, Instructions, MCP_PREFIX, PromptValues, Skill};
use serde_json::{Value, json};
use similar::TextDiff;

use super::{
    ChangedLine, Command, ProfileForm, ProfileRegistry, ProfileView, ProviderOption, RuntimeChoice,
    ToolChoice,
    own::OWN_PROMPT,
    registry::{Profile, Record},
};
use crate::{AppError, Result, accounts::Actor};

const CONTEXT_LINES: usize = 2;

impl Profile {
    pub fn commands(&self) -> Vec<Command> {
        let commands = self.definition.profile.commands.iter().cloned();
        commands
            .map(|one| Command { name: one.name, description: one.description, prompt: one.prompt })
            .collect()
    }

    pub(super) fn tool_choices(&self) -> Vec<ToolChoice> {
        let servers =
            self.definition.profile.allowed_tools().iter().filter(|name| name.starts_with(MCP_PREFIX));
        let all = self.tools.ids_and_names().chain(servers.map(|name| (&**name, &**name)));
        all.map(|(id, name)| ToolChoice { id: id.into(), name: name.into() }).collect()
    }
}

impl ProfileRegistry {
    /// The latest version of each that the actor may use, the products' own first.
    pub async fn list(&self, actor: &Actor) -> Result<Vec<ProfileView>> {
        let query = sqlx::query_as(
            "SELECT * FROM profiles WHERE owner_id IS NULL OR owner_id = ? ORDER BY owner_id IS NOT NULL, rowid",
        );
        let records: Vec<Record> = query.bind(actor.id()).fetch_all(&self.db).await?;
        let mut views = Vec::new();
        for record in records.iter().filter(|record| self.is_offered(actor, record)) {
            views.push(self.view(actor, &record.id, None).await?);
        }
        Ok(views)
    }

    /// The id and the name of each that a new project of `product` may have.
    pub async fn choices(&self, actor: &Actor, product: &str) -> Result<Vec<(String, String)>> {
        let views = self.list(actor).await?.into_iter().filter(|view| view.product == product);
        Ok(views.map(|view| (view.id, view.form.name)).collect())
    }

    /// The latest version, unless one is named.
    pub async fn view(&self, actor: &Actor, id: &str, version: Option<u32>) -> Result<ProfileView> {
        let profile = match version {
            Some(version) => self.exactly(actor, id, version).await?,
            None => self.latest(actor, id).await?,
        };
        let Record { id, product, owner_id, based_on, .. } = self.record_of(actor, id).await?;
        let runtime = profile.runtime();
        let form = ProfileForm {
            name: profile.definition.profile.name.clone(),
            based_on,
            system_prompt: prompt(&profile.definition).into(),
            skills: profile.definition.profile.skills.clone(),
            tools: profile.tool_choices(),
            runtime: RuntimeChoice { provider: runtime.provider.clone(), model_id: runtime.model_id.clone() },
        };
        let (version, versions) = (profile.version(), self.versions(&id).await?);
        let mut providers: Vec<(String, String)> = Vec::new();
        for ProviderOption { provider, .. } in &profile.options {
            if providers.iter().all(|(id, _)| id != provider.id) {
                providers.push((provider.id.into(), provider.name.into()));
            }
        }
        let (built_in, plain_prompt) = (owner_id.is_none(), plain_prompt(&profile.definition.instructions));
        Ok(ProfileView { id, version, versions, product, built_in, owner_id, providers, plain_prompt, form })
    }

    pub async fn compare(&self, actor: &Actor, id: &str, from: u32, to: u32) -> Result<Vec<ChangedLine>> {
        let (old, new) = (self.exactly(actor, id, from).await?, self.exactly(actor, id, to).await?);
        let (old, new) = (spelled_out(&old.definition)?, spelled_out(&new.definition)?);
        let (difference, mut lines) = (TextDiff::from_lines(&old, &new), Vec::new());
        for group in difference.grouped_ops(CONTEXT_LINES) {
            lines.extend((!lines.is_empty()).then(|| ChangedLine { sign: " ".into(), text: "…".into() }));
            let changes = group.iter().flat_map(|operation| difference.iter_changes(operation));
            lines.extend(changes.map(|change| ChangedLine {
                sign: change.tag().to_string(),
                text: change.value().trim_end().into(),
            }));
        }
        Ok(lines)
    }

    async fn exactly(&self, actor: &Actor, id: &str, version: u32) -> Result<std::sync::Arc<Profile>> {
        let profile = self.version(actor, id, version).await?;
        if profile.version() == version { Ok(profile) } else { Err(AppError::not_found("version")) }
    }
}

fn prompt(definition: &Definition) -> &str {
    definition.instructions.variables.get(OWN_PROMPT).unwrap_or(&definition.instructions.source)
}

fn plain_prompt(instructions: &Instructions) -> String {
    const MARK: &str = "\0";
    let values = PromptValues { project_title: MARK, local_date_time: MARK, workspace_description: MARK };
    let text =
        Instructions { skills: Vec::new(), ..instructions.clone() }.render(&values).unwrap_or_default();
    // A paragraph of just a line or two around a value only introduces it.
    let paragraphs =
        text.split("\n\n").filter(|paragraph| !paragraph.contains(MARK) || paragraph.lines().count() > 2);
    let text = paragraphs.collect::<Vec<_>>().join("\n\n");
    text.lines().filter(|line| !line.contains(MARK)).collect::<Vec<_>>().join("\n")
}

/// All of a definition as lines that a person can read, without its number.
fn spelled_out(definition: &Definition) -> Result<String> {
    let Definition { profile, instructions, dependencies } = definition;
    let mut variables = instructions.variables.clone();
    variables.remove(OWN_PROMPT);
    let mut keys = json!({"profile": profile, "dependencies": dependencies, "variables": variables, "includes": instructions.includes});
    keys["profile"]["version"].take();
    drop_empty(&mut keys);
    let keys = serde_yaml::to_string(&keys).map_err(AppError::internal)?;
    Ok(format!("{keys}\n{}{}\n", prompt(definition), Skill::section(&instructions.skills)))
}

/// Returns whether anything is left.
fn drop_empty(value: &mut Value) -> bool {
    match value {
        Value::Object(keys) => {
            keys.retain(|_, value| drop_empty(value));
            !keys.is_empty()
        }
        Value::Array(items) => {
            items.retain_mut(drop_empty);
            !items.is_empty()
        }
        other => !other.is_null(),
    }
}
