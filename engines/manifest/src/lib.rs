//! Reads a product's folder: `product.yaml`, its prompt and its skills. An unknown key is an error.

mod prompt;
mod schema;
mod skill;

use std::collections::HashSet;

pub use prompt::{Prompt, PromptValues};
pub use schema::*;
pub use skill::Skill;

const FILE: &str = "product.yaml";
const SCHEMA_VERSION: u32 = 2;

/// Everything that is wrong with a product, one problem a line.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct Problems(pub Vec<String>);

#[derive(Debug)]
pub struct Product {
    pub manifest: Manifest,
    pub prompt: Prompt,
}

/// Loads a product. `read` gives the text of a file in its folder.
pub fn load(read: impl Fn(&str) -> Option<String>) -> Result<Product, Problems> {
    let read = |path: &str| match read(path) {
        // Windows editors may begin a file with a byte order mark.
        Some(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        None => Err(format!("{path}: the file is missing")),
    };
    let mut manifest: Manifest = read(FILE)
        .and_then(|text| serde_yaml::from_str(&text).map_err(|error| format!("{FILE}: {error}")))
        .map_err(|problem| Problems(vec![problem]))?;

    let mut problems: Vec<String> = contradictions(&manifest).map(|text| format!("{FILE}: {text}")).collect();
    let mut skills = Vec::new();
    for name in &manifest.profile.skills {
        match read(&Skill::path(name)).and_then(|text| Skill::parse(name, &text)) {
            Ok(skill) => skills.push(skill),
            Err(problem) => problems.push(problem),
        }
    }
    for command in &mut manifest.profile.commands {
        match command.file.as_deref().map(read) {
            Some(Ok(prompt)) => command.prompt = prompt.replace("\r\n", "\n").trim().into(),
            Some(Err(problem)) => problems.push(problem),
            None => {}
        }
    }
    let file = &manifest.prompt.file;
    match read(file).and_then(|source| Prompt::new(file, source, skills)) {
        Ok(prompt) if problems.is_empty() => return Ok(Product { manifest, prompt }),
        Ok(_) => {}
        Err(problem) => problems.push(problem),
    }
    Err(Problems(problems))
}

fn contradictions(manifest: &Manifest) -> impl Iterator<Item = &'static str> {
    let profile = &manifest.profile;
    let Runtime { transport, provider, provider_options: options, capabilities: needs, .. } =
        &profile.runtime;
    let accent = manifest.branding.accent.as_deref();
    [
        (manifest.schema_version != SCHEMA_VERSION, "schema_version must be 2"),
        (!is_slug(&profile.id), "profile.id must be lower-case letters, digits and hyphens"),
        (profile.name.trim().is_empty(), "profile.name is empty"),
        (profile.version == 0, "profile.version starts at 1"),
        (repeats(&profile.skills), "profile.skills names a skill twice"),
        (repeats(profile.tools.iter().map(|tool| &tool.id)), "profile.tools names a tool twice"),
        (repeats(profile.allowed_tools()), "profile.tool_policy.enabled names a tool twice"),
        (repeats(&manifest.workspace.panels), "workspace.panels names a panel twice"),
        (
            profile.runtime.model_id.is_some() && profile.runtime.provider.is_none(),
            "profile.runtime.model_id needs profile.runtime.provider",
        ),
        (
            repeats(options.iter().map(|option| &option.id)),
            "profile.runtime.provider_options has an id twice",
        ),
        (
            options.iter().filter(|option| option.default).count() > 1,
            "profile.runtime.provider_options has more than one default",
        ),
        (
            !options.is_empty()
                && provider.as_ref().is_some_and(|id| options.iter().all(|option| option.provider != *id)),
            "profile.runtime.provider is not among provider_options",
        ),
        (
            !options.is_empty() && profile.runtime.model_id.is_some(),
            "profile.runtime.model_id does nothing beside provider_options; give each option its own",
        ),
        (
            *transport == TransportChoice::Structured
                && [needs.live_input, needs.raw_terminal, needs.warm_session].contains(&Need::Required),
            "profile.runtime.transport: structured cannot require live_input, raw_terminal or warm_session",
        ),
        (
            *transport == TransportChoice::Stream && needs.raw_terminal == Need::Required,
            "profile.runtime.transport: stream has no raw_terminal; use tmux or auto",
        ),
        (repeats(profile.commands.iter().map(|command| &command.name)), "profile.commands has a name twice"),
        (
            profile.commands.iter().any(|command| command.prompt.trim().is_empty() == command.file.is_none()),
            "profile.commands: give each either a prompt or a file",
        ),
        (
            !profile.runtime.workspace.library.iter().all(|folder| is_slug(folder)),
            "profile.runtime.workspace.library takes names of folders beside product.yaml",
        ),
        (!accent.is_none_or(is_colour), "branding.accent must be a colour such as \"#6d4aff\""),
    ]
    .into_iter()
    .filter_map(|(wrong, problem)| wrong.then_some(problem))
}

fn is_slug(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
}

fn is_colour(text: &str) -> bool {
    text.strip_prefix('#')
        .is_some_and(|digits| digits.len() == 6 && digits.chars().all(|c| c.is_ascii_hexdigit()))
}

fn repeats<'a>(names: impl IntoIterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    !names.into_iter().all(|name| seen.insert(name))
}
