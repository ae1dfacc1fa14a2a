//! Installs an npm package for one of its commands.
//!
//! A copy holds `package`, the only part that install scripts can write, and a link to the command in `bin`.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use agentworks_manifest::CliDependency;
use agentworks_sandbox::{Egress, Sandbox};
use serde_json::{Value, json};

use crate::{
    DependencyError, Installed, Store,
    error::{Failure, failure},
    git,
    npm::Npm,
    source::Source,
    step,
    store::Workshop,
    tree::{Copier, blocking},
    verify::verify,
};

#[derive(Clone, Debug, PartialEq)]
pub struct InstalledCli {
    pub folder: PathBuf,
    /// The commit, the version with its integrity, or the hash of the content.
    pub lock: String,
    pub binary: String,
}

impl InstalledCli {
    /// Adds the CLI, read-only, and Node.js. Returns the command's path inside.
    pub fn show_to(&self, sandbox: Sandbox) -> (Sandbox, PathBuf) {
        let inside = inside(&self.folder);
        (sandbox.with_node().read_only(&self.folder, &inside), inside.join("bin").join(&self.binary))
    }
}

/// Named after the shelf, so it is the same during the install: scripts write down where they ran.
fn inside(copy: &Path) -> PathBuf {
    Path::new("/cli").join(copy.parent().and_then(Path::file_name).unwrap_or_default())
}

impl Store {
    pub async fn cli(
        &self,
        cli: &CliDependency,
        product_dir: Option<&Path>,
        egress: &Egress,
    ) -> Result<InstalledCli, DependencyError> {
        let binary = cli.execution.binary.clone();
        let installed = async {
            let origin = Source::of_package(&cli.package, product_dir)?;
            let identity = json!(["cli", origin.identity(), binary, cli.verify]);
            let build = |workshop| self.build_cli(workshop, origin, cli, egress);
            self.provide(identity, cli.refresh_hours, build).await
        };
        match installed.await {
            Ok(Installed { folder, lock }) => Ok(InstalledCli { folder, lock, binary }),
            Err(Failure(cause)) => Err(DependencyError::Install { id: cli.id.clone(), cause }),
        }
    }

    async fn build_cli(
        &self,
        Workshop { output, scratch, known }: Workshop,
        origin: Source,
        cli: &CliDependency,
        egress: &Egress,
    ) -> Result<String, Failure> {
        let binary = cli.execution.binary.clone();
        if Path::new(&binary).file_name() != Some(binary.as_ref()) {
            return Err(failure!("`{binary}` cannot be a command's name. Correct `execution.binary`."));
        }
        let (package, package_inside) = (output.join("package"), inside(&output).join("package"));
        let place =
            |sandbox: Sandbox| sandbox.writable(&package, &package_inside).working_dir(&package_inside);
        let npm = Npm::new(self.npmrc.as_deref(), &scratch, egress)?.within(place);
        let (lock, home) = match &origin {
            Source::Npm(wanted) => {
                fs::create_dir(&package)?;
                let (name, lock) = npm.resolve(wanted, &package).await?;
                (lock, Path::new("node_modules").join(name))
            }
            Source::Folder(folder) => (copy(folder.clone(), package.clone()).await?, PathBuf::new()),
            Source::Git { url, reference } => {
                let commit = git::check_out(url, reference, &scratch.join("source"), egress).await?;
                copy(scratch.join("source"), package.clone()).await?;
                (commit, PathBuf::new())
            }
        };
        if known.as_ref() == Some(&lock) {
            return Ok(lock);
        }
        // Only a package that builds itself needs the tools that it is developed with.
        let builds = manifest(&package)?["scripts"]["prepare"].is_string();
        npm.download(builds).await?;
        // Read before any script could put a link in its place.
        let command = home.join(command_file(&manifest(&package.join(&home))?, &binary)?);
        npm.run_scripts().await?;
        let words = ("Finding its command", "Check that the package holds the file that its `bin` names.");
        step::run(&place(Sandbox::new()), "chmod", &["+x", "--", &command.to_string_lossy()], words).await?;
        fs::create_dir(output.join("bin"))?;
        symlink(Path::new("../package").join(command), output.join("bin").join(&binary))?;
        let candidate = InstalledCli { folder: output, lock, binary };
        verify(&candidate, cli, egress).await?;
        Ok(candidate.lock)
    }
}

async fn copy(from: PathBuf, to: PathBuf) -> Result<String, Failure> {
    blocking(move || {
        let mut copier = Copier::new(&from)?;
        copier.copy(&from, &to)?;
        Ok(copier.lock())
    })
    .await
}

fn manifest(package: &Path) -> Result<Value, Failure> {
    let text = fs::read_to_string(package.join("package.json")).ok();
    let manifest = text.and_then(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok());
    manifest.ok_or_else(|| failure!("It has no valid package.json. Point `package.name` at an npm package."))
}

fn command_file(manifest: &Value, binary: &str) -> Result<PathBuf, Failure> {
    let name = manifest["name"].as_str().and_then(|name| name.rsplit('/').next()).unwrap_or_default();
    let commands = match &manifest["bin"] {
        Value::Object(commands) => commands.clone(),
        file @ Value::String(_) => [(name.to_owned(), file.clone())].into_iter().collect(),
        _ => return Err(failure!("The package has no commands. Correct `package.name`.")),
    };
    let file = commands.get(binary).and_then(Value::as_str).ok_or_else(|| {
        let names = commands.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        failure!("The package has no command `{binary}`. For `execution.binary`, choose from: {names}.")
    })?;
    // As npm does, keep it within the package.
    Ok(file.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect())
}
