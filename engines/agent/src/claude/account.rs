//! Testing an API key, and the CLI's own sign-in.

use std::{fs, io, path::Path, time::Duration};

use reqwest::{Client, StatusCode, redirect};
use secrecy::{ExposeSecret, SecretString};

use super::{PROGRAM, sandbox};
use crate::LaunchError;

const DEFAULT_BASE_URL: &str = "https://api.anthropic.com";

#[derive(Debug, PartialEq)]
pub enum KeyTest {
    Accepted,
    Rejected,
    /// The service did not say either way, for the reason given.
    Inconclusive(String),
}

/// Anthropic's terms do not let a product collect or relay these.
pub fn is_subscription_token(key: &SecretString) -> bool {
    ["sk-ant-oat", "sk-ant-ort", "sk-ant-sid"].iter().any(|prefix| key.expose_secret().starts_with(prefix))
}

/// Lists one model, which needs a valid key and costs nothing.
pub async fn test_key(key: &SecretString, base_url: Option<&str>) -> KeyTest {
    // An error here only means that a provider is installed already.
    #[expect(deprecated, reason = "the alternative, aws-lc, is a long C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let request = async {
        // A redirect would carry the key to another host.
        let client = Client::builder().redirect(redirect::Policy::none()).no_proxy().build()?;
        client
            .get(format!("{}/v1/models?limit=1", base_url.unwrap_or(DEFAULT_BASE_URL)))
            .header("x-api-key", key.expose_secret())
            .header("anthropic-version", "2023-06-01")
            .timeout(Duration::from_secs(10))
            .send()
            .await
    };
    match request.await.map(|response| response.status()) {
        Ok(status) if status.is_success() => KeyTest::Accepted,
        Ok(StatusCode::UNAUTHORIZED) => KeyTest::Rejected,
        Ok(status) => KeyTest::Inconclusive(format!("the service answered {status}")),
        Err(_) => KeyTest::Inconclusive("the service could not be reached".into()),
    }
}

/// Runs the CLI's own sign-in on the caller's terminal, and returns whether it succeeded.
pub async fn sign_in(config_dir: &Path) -> Result<bool, LaunchError> {
    let mut child = sandbox(config_dir)?.with_terminal().spawn(PROGRAM, ["auth", "login"]).await?;
    Ok(child.wait().await?.success())
}

/// Deletes, unread, what the CLI's own sign-in stored. Conversations in the folder stay.
pub fn forget_sign_in(config_dir: &Path) -> io::Result<()> {
    match fs::remove_file(config_dir.join(".credentials.json")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
