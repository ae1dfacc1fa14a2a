//! Where a dependency comes from.

use std::path::{Path, PathBuf};

use agentworks_manifest::Package;
use reqwest::Url;

use crate::error::{Failure, failure};

#[derive(Debug, PartialEq)]
pub enum Source {
    /// `NAME` or `NAME@VERSION`.
    Npm(String),
    Git {
        url: Url,
        reference: String,
    },
    Folder(PathBuf),
}

impl Source {
    pub fn of_skills(text: &str, product_dir: Option<&Path>) -> Result<Self, Failure> {
        Self::parse(text, product_dir)?.ok_or_else(|| {
            failure!("`{text}` is not a source. Use npm:NAME, a git URL, OWNER/REPOSITORY or ./FOLDER.")
        })
    }

    pub fn of_package(package: &Package, product_dir: Option<&Path>) -> Result<Self, Failure> {
        Ok(match (Self::parse(&package.name, product_dir)?, &package.version) {
            (Some(source), _) => source,
            (None, version) => {
                Self::Npm(format!("{}@{}", package.name, version.as_deref().unwrap_or("latest")))
            }
        })
    }

    /// Equal for equal sources, from one release to the next.
    pub fn identity(&self) -> String {
        match self {
            Self::Npm(package) => format!("npm:{package}"),
            Self::Git { url, reference } => format!("{url}#{reference}"),
            Self::Folder(folder) => folder.display().to_string(),
        }
    }

    /// `None` is a bare name.
    fn parse(text: &str, product_dir: Option<&Path>) -> Result<Option<Self>, Failure> {
        Ok(Some(if let Some(package) = text.strip_prefix("npm:") {
            Self::Npm(package.into())
        } else if text.starts_with('/') {
            Self::Folder(text.into())
        } else if text.starts_with("./") || text.starts_with("../") {
            let product_dir = product_dir.ok_or_else(|| {
                failure!("`{text}` is relative, but this product has no folder. Give the full path.")
            })?;
            Self::Folder(std::path::absolute(product_dir.join(text))?)
        } else if text.contains(':') {
            Self::git(text.trim_start_matches("git+"))?
        } else if text.matches('/').count() == 1 && !text.starts_with('@') {
            Self::git(&format!("https://github.com/{text}"))?
        } else {
            return Ok(None);
        }))
    }

    fn git(text: &str) -> Result<Self, Failure> {
        let (url, reference) = text.split_once('#').unwrap_or((text, "HEAD"));
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "https" | "http" | "file"));
        let url = url.ok_or_else(|| failure!("Its git URL must begin with https://, http:// or file://."))?;
        if reference.is_empty() || reference.starts_with('-') {
            return Err(failure!("Put a branch, a tag or a commit after the # of its git URL."));
        }
        Ok(Self::Git { url, reference: reference.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_source_is_understood() {
        let read = |text| Source::of_skills(text, Some(Path::new("/product"))).ok().map(|it| it.identity());
        for (text, identity) in [
            ("npm:@vendor/skills@2", "npm:@vendor/skills@2"),
            ("vendor/example#v1", "https://github.com/vendor/example#v1"),
            ("git+https://git.example/a.git", "https://git.example/a.git#HEAD"),
            ("./vendor", "/product/vendor"),
        ] {
            assert_eq!(read(text).as_deref(), Some(identity));
        }
        for text in ["skills", "git@git.example:a.git", "ssh://git.example/a", "vendor/example#--all"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
