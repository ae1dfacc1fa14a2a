//! Fetches the browser-side third parties and lists them for `src/driver/library.rs` to embed.

use std::{env, error::Error, fmt::Write, fs, path::Path};

const SCRIPTS: &[(&str, &str)] = &[
    ("hyperframes.js", "@hyperframes/core/dist/hyperframe.runtime.iife.js"),
    ("anime.js", "animejs/dist/bundles/anime.umd.min.js"),
];
const FONT_SHEETS: &[(&str, &str)] = &[
    ("inter", "wght.css"),
    ("inter", "wght-italic.css"),
    ("space-grotesk", "wght.css"),
    ("bricolage-grotesque", "wght.css"),
    ("fraunces", "wght.css"),
    ("fraunces", "wght-italic.css"),
    ("jetbrains-mono", "wght.css"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let modules = npm_fetch::install(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("web"))?;
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    let mut files: Vec<_> =
        SCRIPTS.iter().map(|(name, path)| (name.to_string(), modules.join(path))).collect();

    let mut faces = String::new();
    for (package, sheet) in FONT_SHEETS {
        let folder = modules.join("@fontsource-variable").join(package);
        let css = fs::read_to_string(folder.join(sheet))?;
        let names = css.split("url(./").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        files.extend(names.map(|name| (name.to_owned(), folder.join(name))));
        // Fontsource calls the family "Inter Variable"; authors write "Inter".
        faces += &css.replace(" Variable'", "'");
    }
    fs::write(out.join("fonts.css"), faces)?;
    files.push(("fonts.css".to_owned(), out.join("fonts.css")));

    let mut table = String::new();
    for (name, path) in files {
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("library.rs"), format!("&[{table}]"))?)
}
