//! The tools that reach a product's installed skills and programs.

use std::io::Read;

use agentworks_manifest::nearest;
use agentworks_sandbox::{Folder, ProjectPath};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Step, Tool, ToolOutput, shell};
use crate::{AppError, Result, projects::Writer};

const MAX_SKILL_BYTES: u64 = 200_000;

/// Reads one of the installed skills, or another file in its folder.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadSkill {
    name: String,
    /// Relative to the skill's folder. The default is SKILL.md.
    file: Option<ProjectPath>,
}

impl Tool for ReadSkill {
    const ID: &str = "skills.read";
    const NAME: &str = "read_skill";
    const ACTIVITY: &str = "Reading up";

    async fn run(self, step: &Step) -> Result<ToolOutput> {
        let equipment = step.turn.equipment();
        let unknown = || AppError::invalid(format!("There is no such skill. {}", nearest(&self.name, equipment.skills.keys().map(String::as_str))));
        let folder = Folder::open(equipment.skills.get(&self.name).ok_or_else(unknown)?)?;
        let mut bytes = Vec::new();
        folder.open_file(&self.file.map_or_else(|| "SKILL.md".parse(), Ok)?)?.take(MAX_SKILL_BYTES).read_to_end(&mut bytes)?;
        Ok(ToolOutput::text(String::from_utf8_lossy(&bytes)))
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
        let (equipment, project) = (step.turn.equipment(), step.project());
        let Some((cli, program)) = equipment.programs.iter().find(|(cli, _)| cli.id == self.program) else {
            let fix = nearest(&self.program, equipment.programs.iter().map(|(cli, _)| &*cli.id));
            return Err(AppError::invalid(format!("There is no such program. {fix}")));
        };
        let mut sandbox = step.turn.command_sandbox(cli.permissions.network).await?.read_only(project.workspace(), "/project");
        for path in &cli.permissions.write_paths {
            let path: ProjectPath = path.trim_end_matches('/').parse()?;
            project.may_change(Writer::Agent, &path.join("any")?)?;
            sandbox = sandbox.writable(project.real_folder(&path)?, format!("/project/{path}"));
        }
        let (sandbox, command) = program.show_to(equipment.show_to(sandbox.working_dir("/project")));
        shell::run(&sandbox, command.as_os_str(), &self.args, self.timeout_seconds).await
    }
}
