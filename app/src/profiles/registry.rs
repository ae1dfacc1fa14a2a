//! Loads each product's manifest and resolves it against the registered tools and panels.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use agentworks_manifest::{Manifest, Product, Prompt, Runtime};
use agentworks_sandbox::{Folder, ProjectPath};

use super::{BuiltInProduct, Command, ProductInfo, ProviderOption, options, source::Source};
use crate::{
    AppError, ErrorCode, Result,
    accounts::Actor,
    tools::{ToolGate, ToolRegistry},
};

/// A profile that is ready to run.
pub struct Profile {
    pub product: ProductInfo,
    pub version: u32,
    pub prompt: Prompt,
    pub runtime: Runtime,
    /// The default first. There is at least one.
    pub options: Vec<ProviderOption>,
    pub commands: Vec<Command>,
    pub tools: ToolGate,
    /// The product's library folders, unpacked.
    pub library: PathBuf,
}

impl Profile {
    pub fn open_library_file(&self, path: &ProjectPath) -> Result<File> {
        Ok(Folder::open(&self.library)?.open_file(path)?)
    }
}

pub struct ProfileRegistry(Vec<Arc<Profile>>);

impl ProfileRegistry {
    /// Adds a product for each folder in `products_dir`; one that is broken is logged and left out. Each
    /// product's library is unpacked under `library_root`.
    pub fn new(
        products: Vec<BuiltInProduct>,
        products_dir: Option<&Path>,
        library_root: &Path,
    ) -> Result<Self> {
        let mut tools = ToolRegistry::platform();
        for product in &products {
            (product.register_tools)(&mut tools);
        }
        let mut registry = Self(Vec::new());
        for product in products {
            let id = product.surface.product;
            let added = registry.add(&Source::BuiltIn(product), &tools, library_root);
            added.map_err(|problem| ErrorCode::Invalid.because(format!("{id}: {problem}")))?;
        }
        for folder in products_dir.map(product_folders).transpose()?.unwrap_or_default() {
            if let Err(problem) = registry.add(&Source::Folder(folder.clone()), &tools, library_root) {
                tracing::error!("The product in {} is left out: {problem}", folder.display());
            }
        }
        Ok(registry)
    }

    pub fn products(&self, _: &Actor) -> Vec<ProductInfo> {
        self.0.iter().map(|profile| profile.product.clone()).collect()
    }

    pub fn get(&self, _: &Actor, product: &str) -> Result<Arc<Profile>> {
        let profile = self.0.iter().find(|profile| profile.product.id == product);
        profile.cloned().ok_or_else(|| AppError::not_found("product"))
    }

    fn add(&mut self, source: &Source, tools: &ToolRegistry, library_root: &Path) -> Result<(), String> {
        let Product { manifest, prompt } =
            agentworks_manifest::load(|path| source.read(path)).map_err(|problems| problems.to_string())?;
        let Manifest { profile, branding, workspace, .. } = manifest;
        if self.0.iter().any(|known| known.product.id == profile.id) {
            return Err(format!("profile.id: there is a product named {} already", profile.id));
        }
        let (tools, options) = (ToolGate::new(tools, &profile)?, options::resolve(&profile.runtime)?);
        if let Some(panel) = workspace.panels.iter().find(|id| source.surface().panel(id).is_none()) {
            return Err(format!("workspace.panels: there is no panel named {panel}"));
        }

        let library = library_root.join(&profile.id);
        fs::create_dir_all(&library).map_err(|error| error.to_string())?;
        for name in &profile.runtime.workspace.library {
            let unpacked = source.unpack(name, &library.join(name));
            unpacked.map_err(|error| {
                format!("profile.runtime.workspace.library: {name} cannot be read: {error}")
            })?;
        }

        let command = |agentworks_manifest::Command { name, description, prompt, .. }| Command {
            name,
            description,
            prompt,
        };
        let commands = profile.commands.into_iter().map(command).collect();
        let product = ProductInfo {
            id: profile.id,
            name: profile.name,
            accent: branding.accent,
            tagline: branding.tagline,
            placeholder: branding.placeholder,
            panels: workspace.panels,
        };
        let (version, runtime) = (profile.version, profile.runtime);
        self.0.push(Arc::new(Profile {
            product,
            version,
            prompt,
            runtime,
            options,
            commands,
            tools,
            library,
        }));
        Ok(())
    }
}

fn product_folders(products_dir: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error| AppError::invalid(format!("{} cannot be read: {error}", products_dir.display()));
    let entries = fs::read_dir(products_dir).map_err(unreadable)?.flatten().map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = entries.filter(|folder| folder.join("product.yaml").exists()).collect();
    folders.sort();
    Ok(folders)
}
