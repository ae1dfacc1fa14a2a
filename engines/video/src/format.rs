//! The kinds of file that a render makes.

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Mp4,
    Webm,
    Gif,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FormatError {
    #[error("The output's name must end in .mp4, .webm or .gif")]
    Unknown,
    #[error("Only WebM can be transparent. End the output's name in .webm")]
    NoAlpha,
}

impl Format {
    /// The format that the name of `output` asks for.
    pub fn of(output: &Path, alpha: bool) -> Result<Self, FormatError> {
        match output.extension().map(|extension| extension.to_ascii_lowercase()).unwrap_or_default().to_str()
        {
            Some("webm") => Ok(Self::Webm),
            Some("mp4" | "gif") if alpha => Err(FormatError::NoAlpha),
            Some("mp4") => Ok(Self::Mp4),
            Some("gif") => Ok(Self::Gif),
            _ => Err(FormatError::Unknown),
        }
    }
}
