use std::{fs, path::PathBuf, process::Stdio, time::Duration};

use agentworks_dependencies::{DependencyError, McpClient};
use agentworks_sandbox::{Egress, HostPattern, Sandbox};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    time::{sleep, timeout},
};

use crate::{assert_says, declared, node_modules};

fn everything() -> PathBuf {
    node_modules().join("@modelcontextprotocol/server-everything/dist/index.js")
}

async fn connect(mut server: Value, egress: Egress) -> Result<McpClient, DependencyError> {
    server["id"] = "vendor".into();
    let sandbox = Sandbox::new().with_node().read_only(node_modules(), node_modules());
    let secret = |name: &str| (name == "KEY").then(|| "the-secret-value".into());
    // The app connects from tasks.
    let connecting =
        async move { McpClient::connect(&declared(server), &secret, sandbox, None, &egress).await };
    tokio::spawn(connecting).await.unwrap()
}

fn policy() -> Value {
    json!({"allow": ["echo", "get-env", "get-sum", "get-tiny-image"], "deny": ["get-sum"]})
}

fn names(client: &McpClient) -> Vec<&str> {
    client.tools().iter().map(|tool| tool.name.as_str()).collect()
}

async fn exercise(client: &McpClient) {
    assert_eq!(names(client), ["echo", "get-env", "get-tiny-image"]);
    assert_eq!(client.tools()[0].input_schema["required"], json!(["message"]));
    let echo = client.call("echo", json!({"message": "hello"})).await;
    assert_eq!((&*echo.text, echo.is_error), ("Echo: hello", false));
    assert!(client.call("echo", json!({})).await.is_error);
    let hidden = client.call("get-sum", json!({"a": 1, "b": 2})).await;
    assert_eq!(
        (&*hidden.text, hidden.is_error),
        ("The MCP server `vendor` offers no tool `get-sum` here.", true)
    );
    let picture = client.call("get-tiny-image", Value::Null).await;
    assert_eq!(picture.images.iter().map(|image| image.mime).collect::<Vec<_>>(), ["image/png"]);
    let long = client.call("echo", json!({"message": "é".repeat(40_000)})).await;
    assert!(long.text.ends_with("é\n[14470 bytes left out. Ask for less.]"));
}

#[tokio::test]
async fn a_real_server_works_over_stdio_with_its_secret() {
    let server = json!({
        "transport": "stdio", "command": "node", "args": [everything(), "stdio"], "tool_policy": policy(),
        "environment": {"VENDOR_KEY": "secret://KEY"},
    });
    let client = connect(server, Egress::default()).await.unwrap();
    exercise(&client).await;
    assert_says(client.call("get-env", json!({})).await.text, r#""VENDOR_KEY": "[secret KEY]""#);
}

async fn works_remotely(transport: &str, mode: &str, path: &str) {
    let mut command = Command::new("node");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.args(["--require", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/dependencies/guard.cjs")]);
    command.arg(everything()).arg(mode).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut process = command.spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    let url = loop {
        if let Some(port) = lines.next_line().await.unwrap().unwrap().strip_prefix("port ") {
            break format!("http://127.0.0.1:{port}/{path}");
        }
    };
    let mut server = json!({"transport": transport, "url": url, "tool_policy": policy()});
    let egress = Egress::only(&[HostPattern::of_url(&url).unwrap()]);
    let refusal = connect(server.clone(), egress.clone()).await.err().unwrap().to_string();
    assert!(refusal.contains("403") && !refusal.contains("rmcp::"), "{refusal}");
    server["headers"] = json!({"Authorization": "Bearer secret://KEY"});
    assert_says(connect(server.clone(), Egress::public(&[])).await.err().unwrap(), "allowed by an admin");
    let mut misspelt = server.clone();
    misspelt["tool_policy"] = json!({"deny": ["get_env"]});
    assert_says(connect(misspelt, egress.clone()).await.err().unwrap(), "Did you mean get-env?");
    let client = connect(server, egress).await.unwrap();
    exercise(&client).await;

    process.kill().await.unwrap();
    assert!(client.call("echo", json!({"message": "hello"})).await.is_error);
}

#[tokio::test]
async fn a_real_server_works_over_http() {
    works_remotely("http", "streamableHttp", "mcp").await;
}

#[tokio::test]
async fn a_real_server_works_over_sse() {
    works_remotely("sse", "sse", "sse").await;
}

async fn eventually(condition: impl AsyncFn() -> bool) {
    let waiting = async {
        while !condition().await {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(Duration::from_secs(20), waiting).await.unwrap();
}

#[tokio::test]
async fn every_page_is_listed_and_dropping_ends_a_call_then_the_process() {
    let mark = uuid::Uuid::new_v4().to_string();
    let server =
        json!({"transport": "stdio", "command": "node", "args": ["-e", include_str!("paged.cjs"), mark]});
    let client = connect(server, Egress::default()).await.unwrap();
    assert_eq!(names(&client), ["wait", "cancelled"]);
    timeout(Duration::from_millis(300), client.call("wait", json!({}))).await.unwrap_err();
    eventually(async || client.call("cancelled", json!({})).await.text == "1").await;

    let is_running = || {
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        processes
            .any(|it| fs::read_to_string(it.path().join("cmdline")).is_ok_and(|line| line.contains(&mark)))
    };
    assert!(is_running());
    drop(client);
    eventually(async || !is_running()).await;
}

#[tokio::test]
async fn a_missing_secret_and_a_failed_start_are_explained() {
    let failure = async |secret| {
        let server = json!({
            "transport": "stdio", "command": "sh", "args": ["-c", "echo Bad key $K >&2"], "environment": {"K": secret},
        });
        connect(server, Egress::default()).await.err().unwrap()
    };
    assert_says(failure("secret://OTHER").await, "needs the secret OTHER");
    assert_says(failure("secret://KEY").await, "Bad key [secret KEY]");
}
