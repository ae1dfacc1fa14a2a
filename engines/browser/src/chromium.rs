//! Starts Chromium in the sandbox, with the DevTools pipe on its standard input and output.

use agentworks_sandbox::{Egress, Sandbox, chromium};
use tokio::process::Child;

use crate::BrowserError;

/// Chromium expects its pipe on descriptors 3 and 4.
const START: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#;

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // Our sandbox is around it, and Chromium's own cannot start in there.
    "--no-sandbox",
    "--no-zygote",
    // The sandbox's `/tmp` vanishes with it.
    "--user-data-dir=/tmp/profile",
    "--disk-cache-size=33554432",
    // Chromium would otherwise skip the proxy for loopback addresses.
    "--proxy-bypass-list=<-loopback>",
    "--disable-quic",
    // Only pages make requests.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-breakpad",
    "--no-first-run",
    "--no-pings",
    "--disable-gpu",
    "--mute-audio",
    "--hide-scrollbars",
    "--window-size=1280,800",
];

pub async fn start(egress: Egress) -> Result<Child, BrowserError> {
    let program = chromium()?;
    let sandbox = Sandbox::new().with_program(&program).with_proxy(egress).limited();
    let proxy = format!("--proxy-server={}", Sandbox::proxy_url());
    let shell = ["-c".as_ref(), START.as_ref(), "sh".as_ref(), program.as_os_str(), proxy.as_ref()];
    Ok(sandbox.spawn("/bin/sh", shell.into_iter().chain(FLAGS.iter().map(AsRef::as_ref))).await?)
}
