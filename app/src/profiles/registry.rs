//! The products, and every version of every profile. This is the one place that decides who may use one.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use agentworks_manifest::{Definition, FILE, Report, Runtime};
use sqlx::SqlitePool;

use super::{BrokenProduct, BuiltInProduct, ProductInfo, ProviderOption, options, product::Product, source::Source};
use crate::{
    AppError, ErrorCode, Result, UserId,
    accounts::Actor,
    store::now,
    tools::{ToolGate, ToolRegistry},
};

/// A version of a profile, ready to run.
pub struct Profile {
    pub product: Arc<Product>,
    pub definition: Definition,
    /// The default first.
    pub options: Vec<ProviderOption>,
    pub tools: ToolGate,
}

impl Profile {
    pub fn id(&self) -> &str {
        &self.definition.profile.id
    }

    pub fn version(&self) -> u32 {
        self.definition.profile.version
    }

    pub fn runtime(&self) -> &Runtime {
        &self.definition.profile.runtime
    }
}

#[derive(sqlx::FromRow)]
pub(super) struct Record {
    pub id: String,
    pub product: String,
    pub owner_id: Option<UserId>,
    pub based_on: Option<String>,
    deleted: bool,
}

pub struct ProfileRegistry {
    pub(super) db: SqlitePool,
    pub(super) tools: ToolRegistry,
    products: Vec<Arc<Product>>,
    broken: Vec<BrokenProduct>,
    resolved: Mutex<HashMap<(String, u32), Arc<Profile>>>,
}

impl ProfileRegistry {
    /// Adds a product for each folder in `products_dir`; one that is broken is reported and left out. A profile
    /// that has changed since the last start gets a new version.
    pub async fn open(db: SqlitePool, built_in: Vec<BuiltInProduct>, products_dir: Option<&Path>, library_root: &Path) -> Result<Self> {
        let tools = ToolRegistry::with(&built_in);
        let mut registry = Self { db, tools, products: Vec::new(), broken: Vec::new(), resolved: Mutex::default() };
        let folders = products_dir.map(product_folders).transpose()?.unwrap_or_default();
        for source in built_in.into_iter().map(Source::BuiltIn).chain(folders.into_iter().map(Source::Folder)) {
            let taken: Vec<String> = registry.products.iter().flat_map(|product| product.profile_ids.clone()).collect();
            match (Product::load(&source, &registry.tools, &taken, library_root), source.folder()) {
                (Ok((product, definitions)), _) => {
                    for definition in definitions {
                        registry.record(&product.info.id, None, definition).await?;
                    }
                    registry.products.push(Arc::new(product));
                }
                (Err(problems), Some(folder)) => {
                    tracing::error!("The product in {} is left out:\n{problems}", folder.display());
                    registry.broken.push(BrokenProduct { folder: folder.display().to_string(), problems });
                }
                (Err(problems), None) => return Err(ErrorCode::Invalid.because(problems)),
            }
        }
        Ok(registry)
    }

    pub fn products(&self, actor: &Actor) -> Vec<ProductInfo> {
        self.granted(actor).map(|product| product.info.clone()).collect()
    }

    pub fn product(&self, actor: &Actor, id: &str) -> Result<Arc<Product>> {
        self.granted(actor).find(|product| product.info.id == id).cloned().ok_or_else(|| AppError::not_found("product"))
    }

    pub fn broken(&self, actor: &Actor) -> Result<Vec<BrokenProduct>> {
        actor.ensure_admin().map(|()| self.broken.clone())
    }

    /// The version that a new project gets.
    pub async fn latest(&self, actor: &Actor, id: &str) -> Result<Arc<Profile>> {
        let record = self.record_of(actor, id).await?;
        if !self.is_offered(actor, &record) {
            return Err(AppError::not_found("profile"));
        }
        self.version(actor, id, self.versions(id).await?.pop().unwrap_or_default()).await
    }

