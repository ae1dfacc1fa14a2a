//! Installs the named skills of a source.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fs,
    path::{Path, PathBuf},
};

use agentworks_manifest::{Skill, SkillSource};
use agentworks_sandbox::Egress;
use serde_json::json;

use crate::{
    DependencyError, Installed, Store,
    error::{Failure, failure},
    git,
    npm::Npm,
    source::Source,
    store::Workshop,
    tree::{self, Copier, blocking},
};

const FILE: &str = "SKILL.md";
const MAX_FILE_BYTES: u64 = 1 << 20;

impl Store {
    /// A folder that holds `<name>/SKILL.md`, with its other files, for each name in `install`.
    pub async fn skills(
        &self,
        source: &SkillSource,
        product_dir: Option<&Path>,
        egress: &Egress,
    ) -> Result<Installed, DependencyError> {
        let installed = async {
            let origin = Source::of_skills(&source.source, product_dir)?;
            let names: BTreeSet<String> = source.install.iter().cloned().collect();
            let identity = json!(["skills", origin.identity(), names]);
            let build = |workshop| self.build_skills(workshop, origin, names, egress);
            self.provide(identity, source.refresh_hours, build).await
        };
        installed.await.map_err(|Failure(cause)| DependencyError::Install { id: source.id.clone(), cause })
    }

    async fn build_skills(
        &self,
        workshop: Workshop,
        origin: Source,
        names: BTreeSet<String>,
        egress: &Egress,
    ) -> Result<String, Failure> {
        if let Some(name) = names.iter().find(|name| Path::new(name).file_name() != Some(name.as_ref())) {
            return Err(failure!("`{name}` cannot be a skill's name. Correct `install`."));
        }
        let fetched = workshop.scratch.join("source");
        let (root, lock) = match origin {
            Source::Folder(folder) => (folder, None),
            Source::Git { url, reference } => {
                let commit = git::check_out(&url, &reference, &fetched, egress).await?;
                (fetched, Some(commit))
            }
            Source::Npm(package) => {
                let npm = Npm::new(self.npmrc.as_deref(), &workshop.scratch, egress)?;
                let lock = npm.unpack(&package, &fetched).await?;
                (fetched, Some(lock))
            }
        };
        blocking(move || {
            let mut copier = Copier::new(&root)?;
            let found = find(&copier)?;
            for name in &names {
                copier.copy(choose(&found, name)?, &workshop.output.join(name))?;
            }
            Ok(lock.unwrap_or_else(|| copier.lock()))
        })
        .await
    }
}

/// Each skill's folder by its name, or what is wrong with it.
type Found = BTreeMap<String, Result<PathBuf, String>>;

/// Of two with one name, the nearer to the top wins, and one in a hidden folder loses: sources keep
/// copies for particular agents there.
fn find(source: &Copier) -> Result<Found, Failure> {
    let mut found = Found::new();
    let (mut folders, mut hidden) = (VecDeque::from([source.root.clone()]), VecDeque::new());
    while let Some(folder) = folders.pop_front().or_else(|| hidden.pop_front()) {
        if let Some(file) = source.resolve(&folder.join(FILE)).filter(|file| file.is_file()) {
            let (name, skill) = match read(&file) {
                Ok(skill) => (skill.name, Ok(folder.clone())),
                Err(problem) => (name_of(&folder), Err(problem)),
            };
            if found.get(&name).is_none_or(Result::is_err) {
                found.insert(name, skill);
            }
        }
        for entry in tree::entries(&folder)? {
            if entry.symlink_metadata()?.is_dir() {
                if name_of(&entry).starts_with('.') { &mut hidden } else { &mut folders }.push_back(entry);
            }
        }
    }
    Ok(found)
}

fn read(file: &Path) -> Result<Skill, String> {
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err("Shorten it to 1 MiB.".into());
    }
    Skill::parse(&fs::read_to_string(file).map_err(|error| format!("{error}. Save it as UTF-8."))?)
}

fn choose<'a>(found: &'a Found, name: &str) -> Result<&'a PathBuf, Failure> {
    let by_folder = || found.values().find(|skill| skill.as_ref().is_ok_and(|folder| folder.ends_with(name)));
    match found.get(name).or_else(by_folder) {
        Some(Ok(folder)) => Ok(folder),
        Some(Err(problem)) => Err(failure!("The {FILE} of `{name}` cannot be used. {problem}")),
        None if found.is_empty() => Err(failure!("Its source holds no {FILE}. Correct `source`.")),
        None => {
            let names = found.keys().map(String::as_str).take(50).collect::<Vec<_>>().join(", ");
            Err(failure!("Its source has no skill `{name}`. In `install`, choose from: {names}."))
        }
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
