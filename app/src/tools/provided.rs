//! The tools that reach a product's installed skills and programs.

use agentworks_manifest::nearest;
use agentworks_sandbox::ProjectPath;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Step, Tool, ToolOutput, files::ReadFile, shell, skills};
use crate::{AppError, Result};

/// Reads one of the installed skills, or another file in its folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadSkill {
    name: String,
    /// Relative to the skill's folder. The default is SKILL.md.
    file: Option<ProjectPath>,
    /// The byte to start from, to go on with a long file.
    #[serde(default)]
    offset: u64,
}

impl Tool for ReadSkill {
    const ID: &str = "skills.read";
    const NAME: &str = "read_skill";
    const ACTIVITY: &str = "Reading up";

    async fn run(self, step: &Step) -> Result<ToolOutput> {
        let installed = || {
            step.project().profile.definition.dependencies.skills.iter().flat_map(|source| &source.install)
        };
        if installed().all(|name| *name != self.name) {
            return Err(AppError::invalid(format!(
                "There is no such skill. {}",
                nearest(&self.name, installed().map(String::as_str))
            )));
        }
        let path =
            skills::path_of(&self.name)?.join(self.file.as_ref().map_or("SKILL.md", ProjectPath::as_str))?;
        ReadFile { path, offset: self.offset }.run(step).await
    }
}

/// Runs one of the product's programs in the project's folder, with no shell. Each may change only some folders,
/// and may have no network.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunProgram {
    program: String,
    #[serde(default)]
    args: Vec<String>,
    /// It is ended after this long. The default is 120 and the most is 3600.
    timeout_seconds: Option<u64>,
}

impl Tool for RunProgram {
    const ID: &str = "programs.run";
    const NAME: &str = "run_program";
    const ACTIVITY: &str = "Working on the files";

    async fn run(self, step: &Step) -> Result<ToolOutput> {
        let (equipment, project) = (&step.turn.equipment, step.project());
        let Some((cli, program)) = equipment.programs.iter().find(|(cli, _)| cli.id == self.program) else {
            let fix = nearest(&self.program, equipment.programs.iter().map(|(cli, _)| &*cli.id));
            return Err(AppError::invalid(format!("There is no such program. {fix}")));
        };
        let sandbox = step.turn.command_sandbox(cli.permissions.network).await?;
        let (sandbox, command) = program.show_to(project.show_to_program(sandbox, &cli.permissions)?);
        shell::run(&sandbox, command.as_os_str(), &self.args, self.timeout_seconds).await
    }
}
