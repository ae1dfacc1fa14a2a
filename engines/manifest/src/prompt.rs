//! The system prompt: a template over a fixed set of values, followed by the profile's skills.

use std::fmt::Write;

use minijinja::{Environment, UndefinedBehavior, context};

use crate::Skill;

/// All that a prompt can see. The values are data: they are never read as template source.
#[derive(Debug, Default)]
pub struct PromptValues<'a> {
    pub project_title: &'a str,
    pub local_date_time: &'a str,
    pub workspace_description: &'a str,
}

#[derive(Debug)]
pub struct Prompt {
    source: String,
    skills: Vec<Skill>,
}

impl Prompt {
    pub(crate) fn new(file: &str, source: String, skills: Vec<Skill>) -> Result<Self, String> {
        let prompt = Self { source, skills };
        match prompt.render(&PromptValues::default()) {
            Ok(_) => Ok(prompt),
            Err(error) => Err(format!(
                "{file}: {error}. A prompt may use project_title, local_date_time and workspace_description"
            )),
        }
    }

    pub fn render(&self, values: &PromptValues<'_>) -> Result<String, minijinja::Error> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(100_000));
        let PromptValues { project_title, local_date_time, workspace_description } = *values;
        let values = context! { project_title, local_date_time, workspace_description };
        let mut text = environment.render_str(&self.source, values)?;
        for Skill { name, description, body } in &self.skills {
            write!(text, "\n\n<skill name=\"{name}\">\n{description}\n\n{body}\n</skill>")?;
        }
        Ok(text)
    }
}
