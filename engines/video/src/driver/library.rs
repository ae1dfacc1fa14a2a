//! The files under `/_lib/`: the composition runtime, anime.js, the fonts and our own page script.

pub const PREFIX: &str = "_lib/";

const THIRD_PARTY: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/library.rs"));
const OWN: &[(&str, &[u8])] = &[
    ("animations.js", include_bytes!("../../web/animations.js")),
    ("footage.js", include_bytes!("../../web/footage.js")),
    ("media.js", include_bytes!("../../web/media.js")),
    ("page.css", include_bytes!("../../web/page.css")),
    ("page.js", include_bytes!("../../web/page.js")),
    ("prelude.js", include_bytes!("../../web/prelude.js")),
    ("waiting.js", include_bytes!("../../web/waiting.js")),
];

pub fn file(name: &str) -> Option<&'static [u8]> {
    OWN.iter().chain(THIRD_PARTY).find(|(known, _)| *known == name).map(|(_, bytes)| *bytes)
}
