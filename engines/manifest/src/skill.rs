//! A skill: Markdown under YAML front matter, in `skills/<name>/SKILL.md`.

use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
pub struct Skill {
    pub name: String,
    pub description: String,
    #[serde(skip)]
    pub body: String,
}

impl Skill {
    pub(crate) fn path(name: &str) -> String {
        format!("skills/{name}/SKILL.md")
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, String> {
        let problem = |cause: &str| format!("{}: {cause}", Self::path(name));
        let is_fence = |line: &&str| line.trim_end() == "---";
        let mut lines = text.lines();
        if !lines.next().as_ref().is_some_and(is_fence) {
            return Err(problem("start the file with ---, then name and description, then ---"));
        }
        let front: Vec<&str> = lines.by_ref().take_while(|line| !is_fence(line)).collect();
        let skill: Self =
            serde_yaml::from_str(&front.join("\n")).map_err(|error| problem(&error.to_string()))?;
        let body = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        if skill.name != name {
            return Err(problem(&format!("name must be {name}, like its folder")));
        }
        if body.is_empty() {
            return Err(problem("there is no text after the front matter"));
        }
        Ok(Self { body, ..skill })
    }
}