    /// Any version, also of a profile that has been deleted or has left its product.
    pub async fn version(&self, actor: &Actor, id: &str, version: u32) -> Result<Arc<Profile>> {
        let product = self.product(actor, &self.record_of(actor, id).await?.product)?;
        let resolved = || self.resolved.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(profile) = resolved().get(&(id.into(), version)) {
            return Ok(profile.clone());
        }
        let definition = self.definition(id, version).await?.ok_or_else(|| AppError::not_found("version"))?;
        // What a later release no longer has is left out, so that the project still opens.
        let report = &mut Report::default();
        let tools = ToolGate::new(&self.tools, &definition.profile, "", report);
        let options = options::resolve(&definition.profile.runtime, "", report);
        let profile = Arc::new(Profile { product, definition, options, tools });
        resolved().insert((id.into(), version), profile.clone());
        Ok(profile)
    }

    pub(super) fn granted(&self, actor: &Actor) -> impl Iterator<Item = &Arc<Product>> {
        self.products.iter().filter(move |product| actor.may_use(&product.info.id))
    }

    pub(super) fn is_offered(&self, actor: &Actor, record: &Record) -> bool {
        let has = |product: Arc<Product>| record.owner_id.is_some() || product.profile_ids.contains(&record.id);
        !record.deleted && self.product(actor, &record.product).is_ok_and(has)
    }

    /// Another user's profile does not exist, as far as the caller can tell.
    pub(super) async fn record_of(&self, actor: &Actor, id: &str) -> Result<Record> {
        let query = sqlx::query_as("SELECT * FROM profiles WHERE id = ? AND (owner_id IS NULL OR owner_id = ?)");
        query.bind(id).bind(actor.id()).fetch_optional(&self.db).await?.ok_or_else(|| AppError::not_found("profile"))
    }

    pub(super) async fn versions(&self, id: &str) -> Result<Vec<u32>> {
        let query = sqlx::query_scalar("SELECT version FROM profile_versions WHERE profile_id = ? ORDER BY version");
        Ok(query.bind(id).fetch_all(&self.db).await?)
    }

    /// Stores `definition` as the next version, unless it is the latest already. `owner` comes with the
    /// profile that theirs is based on.
    pub(super) async fn record(&self, product: &str, owner: Option<(&UserId, &str)>, mut definition: Definition) -> Result<()> {
        let (id, declared, (owner_id, based_on)) = (definition.profile.id.clone(), definition.profile.version, owner.unzip());
        let mut transaction = self.db.begin_with("BEGIN IMMEDIATE").await?;
        sqlx::query(
            "INSERT INTO profiles (id, product, owner_id, based_on) VALUES (?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET product = excluded.product, based_on = excluded.based_on",
        )
        .bind(&id)
        .bind(product)
        .bind(owner_id)
        .bind(based_on)
        .execute(&mut *transaction)
        .await?;
        let query = sqlx::query_scalar("SELECT definition FROM profile_versions WHERE profile_id = ? ORDER BY version DESC LIMIT 1");
        let latest: Option<String> = query.bind(&id).fetch_optional(&mut *transaction).await?;
        let latest: Option<Definition> = latest.as_deref().map(serde_json::from_str).transpose()?;
        let number = latest.as_ref().map_or(0, |latest| latest.profile.version);
        definition.profile.version = declared.max(number);
        if latest.as_ref() != Some(&definition) {
            definition.profile.version = declared.max(number + 1);
            sqlx::query("INSERT INTO profile_versions VALUES (?, ?, ?, ?)")
                .bind(&id)
                .bind(definition.profile.version)
                .bind(serde_json::to_string(&definition)?)
                .bind(now())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The first from `version` on: a project from before versions were kept names one that never was.
    async fn definition(&self, id: &str, version: u32) -> Result<Option<Definition>> {
        let query = sqlx::query_scalar("SELECT definition FROM profile_versions WHERE profile_id = ? AND version >= ? ORDER BY version LIMIT 1");
        let text: Option<String> = query.bind(id).bind(version).fetch_optional(&self.db).await?;
        Ok(text.as_deref().map(serde_json::from_str).transpose()?)
    }
}

/// The folder itself if it is a product, or else those in it.
fn product_folders(products_dir: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error| AppError::invalid(format!("{} cannot be read: {error}", products_dir.display()));
    let products_dir = fs::canonicalize(products_dir).map_err(unreadable)?;
    if products_dir.join(FILE).exists() {
        return Ok(vec![products_dir]);
    }
    let entries = fs::read_dir(&products_dir).map_err(unreadable)?.flatten().map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = entries.filter(|folder| folder.join(FILE).exists()).collect();
    folders.sort();
    Ok(folders)
}
