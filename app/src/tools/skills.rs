//! Puts a product's installed skills in a project's `skills/` folder, beside a record of what they are.

use std::{collections::BTreeMap, fs, io::Read, path::PathBuf};

use agentworks_dependencies::Installed;
use agentworks_manifest::{Skill, SkillSource};
use agentworks_sandbox::{Folder, FolderError, ProjectPath};

use crate::{AppError, Result, projects::Project, store::copy_folder};

const FOLDER: &str = Project::SKILLS_FOLDER;

/// For each skill, its source and the exact copy of that.
type Lock = BTreeMap<String, BTreeMap<String, String>>;

/// Returns what the prompt says of them.
pub(super) fn place(workspace: PathBuf, sources: &[(SkillSource, Installed)]) -> Result<String> {
    let (project, lock_file) = (Folder::open(&workspace)?, path_of("lock.json")?);
    project.real_folder(&FOLDER.parse()?)?;
    let old =
        project.open_file(&lock_file).ok().and_then(|file| serde_json::from_reader(file.take(1 << 20)).ok());
    let (old, mut new, mut prompt): (Lock, Lock, String) =
        (old.unwrap_or_default(), Lock::new(), String::new());
    for (source, installed) in sources {
        for name in &source.install {
            let entry =
                [("source".into(), source.id.clone()), ("lock".into(), installed.lock.clone())].into();
            if old.get(name) != Some(&entry) {
                if old.contains_key(name) { remove(&project, name) } else { set_aside(&project, name) }?;
                copy_folder(&installed.folder.join(name), &workspace.join(FOLDER).join(name))?;
            }
            new.insert(name.clone(), entry);
            let text = String::from_utf8_lossy(&fs::read(installed.folder.join(name).join("SKILL.md"))?)
                .into_owned();
            let skill = Skill::parse(&text)
                .map_err(|problem| AppError::invalid(format!("The skill {name}: {problem}")))?;
            prompt += &match source.attach.contains(name) {
                true => Skill::section(&[skill]),
                false => format!(
                    "\n\nThe skill {name} is in {FOLDER}/{name}, to read when you need it: {}",
                    skill.description
                ),
            };
        }
    }
    if old.is_empty() {
        set_aside(&project, "lock.json")?;
    }
    if old != new {
        old.keys().filter(|name| !new.contains_key(*name)).try_for_each(|name| remove(&project, name))?;
        project.write(&lock_file, &*serde_json::to_vec_pretty(&new)?)?;
    }
    Ok(prompt)
}

pub(super) fn path_of(name: &str) -> Result<ProjectPath> {
    Ok(FOLDER.parse::<ProjectPath>()?.join(name)?)
}

/// What the user had under this name, from before the product had skills, is kept.
fn set_aside(project: &Folder, name: &str) -> Result<()> {
    let target: ProjectPath = format!("work/earlier-skills/{name}").parse()?;
    match project.move_to(&path_of(name)?, project, target.numbered()) {
        Err(FolderError::NotFound(_)) => Ok(()),
        outcome => Ok(outcome.map(drop)?),
    }
}

fn remove(project: &Folder, name: &str) -> Result<()> {
    match project.remove(&path_of(name)?) {
        Err(FolderError::NotFound(_)) => Ok(()),
        outcome => Ok(outcome?),
    }
}
