//! A path that cannot name anything outside the folder it is applied to.

use std::{borrow::Cow, fmt, path::Path, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;
const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("the path is empty; name a file such as work/notes.md")]
    Empty,
    #[error("the path must be relative to the project, such as work/notes.md, with no leading /")]
    Absolute,
    #[error("the path may not contain ..; name it from the project's top folder")]
    Parent,
    #[error("the path contains a control character")]
    Control,
    #[error(
        "the path is too long: the limits are {MAX_BYTES} bytes, {MAX_NAME_BYTES} bytes a name and {MAX_DEPTH} levels"
    )]
    TooLong,
}

/// A relative path in normal form: one or more names joined by `/`, none of them `.` or `..`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ProjectPath(String);

impl ProjectPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/')
    }

    pub fn file_name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    /// The file name's stem and its extension, which is empty when there is none.
    pub fn stem_and_extension(&self) -> (&str, &str) {
        let name = self.file_name();
        name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
    }

    /// Whether this is the top-level folder `name` or lies inside it.
    pub fn is_under(&self, name: &str) -> bool {
        self.names().next() == Some(name)
    }

    pub fn join(&self, rest: &str) -> Result<Self, PathError> {
        format!("{self}/{rest}").parse()
    }

    /// The path of `name` in the same folder.
    /// This path, then `logo (2).png` for `logo.png`, and so on.
    pub fn numbered(&self) -> impl Iterator<Item = Self> {
        let (stem, extension) = self.stem_and_extension();
        let dot = if extension.is_empty() { "" } else { "." };
        std::iter::once(self.clone())
            .chain((2..).map_while(move |n| self.sibling(&format!("{stem} ({n}){dot}{extension}")).ok()))
    }

    pub fn sibling(&self, name: &str) -> Result<Self, PathError> {
        format!("{}{name}", &self.0[..self.0.len() - self.file_name().len()]).parse()
    }
}

impl FromStr for ProjectPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        if text.starts_with('/') {
            return Err(PathError::Absolute);
        }
        if text.chars().any(char::is_control) {
            return Err(PathError::Control);
        }
        let names: Vec<&str> = text.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if names.is_empty() {
            return Err(PathError::Empty);
        }
        if names.contains(&"..") {
            return Err(PathError::Parent);
        }
        let long_name = names.iter().any(|name| name.len() > MAX_NAME_BYTES);
        if text.len() > MAX_BYTES || names.len() > MAX_DEPTH || long_name {
            return Err(PathError::TooLong);
        }
        Ok(Self(names.join("/")))
    }
}

impl TryFrom<String> for ProjectPath {
    type Error = PathError;

    fn try_from(text: String) -> Result<Self, PathError> {
        text.parse()
    }
}

impl AsRef<Path> for ProjectPath {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl JsonSchema for ProjectPath {
    fn schema_name() -> Cow<'static, str> {
        "ProjectPath".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Component;

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_path_is_brought_to_normal_form() {
        let path: ProjectPath = "./uploads//отчёт 2026 (final) #2.pdf/".parse().unwrap();
        assert_eq!(path.as_str(), "uploads/отчёт 2026 (final) #2.pdf");
        assert_eq!(path.stem_and_extension(), ("отчёт 2026 (final) #2", "pdf"));
        assert_eq!(path.sibling("b").unwrap().as_str(), "uploads/b");
    }

    #[test]
    fn each_way_out_is_refused_with_its_cause() {
        let refusals = ["/etc/passwd", "work/../../x", "./", "a\0b", &"a/".repeat(33)]
            .map(|text| text.parse::<ProjectPath>().unwrap_err());
        use PathError::*;
        assert_eq!(refusals, [Absolute, Parent, Empty, Control, TooLong]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn an_accepted_path_only_goes_down_and_parses_to_itself(text in r"(\.|\.\.|/|a|é| |\\){0,12}") {
            if let Ok(path) = text.parse::<ProjectPath>() {
                prop_assert!(path.as_ref().components().all(|part| matches!(part, Component::Normal(_))));
                prop_assert_eq!(path.as_str().parse(), Ok(path));
            }
        }
    }
}
