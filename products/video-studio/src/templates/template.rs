//! Reads the embedded templates and fills them in.

use std::{borrow::Cow, path::Path};

use agentworks_app::{AppError, ErrorCode, Result};
use agentworks_video::variables::{self, Kind, Variable};
use include_dir::{Dir, File, include_dir};
use serde::Deserialize;
use serde_json::Value;

use super::{BRAND, FormField, Input, TemplateInfo, video_title};

pub static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

const PAGE: &str = "index.html";
const ABOUT: &str = "template.yaml";
const POSTER: &str = "poster.jpg";
const IMAGE_EXTENSIONS: [&str; 7] = ["png", "jpg", "jpeg", "svg", "webp", "gif", "avif"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct About {
    title: String,
    description: String,
}

pub struct Template {
    pub id: String,
    about: About,
    folder: &'static Dir<'static>,
    page: &'static str,
    variables: Vec<Variable>,
}

/// A composition that stands alone, with the user's values as its defaults.
pub struct Filled {
    pub title: String,
    pub files: Vec<(String, Cow<'static, [u8]>)>,
    /// The name that each image must be given in the composition, and the path that the user gave for it.
    pub images: Vec<(String, String)>,
}

impl Template {
    /// The shortest form first.
    pub fn all() -> Result<Vec<Self>> {
        let mut all = FOLDER.dirs().filter_map(Self::read).collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|template| template.variables.len());
        Ok(all)
    }

    pub fn named(id: &str) -> Result<Self> {
        let all = Self::all()?;
        let known = all.iter().map(|template| template.id.as_str()).collect::<Vec<_>>().join(", ");
        let missing =
            || ErrorCode::NotFound.because(format!("There is no template named {id}. Choose from: {known}."));
        all.into_iter().find(|template| template.id == id).ok_or_else(missing)
    }

    pub fn title(&self) -> &str {
        &self.about.title
    }

    pub fn info(&self) -> TemplateInfo {
        let About { title, description } = &self.about;
        let fields = self.variables.iter().map(form_field).collect();
        TemplateInfo { id: self.id.clone(), title: title.clone(), description: description.clone(), fields }
    }

    pub fn fill(&self, pairs: &[(String, String)]) -> Result<Filled> {
        let mut values = variables::from_text(&self.variables, pairs).map_err(AppError::invalid)?;
        let mut images = Vec::new();
        for variable in self.variables.iter().filter(|variable| variable.kind == Kind::Image) {
            if let Some(Value::String(path)) = values.get_mut(&variable.id)
                && !path.is_empty()
            {
                let name = format!("{}.{}", variable.id, image_extension(path)?);
                images.push((name.clone(), std::mem::replace(path, name)));
            }
        }

        let page = variables::with_defaults(self.page, &values).map_err(AppError::invalid)?;
        let others = self.folder.files().map(|file| (file_name(file), Cow::Borrowed(file.contents())));
        let mut files: Vec<_> =
            others.filter(|(name, _)| ![PAGE, ABOUT, POSTER].contains(&name.as_str())).collect();
        files.push((PAGE.into(), Cow::Owned(page.into_bytes())));
        let title = video_title(self.title(), values.get(BRAND).and_then(Value::as_str).unwrap_or_default());
        Ok(Filled { title, files, images })
    }

    /// `None` for a folder that is not a template.
    fn read(folder: &'static Dir<'static>) -> Option<Result<Self>> {
        let text = |name| FOLDER.get_file(folder.path().join(name))?.contents_utf8();
        let (about, page) = text(ABOUT).zip(text(PAGE))?;
        let read = || {
            Ok(Self {
                id: folder.path().to_string_lossy().into(),
                about: serde_yaml::from_str(about).map_err(AppError::internal)?,
                variables: variables::declared(page).map_err(AppError::internal)?,
                folder,
                page,
            })
        };
        Some(read())
    }
}

fn file_name(file: &File<'_>) -> String {
    file.path().file_name().unwrap_or_default().to_string_lossy().into()
}

fn image_extension(path: &str) -> Result<String> {
    let extension = Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if IMAGE_EXTENSIONS.contains(&extension.as_str()) {
        return Ok(extension);
    }
    Err(AppError::invalid(
        "That kind of picture cannot be used. Choose a PNG, JPEG, SVG, WebP, GIF or AVIF file.",
    ))
}

fn form_field(variable: &Variable) -> FormField {
    let input = match variable.kind {
        Kind::Color => Input::Colour,
        Kind::Image => Input::Image,
        Kind::Enum => {
            Input::Choice(variable.options.iter().map(|one| (one.value.clone(), one.label.clone())).collect())
        }
        Kind::Boolean => Input::Choice(vec![("true".into(), "Yes".into()), ("false".into(), "No".into())]),
        Kind::String | Kind::Number | Kind::Font => Input::Text { max_length: variable.max_length },
    };
    let default = variable.default.as_str().map_or_else(|| variable.default.to_string(), String::from);
    FormField { id: variable.id.clone(), label: variable.label.clone(), default, input }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(values: &[(&str, &str)]) -> Vec<(String, String)> {
        values.iter().map(|&(id, value)| (id.into(), value.into())).collect()
    }

    #[test]
    fn every_template_takes_words_colours_and_a_logo_and_has_a_poster() {
        let all = Template::all().unwrap();
        assert_eq!(
            all.iter().map(|one| one.id.as_str()).collect::<Vec<_>>(),
            ["launch-teaser", "numbers", "feature-explainer"]
        );
        for template in all {
            let values = [
                ("brand", "O'Neil & <Co>"),
                ("background", "#000"),
                ("accent", "F0A"),
                ("logo", "a/Mark.PNG"),
            ];
            let filled = template.fill(&pairs(&values)).unwrap();
            assert_eq!(filled.images, pairs(&[("logo.png", "a/Mark.PNG")]));

            let page = String::from_utf8(filled.files.last().unwrap().1.to_vec()).unwrap();
            let declared = variables::declared(&page).unwrap();
            let default = |id| declared.iter().find(|variable| variable.id == id).unwrap().default.clone();
            assert_eq!(["brand", "accent", "logo"].map(default), ["O'Neil & <Co>", "#ff00aa", "logo.png"]);
            assert!(FOLDER.contains(format!("{}/{POSTER}", template.id)));
        }
    }

    #[test]
    fn a_logo_that_is_not_a_picture_is_refused() {
        let refusal =
            Template::named("numbers").unwrap().fill(&pairs(&[("logo", "logo.pdf")])).err().unwrap();
        assert!(refusal.message.contains("PNG, JPEG"), "{refusal}");
    }
}
