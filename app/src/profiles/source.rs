//! Where a product's files are: in the binary, or in a folder of the administrator's.

use std::{
    cell::RefCell,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use include_dir::Dir;

use crate::{store::copy_folder, tools::ToolRegistry, ui::Surface};

/// More than the loader takes, so that it can refuse a large file without all of it being read.
const MAX_READ_BYTES: u64 = 2 << 20;

/// A product that is compiled into the binary.
#[derive(Clone, Copy)]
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
    Folder(PathBuf, RefCell<Stamps>),
}

/// Files as they were when they were read, or were found missing.
#[derive(Default)]
pub(super) struct Stamps(Vec<(PathBuf, Stamp)>);

type Stamp = Option<(SystemTime, u64)>;

impl Stamps {
    pub fn are_current(&self) -> bool {
        self.0.iter().all(|(path, then)| stamp(path) == *then)
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Source {
    pub fn at(folder: PathBuf) -> Self {
        Self::Folder(folder, RefCell::default())
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        match (self, path.split_once('/')) {
            (Self::Folder(..), _) => {
                let (file, mut bytes) = (self.watched(path).filter(|file| file.is_file())?, Vec::new());
                fs::File::open(file).ok()?.take(MAX_READ_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
            }
            (Self::BuiltIn(product), Some((folder, rest))) => {
                Some(product.folder(folder)?.get_file(rest)?.contents().into())
            }
            (Self::BuiltIn(product), None) => (path == "product.yaml").then(|| product.manifest.into()),
        }
    }

    pub fn has_folder(&self, name: &str) -> bool {
        match self {
            Self::Folder(..) => self.watched(name).is_some_and(|folder| folder.is_dir()),
            Self::BuiltIn(product) => product.folder(name).is_some(),
        }
    }

    pub fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Folder(folder, _) => Some(folder.clone()),
            Self::BuiltIn(_) => None,
        }
    }

    pub fn into_stamps(self) -> Stamps {
        match self {
            Self::Folder(_, stamps) => stamps.into_inner(),
            Self::BuiltIn(_) => Stamps::default(),
        }
    }

    /// Copies the folder `name` to `target`, which does not exist yet.
    pub fn unpack(&self, name: &str, target: &Path) -> io::Result<()> {
        match self {
            Self::Folder(folder, _) => copy_folder(&folder.join(name), target),
            Self::BuiltIn(product) => {
                fs::create_dir(target)?;
                product.folder(name).ok_or(io::ErrorKind::NotFound)?.extract(target)
            }
        }
    }

    pub fn surface(&self) -> Surface {
        match self {
            Self::BuiltIn(product) => product.surface,
            Self::Folder(..) => Surface::PLAIN,
        }
    }

    fn watched(&self, path: &str) -> Option<PathBuf> {
        let Self::Folder(folder, stamps) = self else { return None };
        let path = folder.join(path);
        stamps.borrow_mut().0.push((path.clone(), stamp(&path)));
        Some(path)
    }
}
