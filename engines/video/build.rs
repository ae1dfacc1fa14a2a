//! Fetches the browser-side third parties and lists them, with our own scripts, for `src/driver/library.rs` to embed.

use std::{env, error::Error, fmt::Write, fs, path::Path};

const RUNTIME: &str = "@hyperframes/core/dist/hyperframe.runtime.iife.js";
const ANIME: &str = "animejs/dist/bundles/anime.umd.min.js";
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
    let web = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("web");
    let modules = npm_fetch::install(&web)?;
    let out = Path::new(&env::var("OUT_DIR")?).to_owned();
    let mut files = vec![("hyperframes.js".to_owned(), modules.join(RUNTIME))];

    println!("cargo::rerun-if-changed=web");
    for entry in fs::read_dir(&web)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "js" || extension == "css") {
            files.push((entry.file_name().to_string_lossy().into(), entry.path()));
        }
    }

    let mut faces = String::new();
    for (package, sheet) in FONT_SHEETS {
        let folder = modules.join("@fontsource-variable").join(package);
        let css = fs::read_to_string(folder.join(sheet))?;
        let names = css.split("url(./").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        files.extend(names.map(|name| (name.to_owned(), folder.join(name))));
        // Fontsource calls the family "Inter Variable"; authors write "Inter".
        faces += &css.replace(" Variable'", "'");
    }
    // Only a seek may move an animation, never the wall clock.
    let anime = fs::read_to_string(modules.join(ANIME))? + "\n;anime.engine.useDefaultMainLoop = false;";
    for (name, content) in [("fonts.css", faces), ("anime.js", anime)] {
        fs::write(out.join(name), content)?;
        files.push((name.to_owned(), out.join(name)));
    }

    let mut table = String::new();
    for (name, path) in files {
        writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
    }
    Ok(fs::write(out.join("library.rs"), format!("&[{table}]"))?)
}
