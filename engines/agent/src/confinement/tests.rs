//! With a shell in place of a CLI, since one that is signed in would call its real service.

use std::{os::unix::fs::symlink, sync::Arc, time::Duration};

use super::*;
use crate::{Key, Policy, Service, ToolServer, Tools, cli::SignIn};

const SHELL: Cli = Cli {
    name: "A shell",
    command: "sh",
    setting: "AGENTWORKS_TEST_SHELL",
    install: "",
    environment: &[],
    sign_in: Some(SignIn { arguments: &[], file: "sign-in" }),
    hosts: &[],
};

async fn run(root: &Path, credential: Credential, script: &str) -> Option<i32> {
    let own_tools = OwnTools {
        workspace: root.join("project"),
        read_only: Vec::new(),
        may_write: true,
        egress: Default::default(),
    };
    fs::create_dir_all(&own_tools.workspace).unwrap();
    let launch = Launch {
        config_dir: root.into(),
        scratch_dir: root.into(),
        conversation: "one".into(),
        credential,
        model: None,
        system_prompt: String::new(),
        tools: Tools { definitions: Arc::new([]), call: Arc::new(|_, _| Box::pin(std::future::pending())) },
        tool_server: ToolServer::start().await.unwrap(),
        policy: Policy::default(),
        approve: Arc::new(|_| Box::pin(async { false })),
    };
    let Confinement { sandbox, program, .. } =
        Confinement::new(&SHELL, &launch, &own_tools).unwrap().with_file("prompt", "ours").unwrap();
    sandbox.run(program, ["-c", script], Duration::from_secs(20), 1000).await.unwrap().exit_code
}

#[tokio::test]
async fn the_sign_in_is_there_to_use_and_renew_but_not_beside_a_key() {
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("sign-in");
    fs::write(&file, "first").unwrap();
    let renew = "grep first /config/sign-in && printf second >/config/sign-in";
    assert_eq!(run(root.path(), Credential::CliLogin, renew).await, Some(0));
    assert_eq!(fs::read_to_string(file).unwrap(), "second");
    let key = Key { service: Service::Anthropic, secret: "key".into(), base_url: None };
    assert_eq!(run(root.path(), Credential::Key(key), "test ! -e /config/sign-in").await, Some(0));
}

#[tokio::test]
async fn our_file_replaces_a_link_and_cannot_be_changed() {
    let root = tempfile::tempdir().unwrap();
    let (home, target) = (root.path().join("own-tools/one/home"), root.path().join("target"));
    fs::create_dir_all(&home).unwrap();
    symlink(&target, home.join("prompt")).unwrap();
    let script = "! rm /config/prompt && ! touch /config/prompt && grep ours /config/prompt";
    assert_eq!(run(root.path(), Credential::CliLogin, script).await, Some(0));
    assert!(!target.exists());
}
