//! Names a host, or a family of hosts, that an administrator allows.

use std::{fmt, net::Ipv6Addr, str::FromStr};

use url::{Host, Url};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "\"{0}\" is not a host. Write it like example.com, example.com:8080, *.example.com or 10.0.0.5, with no scheme or path"
)]
pub struct HostPatternError(String);

/// `host`, `host:port` or `*.domain`. Without a port it stands for every port.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostPattern {
    host: Host,
    /// Stands for the names below `host`, and not for `host` itself.
    below: bool,
    port: Option<u16>,
}

impl HostPattern {
    /// The host and port that `url` leads to, and no other port.
    pub fn of_url(url: &str) -> Result<Self, HostPatternError> {
        let target = Url::parse(url).ok().and_then(|url| Target::of_url(&url));
        target.map(Self::from).ok_or_else(|| HostPatternError(url.to_owned()))
    }

    pub(super) fn matches(&self, target: &Target) -> bool {
        let same_host = match (&self.host, &target.host) {
            (Host::Domain(domain), Host::Domain(name)) if self.below => is_below(name, domain),
            (ours, theirs) => ours == theirs,
        };
        same_host && self.port.is_none_or(|port| port == target.port)
    }
}

impl From<Target> for HostPattern {
    fn from(target: Target) -> Self {
        Self { host: target.host, below: false, port: Some(target.port) }
    }
}

impl FromStr for HostPattern {
    type Err = HostPatternError;

    fn from_str(text: &str) -> Result<Self, HostPatternError> {
        let parse = |text: &str| {
            if let Ok(address) = text.parse::<Ipv6Addr>() {
                return Some(Self { host: Host::Ipv6(address), below: false, port: None });
            }
            let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
                Some((host, port)) => (host, Some(port.parse().ok().filter(|port| *port != 0)?)),
                None => (text, None),
            };
            let (host, below) = host.strip_prefix("*.").map_or((host, false), |domain| (domain, true));
            let host = normal_host(host).filter(|host| !below || matches!(host, Host::Domain(_)))?;
            Some(Self { host, below, port })
        };
        parse(text.trim()).ok_or_else(|| HostPatternError(text.to_owned()))
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", if self.below { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(formatter, ":{port}"))
    }
}

/// Where a connection is asked to go.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub host: Host,
    pub port: u16,
}

impl Target {
    pub fn new(host: &str, port: u16) -> Option<Self> {
        Some(Self { host: normal_host(host)?, port })
    }

    pub fn of_url(url: &Url) -> Option<Self> {
        Self::new(url.host_str()?, url.port_or_known_default()?)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

pub(super) fn is_below(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
}

/// One spelling for each host: `0x7f.1` is an address, and `Example.com.` is `example.com`.
fn normal_host(text: &str) -> Option<Host> {
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    match Host::parse(text).ok()? {
        Host::Domain(name) => {
            let name = name.strip_suffix('.').unwrap_or(&name);
            name.split('.').all(is_label).then(|| Host::Domain(name.to_owned()))
        }
        address => Some(address),
    }
}
