//! The products that the server has now. One in a folder is read again when its files change.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
};

use agentworks_manifest::{Definition, FILE};

use super::{
    BrokenProduct, BuiltInProduct, Product, ProfileRegistry,
    product::Taken,
    source::{Source, Stamps},
};
use crate::{AppError, Result};

#[derive(Default)]
pub(super) struct Catalogue {
    products: RwLock<Vec<Arc<Product>>>,
    pub dir: Option<PathBuf>,
    folders: tokio::sync::Mutex<BTreeMap<PathBuf, Reading>>,
}

/// How the last reading of a folder went.
struct Reading {
    stamps: Stamps,
    problems: Option<String>,
}

impl Catalogue {
    pub fn of(dir: Option<PathBuf>) -> Result<Self> {
        let resolve = |dir: PathBuf| {
            let resolved = fs::read_dir(&dir).and_then(|_| fs::canonicalize(&dir));
            resolved.map_err(|error| AppError::invalid(format!("{} cannot be read: {error}", dir.display())))
        };
        Ok(Self { dir: dir.map(resolve).transpose()?, ..Self::default() })
    }

    pub fn products(&self) -> Vec<Arc<Product>> {
        self.products.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub async fn broken(&self) -> Vec<BrokenProduct> {
        let broken = |(folder, reading): (&PathBuf, &Reading)| {
            Some(BrokenProduct { folder: folder.display().to_string(), problems: reading.problems.clone()? })
        };
        self.folders.lock().await.iter().filter_map(broken).collect()
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Arc<Product>>)) {
        let mut products = self.products.write().unwrap_or_else(PoisonError::into_inner);
        change(&mut products);
        products.sort_by(|one, other| one.folder.cmp(&other.folder));
    }
}

impl ProfileRegistry {
    pub(super) async fn add_built_in(&self, product: BuiltInProduct) -> Result<()> {
        let (product, definitions) =
            Product::load(&Source::BuiltIn(product), &self.tools, &self.taken(None).await?, &self.scratch)
                .map_err(AppError::invalid)?;
        self.offer(product, definitions).await
    }

    /// Takes in what has changed in the products' folder. A product that is broken is reported; if it was whole
    /// before, it goes on as it was.
    pub async fn refresh(&self) -> Result<()> {
        let Some(dir) = &self.catalogue.dir else { return Ok(()) };
        let mut readings = self.catalogue.folders.lock().await;
        // An editor may remove product.yaml for a moment while it saves, so a product leaves only with its folder.
        if readings.extract_if(.., |folder, _| !folder.exists()).count() > 0 {
            self.catalogue.change(|products| {
                products.retain(|product| product.folder.as_deref().is_none_or(Path::exists))
            });
            // One of these may have lacked only an id that is free now.
            readings.retain(|_, reading| reading.problems.is_none());
        }
        for folder in product_folders(dir) {
            if readings.get(&folder).is_some_and(|reading| reading.stamps.are_current()) {
                continue;
            }
            let (taken, source) = (self.taken(Some(&folder)).await?, Source::at(folder.clone()));
            let (loaded, stamps) =
                (Product::load(&source, &self.tools, &taken, &self.scratch), source.into_stamps());
            let problems = match loaded {
                Ok((product, definitions)) => self.offer(product, definitions).await.map(|()| None)?,
                Err(problems) => {
                    tracing::error!("The product in {} cannot be loaded:\n{problems}", folder.display());
                    Some(problems)
                }
            };
            if problems.is_none() {
                readings.retain(|_, reading| reading.problems.is_none());
            }
            readings.insert(folder, Reading { stamps, problems });
        }
        Ok(())
    }

    /// A folder keeps its ids for as long as it holds a product, even a broken one.
    async fn taken(&self, own: Option<&Path>) -> Result<Taken> {
        let query = sqlx::query_as("SELECT id, folder FROM profiles WHERE folder IS NOT NULL AND ?");
        let rows: Vec<(String, String)> = query.bind(own.is_some()).fetch_all(&self.db).await?;
        let served = self.catalogue.dir.as_deref().map(product_folders).unwrap_or_default();
        let mut taken: Taken =
            rows.into_iter().map(|(id, folder)| (id, Some(PathBuf::from(folder)))).collect();
        taken.retain(|_, folder| {
            folder.as_ref().is_some_and(|folder| Some(&**folder) != own && served.contains(folder))
        });
        for product in self
            .catalogue
            .products()
            .iter()
            .filter(|product| own.is_none() || product.folder.as_deref() != own)
        {
            taken.extend(product.profile_ids.iter().map(|id| (id.clone(), product.folder.clone())));
        }
        Ok(taken)
    }

    /// A profile that has changed gets a new version, and so do those that are based on it.
    async fn offer(&self, product: Product, definitions: Vec<Definition>) -> Result<()> {
        let product = Arc::new(product);
        for definition in definitions {
            let id = definition.profile.id.clone();
            self.record(&product.info.id, None, definition).await?;
            self.follow_base(&product, &id).await?;
        }
        if let Some(folder) = &product.folder {
            let query = sqlx::query(
                "UPDATE profiles SET folder = iif(id IN (SELECT value FROM json_each(?2)), ?1, NULL) WHERE folder = ?1 OR id IN (SELECT value FROM json_each(?2))",
            );
            query
                .bind(folder.to_string_lossy())
                .bind(serde_json::to_string(&product.profile_ids)?)
                .execute(&self.db)
                .await?;
        }
        self.catalogue.change(|products| {
            products.retain(|other| other.folder.is_none() || other.folder != product.folder);
            products.push(product);
        });
        Ok(())
    }
}

/// The folder itself if it is a product, or else those in it.
pub fn product_folders(dir: &Path) -> Vec<PathBuf> {
    if dir.join(FILE).exists() {
        return vec![dir.into()];
    }
    let entries = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = entries.filter(|folder| folder.join(FILE).exists()).collect();
    folders.sort();
    folders
}
