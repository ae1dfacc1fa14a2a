//! Finds ffmpeg, and makes it visible in a sandbox.

use std::path::PathBuf;

pub use agentworks_sandbox::{MissingProgram, chromium};
use agentworks_sandbox::{Sandbox, find_program, locate_program};

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Ffmpeg {
    pub ffmpeg: PathBuf,
    pub ffprobe: PathBuf,
}

impl Ffmpeg {
    pub fn find() -> Result<Self, MissingProgram> {
        let (package, setting) = ("ffmpeg", "AGENTWORKS_FFMPEG");
        let missing = |name| MissingProgram { name, package, setting };
        let ffmpeg = find_program(setting, &[package]).ok_or(missing("ffmpeg"))?;
        let ffprobe = locate_program(ffmpeg.with_file_name("ffprobe")).or_else(|| locate_program("ffprobe"));
        Ok(Self { ffmpeg, ffprobe: ffprobe.ok_or(missing("ffprobe, which comes with ffmpeg,"))? })
    }

    pub fn expose(&self, sandbox: Sandbox) -> Sandbox {
        sandbox.with_program(&self.ffmpeg).with_program(&self.ffprobe)
    }
}
