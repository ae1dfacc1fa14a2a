//! The files under `/_lib/`: the composition runtime, anime.js, the fonts and our own page script.

pub const PREFIX: &str = "_lib/";

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

pub fn file(name: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}
