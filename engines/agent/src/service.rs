//! The services that run models, and testing a key with one.

use std::{sync::LazyLock, time::Duration};

use reqwest::{Client, StatusCode, redirect};
use secrecy::{ExposeSecret, SecretString};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Service {
    Anthropic,
    OpenAi,
    /// Any server with OpenAI's Chat Completions API, such as Ollama, llama.cpp or OpenRouter.
    Compatible,
    Google,
    Cursor,
}

#[derive(Clone, Debug)]
pub struct Key {
    pub service: Service,
    /// Empty for a server that asks for none.
    pub secret: SecretString,
    /// As [`Service::normalise`] gives it. `None` is the service's own address.
    pub base_url: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum KeyTest {
    /// With the models that the service listed.
    Accepted(Vec<String>),
    Rejected,
    /// The service did not say either way, for the reason given.
    Inconclusive(String),
}

impl Service {
    pub fn id(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Compatible => "openai-compatible",
            Self::Google => "google",
            Self::Cursor => "cursor",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "Anthropic",
            Self::OpenAi => "OpenAI",
            Self::Compatible => "OpenAI-compatible server",
            Self::Google => "Google",
            Self::Cursor => "Cursor",
        }
    }

    /// An address as the service's clients want it: OpenAI's with the version, the others' without. People
    /// write it either way.
    pub fn normalise(self, url: &str) -> String {
        let url = url.trim_end_matches('/');
        let has_path = url.split_once("://").is_some_and(|(_, rest)| rest.contains('/'));
        match self {
            Self::OpenAi | Self::Compatible if has_path => url.trim_end_matches("/chat/completions").into(),
            Self::OpenAi | Self::Compatible => format!("{url}/v1"),
            Self::Anthropic | Self::Google | Self::Cursor => {
                url.trim_end_matches("/v1").trim_end_matches("/v1beta").into()
            }
        }
    }
}

impl Key {
    /// With no slash at the end.
    pub fn url(&self) -> &str {
        self.base_url.as_deref().unwrap_or(match self.service {
            Service::Anthropic => "https://api.anthropic.com",
            Service::OpenAi | Service::Compatible => "https://api.openai.com/v1",
            Service::Google => "https://generativelanguage.googleapis.com",
            Service::Cursor => "https://api.cursor.com",
        })
    }

    /// Lists the models, which needs a valid key and costs nothing.
    pub async fn test(&self) -> KeyTest {
        let (url, secret) = (self.url(), self.secret.expose_secret());
        let Ok(client) = client() else { return KeyTest::Inconclusive("no request could be made".into()) };
        let request = match self.service {
            Service::Anthropic => client
                .get(format!("{url}/v1/models"))
                .header("x-api-key", secret)
                .header("anthropic-version", "2023-06-01"),
            Service::OpenAi | Service::Compatible => client.get(format!("{url}/models")).bearer_auth(secret),
            Service::Google => client.get(format!("{url}/v1beta/models")).header("x-goog-api-key", secret),
            Service::Cursor => {
                return KeyTest::Inconclusive("Cursor tests a key only when it is used".into());
            }
        };
        let Ok(response) = request.timeout(Duration::from_secs(10)).send().await else {
            return KeyTest::Inconclusive("the service could not be reached".into());
        };
        match response.status() {
            status if status.is_success() => {
                let list: serde_json::Value = response.json().await.unwrap_or_default();
                let models = list["data"].as_array().into_iter().flatten();
                KeyTest::Accepted(models.filter_map(|model| Some(model["id"].as_str()?.to_owned())).collect())
            }
            StatusCode::UNAUTHORIZED => KeyTest::Rejected,
            StatusCode::BAD_REQUEST if self.service == Service::Google => KeyTest::Rejected,
            status => KeyTest::Inconclusive(format!("the service answered {status}")),
        }
    }
}

/// Anthropic's terms do not let a product collect or relay these.
pub fn is_subscription_token(key: &SecretString) -> bool {
    ["sk-ant-oat", "sk-ant-ort", "sk-ant-sid"].iter().any(|prefix| key.expose_secret().starts_with(prefix))
}

/// The one HTTP client, so that all conversations share its connections and certificates.
pub(crate) fn client() -> Result<&'static Client, &'static reqwest::Error> {
    static CLIENT: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| {
        // An error here only means that a provider is installed already.
        #[expect(deprecated, reason = "the alternative, aws-lc, is a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Client::builder()
            // A redirect would carry the key to another host.
            .redirect(redirect::Policy::none())
            .no_proxy()
            .connect_timeout(Duration::from_secs(4))
            // With HTTP/2 all replies share one connection, and those past its limit wait for others to end.
            .http1_only()
            // A compressor holds words back.
            .no_gzip()
            .build()
    });
    CLIENT.as_ref()
}

#[cfg(test)]
mod tests {
    use super::Service::*;

    #[test]
    fn an_address_may_be_written_with_its_version_or_without() {
        for url in ["http://host:1", "http://host:1/", "http://host:1/v1", "http://host:1/v1/"] {
            assert_eq!(
                [Anthropic.normalise(url), Compatible.normalise(url)],
                ["http://host:1", "http://host:1/v1"]
            );
        }
        assert_eq!(Compatible.normalise("https://host/api/v4/chat/completions"), "https://host/api/v4");
    }
}
