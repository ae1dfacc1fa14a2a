//! Loads each product's manifest and resolves it against the registered tools and panels.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
};

use agentworks_manifest::{Manifest, Need, Product, Prompt, Runtime};
use agentworks_sandbox::{Folder, ProjectPath};
use include_dir::Dir;

use super::ProductInfo;
use crate::{
    AppError, ErrorCode, Result,
    accounts::Actor,
    providers::CLAUDE_CODE,
    tools::{ToolGate, ToolRegistry},
    ui::Surface,
};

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

    fn read(&self, path: &str) -> Option<String> {
        let text = match path.split_once('/') {
            Some((folder, rest)) => self.folder(folder)?.get_file(rest)?.contents_utf8(),
            None => (path == "product.yaml").then_some(self.manifest),
        };
        text.map(String::from)
    }
}

/// A profile that is ready to run.
pub struct Profile {
    pub product: ProductInfo,
    pub version: u32,
    pub prompt: Prompt,
    pub runtime: Runtime,
    pub tools: ToolGate,
    /// The product's library folders, unpacked.
    pub library: PathBuf,
}

impl Profile {
    pub fn open_library_file(&self, path: &ProjectPath) -> Result<File> {
        Ok(Folder::open(&self.library)?.open_file(path)?)
    }

    pub fn provider(&self) -> &str {
        self.runtime.provider.as_deref().unwrap_or(CLAUDE_CODE)
    }
}

pub struct ProfileRegistry(Vec<Arc<Profile>>);

impl ProfileRegistry {
    /// Unpacks each product's library under `library_root`.
    pub fn new(products: Vec<BuiltInProduct>, library_root: &Path) -> Result<Self> {
        let mut tools = ToolRegistry::platform();
        for product in &products {
            (product.register_tools)(&mut tools);
        }
        let profiles = products.iter().map(|product| resolve(product, &tools, library_root).map(Arc::new));
        profiles.collect::<Result<_>>().map(Self)
    }

    pub fn products(&self, _: &Actor) -> Vec<ProductInfo> {
        self.0.iter().map(|profile| profile.product.clone()).collect()
    }

    pub fn get(&self, _: &Actor, product: &str) -> Result<Arc<Profile>> {
        let profile = self.0.iter().find(|profile| profile.product.id == product);
        profile.cloned().ok_or_else(|| AppError::not_found("product"))
    }
}

fn resolve(source: &BuiltInProduct, tools: &ToolRegistry, library_root: &Path) -> Result<Profile> {
    let broken =
        |problem: String| ErrorCode::Invalid.because(format!("{}: {problem}", source.surface.product));
    let Product { manifest, prompt } = agentworks_manifest::load(|path| source.read(path))
        .map_err(|problems| broken(problems.to_string()))?;
    let Manifest { profile, branding, workspace, .. } = manifest;
    let tools = ToolGate::new(tools, &profile).map_err(broken)?;

    if let Some(panel) = workspace.panels.iter().find(|id| source.surface.panel(id).is_none()) {
        return Err(broken(format!("workspace.panels: there is no panel named {panel}")));
    }
    if let Some(provider) = profile.runtime.provider.as_ref().filter(|id| *id != CLAUDE_CODE) {
        return Err(broken(format!("profile.runtime.provider: there is no provider named {provider}")));
    }
    if profile.runtime.capabilities.raw_terminal == Need::Required {
        return Err(broken("profile.runtime.capabilities: no provider has a raw terminal".into()));
    }

    let library = library_root.join(&profile.id);
    fs::create_dir_all(&library)?;
    for name in &profile.runtime.workspace.library {
        let missing =
            || broken(format!("profile.runtime.workspace.library: there is no folder named {name}"));
        fs::create_dir(library.join(name))?;
        source.folder(name).ok_or_else(missing)?.extract(library.join(name))?;
    }

    let product = ProductInfo {
        id: profile.id,
        name: profile.name,
        accent: branding.accent,
        tagline: branding.tagline,
        placeholder: branding.placeholder,
        panels: workspace.panels,
    };
    Ok(Profile { product, version: profile.version, prompt, runtime: profile.runtime, tools, library })
}
