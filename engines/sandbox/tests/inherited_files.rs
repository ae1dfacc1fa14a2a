//! A binary of its own, because the file must be open before the process starts its first sandbox.
#![cfg(test)]

use std::{os::fd::AsRawFd, time::Duration};

use agentworks_sandbox::Sandbox;

#[tokio::test]
async fn a_file_left_open_by_what_started_the_server_is_closed_in_a_sandbox() {
    // Unlike the standard library's handles, a plain duplicate stays open across `exec`.
    let left_open = rustix::io::dup(tempfile::tempfile().unwrap()).unwrap();
    let probe = format!("test -e /proc/self/fd/{} && echo open || echo closed", left_open.as_raw_fd());

    let finished = Sandbox::new().run("bash", ["-c", &probe], Duration::from_secs(20), 100).await.unwrap();

    assert_eq!(finished.stdout.to_string(), "closed\n");
}
