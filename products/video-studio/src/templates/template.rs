//! Reads the embedded templates and fills them in.

use std::borrow::Cow;

use agentworks_app::{AppError, ErrorCode, Result, paths, words::file_size};
use agentworks_video::variables::{self, Kind, Variable};
use include_dir::{Dir, File, include_dir};
use serde::Deserialize;
use serde_json::Value;

use super::{BRAND, FormField, Input, TemplateInfo, is_optional, video_title};

pub static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/templates");

const PAGE: &str = "index.html";
const ABOUT: &str = "template.yaml";
const POSTER: &str = "poster.webp";
const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "webp", "gif", "avif"];
pub const MAX_IMAGE_BYTES: u64 = 50_000_000;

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

    /// The paths that `pairs` give for pictures. The caller reads them, in this order, for `fill`.
    pub fn image_paths<'a>(&self, pairs: &'a [(String, String)]) -> Vec<&'a str> {
        self.images(pairs).map(|(_, path)| path.trim()).collect()
    }

    pub fn fill(&self, pairs: &[(String, String)], images: Vec<Vec<u8>>) -> Result<Filled> {
        let mut values = variables::from_text(&self.variables, pairs).map_err(AppError::invalid)?;
        let is_empty = |one: &&Variable| {
            values.get(&one.id).is_some_and(|value| value == "") && !is_optional(&one.label)
        };
        if let Some(Variable { label, .. }) = self.variables.iter().find(is_empty) {
            return Err(AppError::invalid(format!("{label} cannot be empty in this template.")));
        }
        let own = self.folder.files().map(|file| (file_name(file), Cow::Borrowed(file.contents())));
        let mut files: Vec<_> =
            own.filter(|(name, _)| ![PAGE, ABOUT, POSTER].contains(&name.as_str())).collect();
        for ((id, path), bytes) in self.images(pairs).zip(images) {
            // A plain name, because the page uses it as a URL.
            let name = format!("{id}.{}", image_extension(path, &bytes)?);
            values.insert(id.clone(), name.clone().into());
            files.push((name, Cow::Owned(bytes)));
        }

        let page = variables::with_defaults(self.page, &values).map_err(AppError::invalid)?;
        files.push((PAGE.into(), Cow::Owned(page.into_bytes())));
        let title = video_title(self.title(), values.get(BRAND).and_then(Value::as_str).unwrap_or_default());
        Ok(Filled { title, files })
    }

    fn images<'a>(&self, pairs: &'a [(String, String)]) -> impl Iterator<Item = &'a (String, String)> {
        let is_image = |id: &str| self.variables.iter().any(|one| one.id == id && one.kind == Kind::Image);
        pairs.iter().filter(move |(id, path)| is_image(id) && !path.trim().is_empty())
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

/// By content, because people rename pictures.
fn image_extension(path: &str, bytes: &[u8]) -> Result<&'static str> {
    let name = paths::name_of(path);
    if bytes.len() as u64 > MAX_IMAGE_BYTES {
        return Err(ErrorCode::TooLarge.because(format!("{name} is over {}.", file_size(MAX_IMAGE_BYTES))));
    }
    let raster =
        infer::get(bytes).map(|kind| kind.extension()).filter(|kind| IMAGE_EXTENSIONS.contains(kind));
    raster
        .or_else(|| str::from_utf8(bytes).is_ok_and(|text| text.contains("<svg")).then_some("svg"))
        .ok_or_else(|| {
            AppError::invalid(format!(
                "{name} is not a picture that can be used. Choose a PNG, JPEG, SVG, WebP, GIF or AVIF file."
            ))
        })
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
            let filled = template.fill(&pairs(&values), vec![b"<svg/>".into()]).unwrap();
            assert!(filled.files.contains(&("logo.svg".into(), Cow::Borrowed(b"<svg/>"))));

            let page = String::from_utf8(filled.files.last().unwrap().1.to_vec()).unwrap();
            let declared = variables::declared(&page).unwrap();
            let default = |id| declared.iter().find(|variable| variable.id == id).unwrap().default.clone();
            assert_eq!(["brand", "accent", "logo"].map(default), ["O'Neil & <Co>", "#ff00aa", "logo.svg"]);
            assert!(FOLDER.contains(format!("{}/{POSTER}", template.id)));
        }
    }

    #[test]
    fn only_words_marked_optional_may_be_empty() {
        let fill = |id| Template::named("numbers").unwrap().fill(&pairs(&[(id, " ")]), vec![]);
        assert!(fill("figure3").err().unwrap().message.ends_with("cannot be empty in this template."));
        assert!(fill("closing").is_ok() && fill("logo").is_ok());
    }

    #[test]
    fn a_logo_that_is_not_a_picture_is_refused() {
        let filled = Template::named("numbers")
            .unwrap()
            .fill(&pairs(&[("logo", "a/logo.png")]), vec![b"%PDF-1.7".into()]);
        assert!(filled.err().unwrap().message.starts_with("logo.png is not a picture"));
    }
}
