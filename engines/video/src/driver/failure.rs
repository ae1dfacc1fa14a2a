//! Why the driver gave up, in words for whoever wrote the composition.

use std::io;

use crate::CompositionError;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("A script failed: {0}\nFix the script and render again.")]
    Script(String),
    #[error(
        "The page needs a file that cannot be read: {0}. Add the file, or correct the path, which is relative to the page"
    )]
    MissingFile(String),
    #[error("The page asks for {0}, but a render has no network. Use a file in the project. {LIBRARY}")]
    Remote(String),
    #[error("The page asks for {url}, but {reason}. Use a file in the project")]
    NotFetched { url: String, reason: &'static str },
    #[error("The page asks for /_lib/{0}, which does not exist. {LIBRARY}")]
    NotInLibrary(String),
    #[error("The page tried to leave for {0}. Remove the redirect or reload")]
    Navigated(String),
    /// Found and worded by `web/page.js`.
    #[error("{0}")]
    Page(String),
    #[error("The page stopped responding {0}. Look for an endless loop, or an effect too heavy to draw")]
    Hung(String),
    #[error(
        "The page crashed the browser, most likely by using too much memory. Use fewer or smaller images and layers"
    )]
    Crashed,
    #[error("{0} has no sound that can be read. Use a WAV, MP3, M4A, Ogg or FLAC file")]
    NoSound(String),
    #[error("{0} has no picture that can be read. Use an MP4, MOV or WebM file")]
    NoPicture(String),
    #[error("{path} is damaged near {seconds:.2} s ({cause}). Replace it, or use another part of it")]
    Damaged { path: String, seconds: f64, cause: String },
    #[error(transparent)]
    Composition(#[from] CompositionError),
    /// Not the end: the render is done again with screenshots.
    #[error("{0}")]
    RawCapture(String),
    #[error("Chromium failed: {0}. Check that it is the headless shell and that it runs on this machine")]
    Browser(String),
    #[error("ffmpeg failed: {0}. Check the free disk space, and that ffmpeg is 4.4 or newer with libx264")]
    Ffmpeg(String),
    #[error("The renderer failed: {0}")]
    Io(#[from] io::Error),
    #[error("The renderer received data that it cannot read: {0}")]
    Json(#[from] serde_json::Error),
}

const LIBRARY: &str = "GSAP and other libraries work as copies in the project. anime.js is at /_lib/anime.js, and Inter, Space Grotesk, Bricolage Grotesque, Fraunces and \
    JetBrains Mono work by name";
