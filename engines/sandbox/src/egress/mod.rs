//! The rule for what may be reached on an agent's behalf.

mod fetch;
mod pattern;
pub(crate) mod proxy;
mod public;
#[cfg(test)]
mod tests;

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

pub use fetch::{FetchError, Fetched};
pub(crate) use pattern::Target;
pub use pattern::{HostPattern, HostPatternError};
use public::{is_public_address, is_public_name};
use tokio::{net::lookup_host, time::timeout};
use url::Host;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Which hosts may be reached. The default is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Egress {
    public: bool,
    allowed: Vec<HostPattern>,
}

impl Egress {
    /// The public internet, and the `allowed` hosts wherever they are.
    pub fn public(allowed: &[HostPattern]) -> Self {
        Self { public: true, allowed: allowed.to_vec() }
    }

    pub fn only(allowed: &[HostPattern]) -> Self {
        Self { public: false, allowed: allowed.to_vec() }
    }

    pub fn allowing(mut self, host: HostPattern) -> Self {
        self.allowed.push(host);
        self
    }

    /// The whole rule. With no `addresses` yet, it says whether the name may be looked up.
    fn permits(&self, target: &Target, addresses: &[IpAddr]) -> bool {
        let public_host = match &target.host {
            Host::Domain(name) => is_public_name(name),
            Host::Ipv4(address) => is_public_address((*address).into()),
            Host::Ipv6(address) => is_public_address((*address).into()),
        };
        self.allowed.iter().any(|pattern| pattern.matches(target))
            || (self.public && public_host && addresses.iter().copied().all(is_public_address))
    }

    /// The addresses of `target`, judged. Connect to these: a second look-up could answer otherwise.
    async fn resolve(&self, target: &Target) -> Result<Vec<SocketAddr>, FetchError> {
        let refused = || FetchError::Refused(target.to_string());
        // A look-up is itself a message to the outside.
        if !self.permits(target, &[]) {
            return Err(refused());
        }
        let addresses =
            look_up(&target.host).await.map_err(|error| FetchError::unreachable(target, &error))?;
        if !self.permits(target, &addresses) {
            return Err(refused());
        }
        Ok(addresses.into_iter().map(|address| SocketAddr::new(address, target.port)).collect())
    }
}

async fn look_up(host: &Host) -> io::Result<Vec<IpAddr>> {
    Ok(match host {
        Host::Ipv4(address) => vec![(*address).into()],
        Host::Ipv6(address) => vec![(*address).into()],
        // RFC 6761 keeps these names from the name servers.
        Host::Domain(name) if name == "localhost" || pattern::is_below(name, "localhost") => {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        }
        Host::Domain(name) => {
            let found = timeout(CONNECT_TIMEOUT, lookup_host((name.as_str(), 0))).await??;
            found.map(|address| address.ip()).collect()
        }
    })
}
