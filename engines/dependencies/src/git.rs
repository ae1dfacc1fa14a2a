//! Checks out one commit of a repository.

use std::{fs, path::Path};

use agentworks_sandbox::{Egress, HostPattern, Sandbox};
use reqwest::Url;

use crate::{
    error::{Failure, failure},
    step,
};

/// Simple servers have no shallow fetch, and none can look up a shortened commit: those get the whole history.
const CHECK_OUT: &str = r#"
set -e
git() { command git -c http.lowSpeedLimit=1 -c http.lowSpeedTime=30 "$@"; }
git config --global safe.directory '*'
git init -q .
if git fetch -q --depth 1 "$URL" "$1" 2>/dev/null; then
  git checkout -q --detach FETCH_HEAD
else
  git fetch -q --update-head-ok --tags "$URL" '+refs/heads/*:refs/heads/*' '+HEAD:refs/default'
  [ "$1" != HEAD ] || set -- refs/default
  commit=$(git rev-parse -q --verify "$1^{commit}") || { echo "It has no branch, tag or commit $1." >&2; exit 1; }
  git checkout -q --force --detach "$commit"
fi
git rev-parse HEAD
rm -rf .git
"#;

/// Returns the commit.
pub async fn check_out(url: &Url, reference: &str, into: &Path, egress: &Egress) -> Result<String, Failure> {
    if which::which_in("git", Some("/usr/local/bin:/usr/bin:/bin"), "/").is_err() {
        return Err(failure!("It needs git. Install that with: sudo apt-get install git"));
    }
    fs::create_dir(into)?;
    let sandbox = Sandbox::new().limited().writable(into, "/source").working_dir("/source");
    let sandbox = if url.scheme() == "file" {
        let folder = url.to_file_path().ok().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| failure!("There is no repository at {url}. Correct the URL."))?;
        sandbox.read_only(folder, "/repository").env("URL", "file:///repository")
    } else {
        let host =
            HostPattern::of_url(url.as_str()).map_err(|_| failure!("Correct the host in its git URL."))?;
        // The URL may hold a password, so it is no argument of ours.
        sandbox.with_proxy(egress.clone().allowing(host)).env("URL", url.as_str())
    };
    let sandbox = sandbox.env("GIT_TERMINAL_PROMPT", "0");
    let words = ("Fetching the repository", "Check its URL, and that this machine can reach it.");
    Ok(step::run(&sandbox, "sh", &["-c", CHECK_OUT, "sh", reference], words).await?.trim().into())
}
