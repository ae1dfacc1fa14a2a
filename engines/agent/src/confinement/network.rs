//! What an agent with tools of its own can reach.

use std::io;

use agentworks_sandbox::{Egress, HostPattern, Sandbox};

use crate::{Credential, Launch, OwnTools, cli::Cli};

/// The CLI and its tools are one tree of processes, so the tools can reach the model's service too.
pub fn through_proxy(
    sandbox: Sandbox,
    cli: &Cli,
    launch: &Launch,
    own_tools: &OwnTools,
) -> io::Result<Sandbox> {
    let usual = cli.hosts.iter().map(|host| format!("https://{host}"));
    let urls: Vec<String> = match &launch.credential {
        Credential::Key(key) if key.base_url.is_some() => vec![key.url().into()],
        Credential::Key(key) => usual.chain([key.url().into()]).collect(),
        Credential::CliLogin => usual.collect(),
    };
    let egress = urls
        .iter()
        .try_fold(own_tools.egress.clone(), |egress, url| {
            HostPattern::of_url(url).map(|host| Egress::allowing(egress, host))
        })
        .map_err(|_| io::Error::other("the address of the model's service has no host"))?;
    let mut sandbox = sandbox.with_proxy(egress).with_loopback_port(launch.tool_server.port);
    // Some clients never take a loopback address to a proxy.
    for port in urls.iter().filter_map(|url| loopback_port(url)) {
        sandbox = sandbox.with_loopback_port(port);
    }
    Ok(sandbox)
}

fn loopback_port(url: &str) -> Option<u16> {
    let url = reqwest::Url::parse(url).ok()?;
    // The sandbox may not listen on a lower one.
    url.port().filter(|port| *port >= 1024 && matches!(url.host_str(), Some("127.0.0.1" | "localhost")))
}
