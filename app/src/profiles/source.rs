//! Where a product's files are: in the binary, or in a folder of the administrator's.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use include_dir::Dir;

use crate::{tools::ToolRegistry, ui::Surface};

/// A product that is compiled into the binary.
pub struct BuiltInProduct {
    /// The text of `product.yaml`.
    pub manifest: &'static str,
    /// The product's folders, by name.
    pub folders: &'static [(&'static str, &'static Dir<'static>)],
    pub register_tools: fn(&mut ToolRegistry),
    pub surface: Surface,
}

impl BuiltInProduct {
    fn folder(&self, name: &str) -> Option<&'static Dir<'static>> {
        self.folders.iter().find(|(known, _)| *known == name).map(|(_, folder)| *folder)
    }
}

pub(super) enum Source {
    BuiltIn(BuiltInProduct),
    Folder(PathBuf),
}

impl Source {
    pub fn read(&self, path: &str) -> Option<String> {
        match (self, path.split_once('/')) {
            (Self::Folder(folder), _) => fs::read_to_string(folder.join(path)).ok(),
            (Self::BuiltIn(product), Some((folder, rest))) => {
                product.folder(folder)?.get_file(rest)?.contents_utf8().map(String::from)
            }
            (Self::BuiltIn(product), None) => (path == "product.yaml").then(|| product.manifest.into()),
        }
    }

    /// Copies the folder `name` to `target`, which does not exist yet.
    pub fn unpack(&self, name: &str, target: &Path) -> io::Result<()> {
        match self {
            Self::Folder(folder) => copy_folder(&folder.join(name), target),
            Self::BuiltIn(product) => {
                fs::create_dir(target)?;
                product.folder(name).ok_or(io::ErrorKind::NotFound)?.extract(target)
            }
        }
    }

    pub fn surface(&self) -> Surface {
        match self {
            Self::BuiltIn(product) => product.surface,
            Self::Folder(_) => Surface::PLAIN,
        }
    }
}

fn copy_folder(source: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir(target)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        let (from, to) = (entry.path(), target.join(entry.file_name()));
        if entry.file_type()?.is_dir() { copy_folder(&from, &to)? } else { fs::copy(from, to).map(drop)? }
    }
    Ok(())
}
