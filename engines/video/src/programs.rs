//! Finds Chromium and ffmpeg, and makes them visible in a sandbox.

use std::{
    env,
    path::{Path, PathBuf},
};

use agentworks_sandbox::Sandbox;

#[derive(Debug, thiserror::Error)]
#[error(
    "{name} was not found. Install it with: sudo apt-get install {package}, or set {setting} to its path"
)]
pub struct MissingProgram {
    name: &'static str,
    package: &'static str,
    setting: &'static str,
}

pub fn chromium() -> Result<PathBuf, MissingProgram> {
    let (package, setting) = ("chromium-headless-shell", "AGENTWORKS_CHROMIUM");
    let found = match configured(setting) {
        Some(path) => locate(path),
        None => locate(package).or_else(|| locate("chrome-headless-shell")),
    };
    found.ok_or(MissingProgram { name: "Chromium's headless shell", package, setting })
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Ffmpeg {
    pub ffmpeg: PathBuf,
    pub ffprobe: PathBuf,
}

impl Ffmpeg {
    pub fn find() -> Result<Self, MissingProgram> {
        let (package, setting) = ("ffmpeg", "AGENTWORKS_FFMPEG");
        let missing = |name| MissingProgram { name, package, setting };
        let ffmpeg =
            locate(configured(setting).unwrap_or_else(|| package.into())).ok_or(missing("ffmpeg"))?;
        let ffprobe = locate(ffmpeg.with_file_name("ffprobe")).or_else(|| locate("ffprobe"));
        Ok(Self { ffmpeg, ffprobe: ffprobe.ok_or(missing("ffprobe, which comes with ffmpeg,"))? })
    }

    pub fn expose(&self, sandbox: Sandbox) -> Sandbox {
        expose(expose(sandbox, &self.ffmpeg), &self.ffprobe)
    }
}

/// Mounts the folder of `program`, where its libraries and data lie, unless every sandbox has it.
pub fn expose(sandbox: Sandbox, program: &Path) -> Sandbox {
    match program.parent() {
        Some(folder) if !Sandbox::always_exposes(folder) => sandbox.read_only(folder, folder),
        _ => sandbox,
    }
}

fn configured(setting: &str) -> Option<PathBuf> {
    env::var_os(setting).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn locate(program: impl AsRef<Path>) -> Option<PathBuf> {
    which::which(program.as_ref()).ok()?.canonicalize().ok()
}
