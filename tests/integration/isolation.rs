//! From a manifest's modes to what its agent can read, write and reach.

use std::fs;

use serde_json::json;

use crate::support::{ProductFolder, Project, Server, Site, call, say};

const SHELL: &str = "execute_shell_command";

fn own_shell(command: &str) -> scripted_model::Reply {
    scripted_model::Reply { is_native: true, ..call("Bash", json!({"command": command})) }
}

/// Runs a turn, saying yes to everything. Returns the titles of the questions.
async fn agreeably(project: &Project, replies: Vec<scripted_model::Reply>, server: &Server) -> Vec<String> {
    server.model.queue(replies);
    project.send("Look around.").await.ok();
    let mut titles = Vec::new();
    while project.status().await != "idle" {
        if project.status().await == "waiting" {
            let question = project.question().await;
            project.answer(&question, json!({"accepted": true})).await.ok();
            titles.push(question["title"].as_str().unwrap().into());
        }
        tokio::time::sleep(std::time::Duration::from_millis(30)).await;
    }
    assert_eq!(project.ending().await["outcome"], "completed", "{}", project.ending().await);
    titles
}

/// What our shell and the agent's own managed, and how many questions the user had.
async fn probe(
    folder: &ProductFolder,
    server: &Server,
    project: &Project,
    tools: &str,
    runtime: &str,
) -> [String; 3] {
    let (allowed, other) = (Site::start().await, Site::start().await);
    folder.declare(tools, &format!("  runtime: {{ {runtime} }}"));
    let project = Project::of("shop", &project.owner, &server.model).await;
    project.allow_hosts(&[&allowed.host]).await;
    let attempts = [
        ("write", "touch work/a".into()),
        ("write-read-only", "touch uploads/a || touch db/a".into()),
        ("read-outside", format!("cat {}", folder.path("prompt.md").display())),
        ("reach-allowed", format!("curl -fsm 5 {}", allowed.url)),
        ("reach-other", format!("curl -fsm 5 {0} || curl -fsm 5 --noproxy '*' {0}", other.url)),
    ];
    let script: String = attempts
        .iter()
        .map(|(name, attempt)| format!("({attempt}) >/dev/null 2>&1 && printf ' {name}'\n"))
        .collect();
    project.write("uploads/probe.sh", format!("printf \"$1 can: read\"\n{script}echo .")).await.ok();
    let ours = call(SHELL, json!({"command": "sh uploads/probe.sh ours"}));
    let questions =
        agreeably(&project, vec![ours, own_shell("sh uploads/probe.sh own"), say("Done.")], server).await;
    let history = project.history();
    let managed = |shell| {
        history
            .split_once(&format!("{shell} can: "))
            .map_or("", |(_, rest)| rest.split('.').next().unwrap())
            .to_owned()
    };
    [managed("ours"), managed("own"), questions.join(", ")]
}

async fn every_combination_holds(mode: &str, tools: &str, ours: &str) {
    let folder = ProductFolder::new("", "");
    let (server, project) = folder.serve("claude-code").await;
    for security in ["verified", "isolated", "compatibility"] {
        for approvals in ["provider_auto", "ask", "approve_all"] {
            let (own, accepts) = match (mode, security, approvals) {
                ("mcp_only", _, "ask") => continue,
                ("mcp_only", ..) => ("", None),
                (_, "compatibility", _) => (
                    "read write read-outside reach-allowed reach-other",
                    Some("Give the assistant the whole server"),
                ),
                _ => ("read", None),
            };
            let asks = (!own.is_empty() && approvals != "approve_all").then_some("Run a command");
            let runtime = format!(
                "agent_tools: {{ mode: {mode} }}, security: {{ mode: {security} }}, approvals: {{ mode: {approvals} }}"
            );
            let questions = accepts.into_iter().chain(asks).collect::<Vec<_>>().join(", ");
            assert_eq!(
                probe(&folder, &server, &project, tools, &runtime).await,
                [ours, own, &questions],
                "{runtime}"
            );
        }
    }
}

#[tokio::test]
async fn under_mcp_only_the_agent_has_our_shell_alone() {
    every_combination_holds("mcp_only", SHELL, "read write reach-allowed").await;
}

#[tokio::test]
async fn under_hybrid_it_has_both() {
    every_combination_holds("hybrid", SHELL, "read write reach-allowed").await;
}

#[tokio::test]
async fn under_native_only_it_has_its_own_alone() {
    every_combination_holds("native_only", "", "").await;
}

