//! What an agent is told: a template over a fixed set of values, followed by skills.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
use serde::{Deserialize, Serialize};

use crate::{Report, Skill, nearest};

pub(crate) const VALUES: [&str; 3] = ["project_title", "local_date_time", "workspace_description"];

/// All that the server shows a prompt. The values are data: they are never read as template source.
#[derive(Debug, Default)]
pub struct PromptValues<'a> {
    pub project_title: &'a str,
    pub local_date_time: &'a str,
    pub workspace_description: &'a str,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    pub source: String,
    /// The templates that it may include, by their paths.
    pub includes: BTreeMap<String, String>,
    pub variables: BTreeMap<String, String>,
    pub skills: Vec<Skill>,
}

impl Instructions {
    pub fn render(&self, values: &PromptValues<'_>) -> Result<String, minijinja::Error> {
        self.render_as("", values).map(|text| text + &Skill::section(&self.skills))
    }

    /// Reports what would go wrong in any branch. `file` is the name to give the template.
    pub fn check(&self, file: &str, report: &mut Report) {
        let known = || VALUES.into_iter().chain(self.variables.keys().map(String::as_str));
        let mut is_sound = true;
        let mut problem = |file: &str, line, message: String| {
            is_sound = false;
            report.in_file(file, line, message);
        };
        let environment = Environment::new();
        let templates = || {
            [(file, &self.source)]
                .into_iter()
                .chain(self.includes.iter().map(|(name, source)| (&**name, source)))
        };
        for (name, source) in templates() {
            let line_of =
                |word: &str| source.lines().position(|line| line.contains(word)).map(|index| index + 1);
            let template = match environment.template_from_str(source) {
                Ok(template) => template,
                Err(error) => {
                    problem(
                        name,
                        error.line(),
                        format!(
                            "{}. Write a value as {{{{ project_title }}}}, and code between {{% raw %}} and {{% endraw %}}.",
                            cause(&error)
                        ),
                    );
                    continue;
                }
            };
            // An included file sees what the file around it has set.
            let may_be_set = |value: &str| {
                name != file && templates().any(|(other, source)| other != name && source.contains(value))
            };
            for value in BTreeSet::from_iter(template.undeclared_variables(false))
                .iter()
                .filter(|value| !may_be_set(value))
            {
                if known().all(|known| known != value)
                    && environment.globals().all(|(global, _)| global != value)
                {
                    problem(
                        name,
                        line_of(value),
                        format!("A prompt has no value named {value}. {}", nearest(value, known())),
                    );
                }
            }
            for wanted in named_templates(source).filter(|wanted| !self.includes.contains_key(*wanted)) {
                problem(name, line_of(wanted), format!("Add {wanted} to the prompt's includes."));
            }
        }
        if !is_sound {
            return;
        }
        // With and without values, to take both sides of a test for one.
        let fail = |text| {
            let values =
                PromptValues { project_title: text, local_date_time: text, workspace_description: text };
            self.render_as(file, &values).err()
        };
        if let Some(error) = fail("").or_else(|| fail("text")) {
            report.in_file(error.name().unwrap_or(file), error.line(), format!("{}.", cause(&error)));
        }
    }

    fn render_as(&self, name: &str, values: &PromptValues<'_>) -> Result<String, minijinja::Error> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_fuel(Some(100_000));
        for (name, source) in &self.includes {
            environment.add_template(name, source)?;
        }
        let given = VALUES.into_iter().zip([
            values.project_title,
            values.local_date_time,
            values.workspace_description,
        ]);
        let fixed = self.variables.iter().map(|(name, value)| (&**name, &**value));
        // As globals, so that an imported macro sees them too.
        for (name, value) in fixed.chain(given) {
            environment.add_global(name, Value::from(value));
        }
        environment.render_named_str(name, &self.source, ())
    }
}

impl Skill {
    /// How skills follow a prompt.
    pub fn section(skills: &[Self]) -> String {
        skills.iter().fold(String::new(), |mut text, Self { name, description, body }| {
            let _ = write!(text, "\n\n<skill name=\"{name}\">\n{description}\n\n{body}\n</skill>");
            text
        })
    }
}

fn cause(error: &minijinja::Error) -> String {
    format!(
        "The template is wrong: {}",
        error.detail().map_or_else(|| error.kind().to_string(), String::from)
    )
}

/// The names in its `include`, `import`, `from` and `extends` tags.
fn named_templates(source: &str) -> impl Iterator<Item = &str> {
    let mut parts = source.split("{#");
    let uncommented = parts.next().into_iter().chain(parts.filter_map(|part| Some(part.split_once("#}")?.1)));
    uncommented.flat_map(|part| part.split("{%").skip(1)).filter_map(|tag| {
        let (word, rest) = tag.split("%}").next()?.trim_start_matches(['-', '+', ' ']).split_once(' ')?;
        ["include", "import", "from", "extends"].contains(&word).then(|| rest.split(['"', '\'']).nth(1))?
    })
}
