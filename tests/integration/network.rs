//! What an agent's commands, fetches, browser and renders can reach.

use serde_json::json;

use crate::support::{COMPOSITION, ProductFolder, Server, Site};

#[tokio::test]
async fn a_private_host_is_reached_only_once_allowed_and_never_by_a_redirect() {
    let folder = ProductFolder::new("execute_shell_command, web_fetch, agent_browser", "");
    let ((server, project), allowed, other) =
        (folder.serve("api").await, Site::start().await, Site::start().await);
    let detour = format!("{}/go?{}", allowed.url, other.url);
    let assert_refused = async |url: &str| {
        project.shell(&format!("curl -fsSL '{url}'")).await.failed_with("403");
        project
            .tool("web_fetch", json!({"url": url}))
            .await
            .failed_with("An administrator can allow this host");
        let page = project.tool("agent_browser", json!({"action": "open", "url": url})).await;
        assert!(page.text.contains("admin") && !page.text.contains("Tides"), "{page:?}");
    };
    assert_refused(&allowed.url).await;
    assert_eq!(allowed.visits(), 0);

    let hosts = json!({"hosts": [allowed.host]});
    assert_eq!(server.user("guest", false).put("/api/admin/allowed-hosts", hosts).await.status, 403);
    project.allow_hosts(&[&allowed.host]).await;
    project.shell(&format!("curl -fsS {}", allowed.url)).await.succeeded_with("<h1>Tides</h1>");
    project.tool("web_fetch", json!({"url": allowed.url})).await.succeeded_with("# Tides");
    project
        .tool("agent_browser", json!({"action": "open", "url": allowed.url}))
        .await
        .succeeded_with("Tides");
    project
        .tool("agent_browser", json!({"action": "type", "target": "input", "text": "Leith"}))
        .await
        .succeeded_with("Leith");
    project
        .tool("agent_browser", json!({"action": "click", "target": "button"}))
        .await
        .succeeded_with("Found q=Leith");
    assert!(project.tool("agent_browser", json!({"action": "screenshot"})).await.has_image);
    assert_refused(&detour).await;
    project.shell(&format!("curl -fsS --noproxy '*' {}", allowed.url)).await.failed_with("onnect");
    assert_eq!(other.visits(), 0);

    project.allow_hosts(&[]).await;
    assert_refused(&allowed.url).await;
}

#[tokio::test]
async fn a_disabled_network_is_cut_even_to_an_allowed_host() {
    let folder = ProductFolder::new("execute_shell_command", "  runtime: { sandbox: { network: disabled } }");
    let ((_server, project), site) = (folder.serve("api").await, Site::start().await);
    project.allow_hosts(&[&site.host]).await;
    for proxy in ["", "-x http://127.0.0.1:19080"] {
        project.shell(&format!("curl -fsS {proxy} {}", site.url)).await.failed_with("onnect");
    }
    assert_eq!(site.visits(), 0);
}

#[tokio::test]
async fn a_compositions_remote_script_is_fetched_once_and_frozen() {
    let ((_server, project), site) = (Server::on("api", "video-studio", &[]).await, Site::start().await);
    let script = format!(
        "<script src='{}/a.js'></script><script>if (!window.remote) throw 'not loaded'</script>",
        site.url
    );
    project.write("work/a/index.html", format!("{COMPOSITION}{script}")).await.ok();
    let preview =
        async || project.tool("preview_frames", json!({"composition": "work/a", "times": [0]})).await;
    preview().await.failed_with("An administrator can allow this host");
    project.allow_hosts(&[&site.host]).await;
    preview().await.succeeded_with("320x180");

    project.allow_hosts(&[]).await;
    project
        .tool("render_video", json!({"composition": "work/a", "output": "outputs/a.mp4"}))
        .await
        .succeeded_with("Rendered");
    assert_eq!(site.visits(), 1);
}