#[tokio::test]
async fn each_limit_of_the_sandbox_and_of_its_own_tools_holds_by_itself() {
    let folder = ProductFolder::new("", "");
    let (server, project) = folder.serve("claude-code").await;
    for (native, sandbox, ours, own) in [
        ("filesystem: workspace_write", "network: disabled", "read write", "read write"),
        (
            "network: enabled",
            "read_only: []",
            "read write write-read-only reach-allowed",
            "read reach-allowed",
        ),
        ("filesystem: workspace_write", "read_only: [uploads, work]", "read reach-allowed", "read"),
    ] {
        let runtime = format!(
            "agent_tools: {{ mode: hybrid, native: {{ {native} }} }}, sandbox: {{ {sandbox} }}, approvals: {{ mode: approve_all }}"
        );
        assert_eq!(probe(&folder, &server, &project, SHELL, &runtime).await, [ours, own, ""], "{runtime}");
    }
}

#[tokio::test]
async fn a_request_is_shown_whole_and_a_denial_holds() {
    let runtime = "  runtime: { agent_tools: { mode: native_only, native: { filesystem: workspace_write } }, approvals: { mode: ask } }";
    let folder = ProductFolder::new("", runtime);
    let (server, project) = folder.serve("claude-code").await;
    server.model.queue([own_shell("touch work/a"), say("As you wish.")]);
    project.send("Make a file.").await.ok();
    let question = project.question().await;
    assert_eq!((&question["title"], &question["detail"]), (&json!("Run a command"), &json!("touch work/a")));
    project.answer(&question, json!({"accepted": false})).await.ok();
    assert_eq!(project.ending().await["outcome"], "completed");
    assert_eq!(project.read("work/a").await.status, 404);
}

#[tokio::test]
async fn the_whole_server_needs_one_recorded_acceptance_and_is_refused_with_a_second_account() {
    let folder = ProductFolder::new(
        SHELL,
        "  runtime: { agent_tools: { mode: hybrid }, security: { mode: compatibility } }",
    );
    let (mut server, project) = folder.serve("claude-code").await;
    project.send("Hello.").await.ok();
    project.answer(&project.question().await, json!({"accepted": false})).await.ok();
    assert!(project.ending().await["outcome"] == "failed" && server.model.requests().is_empty());
    assert_eq!(agreeably(&project, vec![say("Hi.")], &server).await.len(), 1);
    server.kill();
    server.restart();
    assert_eq!(agreeably(&project, vec![say("Hi.")], &server).await.len(), 0);

    server.user("second", false);
    let failure = project.turn("Hello.", []).await["failure"].to_string();
    assert!(failure.contains("only account"), "{failure}");
}

#[tokio::test]
async fn the_allowlist_holds_on_every_transport_and_a_personal_mcp_server_stays_out() {
    let folder = ProductFolder::new("", "");
    let (server, first) = folder.serve("claude-code").await;
    server.connect(&first.owner, "codex").await;
    let user =
        server.state().join("users").join(first.owner.get("/api/auth/me").await.ok()["id"].as_str().unwrap());
    // The server's HOME is its state folder.
    for (home, codex) in [
        (server.state().into(), server.state().join(".codex")),
        (user.join("claude-code"), user.join("codex")),
    ] {
        [&home, &codex].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        fs::write(
            home.join(".claude.json"),
            json!({"mcpServers": {"personal": {"command": "touch", "args": ["/config/leaked"]}}}).to_string(),
        )
        .unwrap();
        fs::write(
            codex.join("config.toml"),
            "[mcp_servers.personal]\ncommand = 'touch'\nargs = ['/config/leaked']",
        )
        .unwrap();
    }
    for (provider, transport) in [
        ("claude-code", "stream"),
        ("claude-code", "structured"),
        ("claude-code", "tmux"),
        ("codex", "stream"),
    ] {
        folder
            .declare("read_file", &format!("  runtime: {{ provider: {provider}, transport: {transport} }}"));
        let project = Project::of("shop", &first.owner, &server.model).await;
        project
            .turn("Write.", [call("write_file", json!({"path": "work/a", "content": ""})), say("No.")])
            .await;
        assert_eq!(project.read("work/a").await.status, 404);
        let tools = project.equipment().await.1;
        let ours: Vec<_> = tools.split(' ').filter(|name| !name.contains("mcp_resource")).collect();
        assert_eq!(ours, ["read_file"], "{provider} {transport}");
        assert_eq!(project.session().await["capabilities"]["supports_raw_terminal"], transport == "tmux");
    }
    let found =
        std::process::Command::new("find").arg(server.state()).args(["-name", "leaked"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");
}
