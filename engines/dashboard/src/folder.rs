//! Checks the number, sizes and types of a dashboard's files.

use std::collections::BTreeMap;

use crate::{declaration, problems::Problems};

pub const MAX_FILES: usize = 200;
pub const MAX_FILE_BYTES: u64 = 5_000_000;
pub const MAX_TOTAL_BYTES: u64 = 20_000_000;

const TYPES: &str = "html htm css js mjs map json csv tsv txt md xml vtt svg png jpg jpeg gif webp avif ico \
                     woff woff2 ttf otf eot mp4 webm mp3 m4a wav ogg";
/// What editors and libraries leave beside a page.
const HARMLESS: [&str; 4] = [".DS_Store", ".gitkeep", ".gitignore", "LICENSE"];

/// By their path under `ui/`.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

pub(crate) fn check(files: &Files, problems: &mut Problems) {
    if files.len() > MAX_FILES {
        problems.add("", None, format!("There are over {MAX_FILES} files. Remove those that no page uses."));
    }
    if files.values().map(|bytes| bytes.len() as u64).sum::<u64>() > MAX_TOTAL_BYTES {
        let fix = "Keep large media in the project, and load it with window.report.fileUrl.";
        problems.add(
            "",
            None,
            format!("The files are over {} MB in all. {fix}", MAX_TOTAL_BYTES / 1_000_000),
        );
    }
    for path in files.keys().filter(|path| *path != declaration::FILE) {
        let is_harmless = path.rsplit('/').next().is_some_and(|name| HARMLESS.contains(&name));
        let extension = extension(path);
        if !is_harmless && !TYPES.split(' ').any(|known| known == extension) {
            let fix = "Keep only HTML, CSS, JavaScript, data, images, fonts, audio and video in ui/.";
            problems.add(path, None, format!("A page cannot use this type of file. {fix}"));
        }
    }
}

pub(crate) fn check_size(path: &str, bytes: &[u8], problems: &mut Problems) -> bool {
    let fits = bytes.len() as u64 <= MAX_FILE_BYTES;
    if !fits {
        let fix = "Keep large data and media in the project, and load it with window.report.fileUrl.";
        problems.add(path, None, format!("This file is over {} MB. {fix}", MAX_FILE_BYTES / 1_000_000));
    }
    fits
}

pub(crate) fn extension(path: &str) -> String {
    path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

pub(crate) fn is_html(path: &str) -> bool {
    matches!(&*extension(path), "html" | "htm")
}
