//! All the services of a running server, wired together.

use std::{
    fs::{self, File},
    path::Path,
    sync::Arc,
};

use crate::{
    ErrorCode, Result, Store,
    accounts::Accounts,
    presentations::PresentationStore,
    profiles::{BuiltInProduct, ProfileRegistry},
    projects::Projects,
    providers::Providers,
    sessions::{EventLog, Limits, SessionManager},
};

#[derive(Clone)]
pub struct Platform {
    pub accounts: Arc<Accounts>,
    pub providers: Arc<Providers>,
    pub profiles: Arc<ProfileRegistry>,
    pub projects: Arc<Projects>,
    pub presentations: Arc<PresentationStore>,
    pub sessions: Arc<SessionManager>,
    _lock: Arc<File>,
}

impl Platform {
    /// Takes the state folder for this process, and ends the turns that the last one left running.
    /// Each folder in `products_dir` is a product too.
    pub async fn start(
        store: Store,
        products: Vec<BuiltInProduct>,
        products_dir: Option<&Path>,
        limits: Limits,
    ) -> Result<Self> {
        let lock = File::create(store.root().join("server.lock"))?;
        lock.try_lock().map_err(|_| {
            let root = store.root().display();
            ErrorCode::Conflict
                .because(format!("Another server is using {root}. Stop it, or use --state-root."))
        })?;
        for leftover in fs::read_dir(store.scratch_dir())? {
            let path = leftover?.path();
            if path.is_dir() { fs::remove_dir_all(path)? } else { fs::remove_file(path)? }
        }

        let log = Arc::new(EventLog::open(&store)?);
        log.end_interrupted_turns().await?;
        let profiles =
            Arc::new(ProfileRegistry::new(products, products_dir, &store.scratch_dir().join("library"))?);
        let providers = Arc::new(Providers::open(store.clone())?);
        let projects = Arc::new(Projects::new(store.clone(), profiles.clone()));
        let presentations = Arc::new(PresentationStore::new(projects.clone(), log.clone())?);
        let sessions =
            SessionManager::start(projects.clone(), providers.clone(), presentations.clone(), log, limits)
                .await?;
        Ok(Self {
            accounts: Arc::new(Accounts::new(store.db)),
            providers,
            profiles,
            projects,
            presentations,
            sessions: Arc::new(sessions),
            _lock: Arc::new(lock),
        })
    }
}
