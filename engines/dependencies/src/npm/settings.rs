//! The host's npm settings. They are read here because npm will not print the credentials among them.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::{Certificate, Client, NoProxy, Proxy, Url};

use crate::error::{Failure, failure};

/// Settings that decide what is installed, and hold nothing secret.
const POLICY: &[&str] = &["before", "engine-strict", "ignore-scripts", "legacy-peer-deps", "min-release-age"];

#[derive(Clone, Default)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// The global file, then the user's, then the environment. Later ones win.
    pub fn of_host(node: &Path) -> Self {
        let variables: BTreeMap<String, String> = env::vars_os()
            .filter_map(|(name, value)| {
                Some((
                    key_of_variable(name.to_str()?)?,
                    value.into_string().ok().filter(|it| !it.is_empty())?,
                ))
            })
            .collect();
        let file = |key, default: Option<PathBuf>| variables.get(key).map(PathBuf::from).or(default);
        let global = file("globalconfig", node.ancestors().nth(2).map(|prefix| prefix.join("etc/npmrc")));
        let user = file("userconfig", env::home_dir().map(|home| home.join(".npmrc")));
        let mut settings = Self::default();
        let ordinary = [
            ("https-proxy", ["https_proxy", "HTTPS_PROXY"]),
            ("proxy", ["http_proxy", "HTTP_PROXY"]),
            ("noproxy", ["no_proxy", "NO_PROXY"]),
        ];
        for (key, names) in ordinary {
            settings.0.extend(names.iter().find_map(|name| env::var(name).ok()).map(|it| (key.into(), it)));
        }
        settings.0.extend(env::var("NODE_EXTRA_CA_CERTS").ok().map(|file| ("cafile".into(), file)));
        for file in [global, user].into_iter().flatten() {
            settings.0.extend(Self::of_file(&file).0);
        }
        settings.0.extend(variables);
        settings
    }

    pub fn of_file(file: &Path) -> Self {
        Self::parse(&fs::read_to_string(file).unwrap_or_default(), |name| env::var(name).ok())
    }

    fn parse(text: &str, variable: impl Fn(&str) -> Option<String>) -> Self {
        let mut settings = BTreeMap::<String, String>::new();
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';']));
        for (key, value) in lines.filter_map(|line| line.split_once('=')) {
            let (key, value) = (expand(key.trim(), &variable), expand(&unquote(value.trim()), &variable));
            match key.strip_suffix("[]") {
                Some(list) => settings.entry(list.into()).or_default().extend([&value, "\n"]),
                None => drop(settings.insert(key, value)),
            }
        }
        Self(settings)
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !matches!(*value, "" | "null" | "false"))
    }

    pub fn policy(&self) -> String {
        POLICY.iter().filter_map(|key| Some(format!("{key}={}\n", self.get(key)?))).collect()
    }

    pub fn allows_scripts(&self) -> bool {
        self.get("ignore-scripts").is_none()
    }

    /// `registry` and each `@scope:registry`.
    pub fn registries(&self) -> Result<Vec<(&str, Url)>, Failure> {
        let main = ("registry", self.get("registry").unwrap_or("https://registry.npmjs.org/"));
        let scopes = self.0.iter().filter(|(key, _)| key.starts_with('@') && key.ends_with(":registry"));
        let all = [main].into_iter().chain(scopes.map(|(key, url)| (key.as_str(), url.as_str())));
        all.map(|(key, url)| match Url::parse(url) {
            Ok(url) if url.has_host() => Ok((key, url)),
            _ => Err(failure!("npm's setting `{key}` is not a URL. Correct it with: npm config edit")),
        })
        .collect()
    }

    /// The `Authorization` header from the credentials whose `//host/path` is nearest to `url`.
    pub fn authorization(&self, url: &Url) -> Option<String> {
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let address = format!("//{}{port}{}", url.host_str()?, url.path());
        let prefixes = address.rmatch_indices('/').flat_map(|(end, _)| [&address[..=end], &address[..end]]);
        prefixes.filter(|prefix| prefix.len() > 2).find_map(|prefix| {
            let get = |key| self.get(&format!("{prefix}:{key}"));
            if let Some(token) = get("_authToken") {
                return Some(format!("Bearer {token}"));
            }
            let pair = get("_auth").map(str::to_owned).or_else(|| {
                let password = BASE64_STANDARD.decode(get("_password")?).ok()?;
                Some(BASE64_STANDARD.encode([get("username")?.as_bytes(), b":", &password].concat()))
            });
            Some(format!("Basic {}", pair?))
        })
    }

    pub fn certificates(&self) -> String {
        let file = self.get("cafile").and_then(|file| fs::read_to_string(file).ok());
        format!("{}\n{}", self.get("ca").unwrap_or_default(), file.unwrap_or_default())
    }

    /// A client that reaches registries as npm on the host would.
    pub fn client(&self) -> reqwest::Result<Client> {
        #[expect(deprecated, reason = "the alternative, aws-lc, is a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut client = Client::builder()
            .no_proxy()
            .connect_timeout(Duration::from_secs(10))
            .read_timeout(Duration::from_secs(60))
            .tls_certs_merge(Certificate::from_pem_bundle(self.certificates().as_bytes())?);
        if let Some(proxy) = self.get("https-proxy").or(self.get("proxy")) {
            let exceptions =
                self.get("noproxy").and_then(|hosts| NoProxy::from_string(&hosts.replace('\n', ",")));
            client = client.proxy(Proxy::all(proxy)?.no_proxy(exceptions));
        }
        client.build()
    }
}

fn key_of_variable(name: &str) -> Option<String> {
    let (prefix, key) = name.split_at_checked("npm_config_".len())?;
    let key = if key.starts_with("//") { key.into() } else { key.to_lowercase().replace('_', "-") };
    prefix.eq_ignore_ascii_case("npm_config_").then_some(key)
}

fn unquote(value: &str) -> String {
    if value.starts_with(['"', '\'']) {
        serde_json::from_str(value).unwrap_or_else(|_| value.trim_matches(['"', '\'']).into())
    } else {
        value.split([';', '#']).next().unwrap_or_default().trim_end().into()
    }
}

fn expand(text: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = text.split("${");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| match part.split_once('}') {
        Some((name, rest)) => text + &variable(name.trim_end_matches('?')).unwrap_or_default() + rest,
        None => text + "${" + part,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_only_where_they_were_set_for() {
        let text = "//a.example/:_authToken=${TOKEN} ; mine\r\n//a.example/team/:username=me\n\
                    //a.example/team/:_password=\"cHc=\"\n#//b.example/:_authToken=old";
        let settings = Settings::parse(text, |name| (name == "TOKEN").then(|| "secret".into()));
        let header = |url| settings.authorization(&Url::parse(url).unwrap());
        assert_eq!(header("https://a.example/teams/x").as_deref(), Some("Bearer secret"));
        assert_eq!(header("https://a.example/team/x").as_deref(), Some("Basic bWU6cHc="));
        assert_eq!([header("https://a.example:8443/x"), header("https://b.example/x")], [None, None]);
    }
}
