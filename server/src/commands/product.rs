//! `agentworks product`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use agentworks_app::profiles::{product_folders, validate_folder};
use agentworks_manifest::{FILE, json_schema};
use anyhow::{Result, anyhow, ensure};

use super::print;

const SCAFFOLD: [(&str, &str); 3] = [
    (FILE, include_str!("../../scaffold/product.yaml")),
    ("prompts/system.md", include_str!("../../scaffold/prompts/system.md")),
    ("skills/house-style/SKILL.md", include_str!("../../scaffold/skills/house-style/SKILL.md")),
];

#[derive(clap::Subcommand)]
pub enum Product {
    /// Write a working product in a new folder, whose name becomes its id
    New { dir: PathBuf },
    /// Check a product's folder, or a folder of them, and list all that is wrong with it
    Validate { dir: PathBuf },
    /// Print the JSON Schema of product.yaml, for editors
    Schema,
}

impl Product {
    pub fn run(self) -> Result<()> {
        match self {
            Self::New { dir } => scaffold(&dir),
            Self::Validate { dir } => validate(&dir),
            Self::Schema => Ok(print(&schema()?)?),
        }
    }
}

fn validate(path: &Path) -> Result<()> {
    let dir = path.parent().filter(|_| path.ends_with(FILE)).unwrap_or(path);
    let (folders, mut failures) =
        (product_folders(&std::path::absolute(Path::new(".").join(dir))?), Vec::new());
    ensure!(
        !folders.is_empty(),
        "{} has no {FILE}. Name a product's folder, or a folder of them.",
        dir.display()
    );
    for folder in &folders {
        match validate_folder(folder, agentworks_products::built_in()) {
            Ok(id) => print(&format!("{id} is valid."))?,
            Err(problems) if folders.len() == 1 => failures.push(problems.to_string()),
            Err(problems) => failures.push(format!("In {}:\n{problems}", folder.display())),
        }
    }
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

fn schema() -> Result<String> {
    Ok(serde_json::to_string_pretty(&json_schema())?)
}

fn scaffold(dir: &Path) -> Result<()> {
    let (shown, target) = (dir.display(), std::path::absolute(dir)?);
    let is_free = fs::read_dir(dir).map_or(!dir.exists(), |mut entries| entries.next().is_none());
    ensure!(is_free, "{shown} exists and is not an empty folder. Name a new one.");
    let folder = target.file_name().unwrap_or_default().to_string_lossy();
    let words: Vec<&str> =
        folder.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let id = slug::slugify(&folder);
    ensure!(
        !id.is_empty() && !words.is_empty(),
        "The folder's name becomes the product's id, so give it some letters or digits."
    );
    let capital = |word: &&str| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    let name = words.iter().map(capital).collect::<Vec<_>>().join(" ");

    let write = |dir: &Path| {
        for (path, text) in SCAFFOLD {
            let file = dir.join(path);
            fs::create_dir_all(file.parent().unwrap_or(dir))?;
            fs::write(file, text.replace("my-product", &id).replace("My Product", &name))?;
        }
        anyhow::Ok(fs::write(dir.join("product.schema.json"), schema()? + "\n")?)
    };
    // A trial first, so that a name which cannot be an id leaves nothing behind.
    let trial = tempfile::tempdir()?;
    write(trial.path())?;
    validate_folder(trial.path(), agentworks_products::built_in())
        .map_err(|problems| anyhow!("{id} cannot be a product's id. Name another folder.\n{problems}"))?;
    write(dir).map_err(|error| anyhow!("{shown} cannot be written: {error}"))?;
    Ok(print(&format!(
        "{name} is in {shown}. Try it with:\n  agentworks serve --products '{}'",
        shown.to_string().replace('\'', r"'\''")
    ))?)
}
