//! A command's variables and limits. Each command here would end harmlessly even if its limit did not hold.
#![cfg(test)]

use std::{fs, time::Duration};

use agentworks_sandbox::{Egress, Finished, Limits, Sandbox};

const SMALL: Limits = Limits { memory_megabytes: 40, processes: 20, file_megabytes: 1 };

async fn shell(sandbox: &Sandbox, command: &str) -> Finished {
    sandbox.run("bash", ["-c", command], Duration::from_secs(30), 4000).await.unwrap()
}

async fn assert_ended(limits: Limits, command: &str, cause: &str) {
    let Finished { exit_code, stderr, .. } = shell(&Sandbox::new().limited_to(limits), command).await;
    assert_ne!(exit_code, Some(0));
    assert!(stderr.to_string().contains(&format!("The command was ended because it {cause}")), "{stderr}");
}

#[tokio::test]
async fn variables_of_any_name_arrive_unchanged_and_alone() {
    let given = [
        ("-u", ""),
        ("IFS", "x"),
        ("V0", "it's \"$HOME\" ${V1} \\ `id`\n#é"),
        ("_", " "),
        ("my key's \\${a}", "1"),
    ];
    let sandbox =
        given.iter().fold(Sandbox::new().limited(), |sandbox, (name, value)| sandbox.env(name, value));
    let listed = sandbox.run("env", ["-0"], Duration::from_secs(30), 4000).await.unwrap().stdout.to_string();
    let mut found: Vec<_> = listed.split_terminator('\0').map(|line| line.split_once('=').unwrap()).collect();
    found.retain(|(name, _)| !["HOME", "LANG", "PATH"].contains(name));
    assert_eq!(found, given);
}

#[tokio::test]
async fn a_secret_is_in_no_process_but_the_program() {
    let sandbox = Sandbox::new().with_proxy(Egress::default()).env("TOKEN", "hunter2");
    let child = sandbox.spawn("cat", ["-"]).await.unwrap();
    for part in ["environ", "cmdline"] {
        let text = fs::read_to_string(format!("/proc/{}/{part}", child.id().unwrap())).unwrap();
        assert!(!text.is_empty() && !text.contains("hunter2"), "{text}");
    }
    assert!(!format!("{sandbox:?}").contains("hunter2"));
    assert_eq!(
        shell(&sandbox, "echo $TOKEN; ls /proc/self/fd").await.stdout.to_string(),
        "hunter2\n0\n1\n2\n3\n"
    );
}

#[tokio::test]
async fn too_many_processes_end_a_command() {
    assert_ended(SMALL, "for _ in {1..30}; do sleep 10 & done; wait", "ran more than 20 processes").await;
}

#[tokio::test]
async fn memory_counts_over_all_processes_and_temporary_files() {
    let holders = "for _ in 1 2 3; do dd if=/dev/zero bs=20M count=1 | sleep 10 & done; wait";
    assert_ended(SMALL, holders, "used more than 40 MB").await;
    let roomy = Limits { file_megabytes: 100, ..SMALL };
    assert_ended(roomy, "head -c 50M /dev/zero >/tmp/a; sleep 10", "used more than 40 MB").await;
}

#[tokio::test]
async fn too_large_a_file_ends_a_command() {
    assert_ended(SMALL, "head -c 2M /dev/zero >/tmp/a", "wrote a file larger than 1 MB").await;
}

#[tokio::test]
async fn ffmpeg_and_node_work_within_the_usual_limits() {
    let node = fs::canonicalize(which::which("node").unwrap()).unwrap();
    let installation = node.ancestors().nth(2).unwrap();
    let sandbox = Sandbox::new().limited().read_only(installation, installation);
    let command = format!(
        "ffmpeg -v error -f lavfi -i testsrc=d=0.2 /tmp/a.mp4 && {} -p 'new WebAssembly.Memory({{initial: 1}}).grow(1)'",
        node.display()
    );
    let Finished { stdout, stderr, .. } = shell(&sandbox, &command).await;
    assert_eq!(format!("{stdout}{stderr}"), "1\n");
}
