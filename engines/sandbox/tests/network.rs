//! What a sandbox and the server's own requests reach. Every server here is the test's own, on loopback.
#![cfg(test)]

use std::time::Duration;

use agentworks_sandbox::{Egress, FetchError, Fetched, HostPattern, Sandbox};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
    time::timeout,
};

/// Redirects `/to/URL` to URL and `/loop` to itself, has no `/missing`, and otherwise repeats the path.
async fn server() -> (String, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut lines = BufReader::new(&mut stream).lines();
            let Ok(Some(first)) = lines.next_line().await else { continue };
            while lines.next_line().await.unwrap().is_some_and(|line| !line.is_empty()) {}
            let path = first.split(' ').nth(1).unwrap();
            let status = match (path, path.strip_prefix("/to/")) {
                (_, Some(url)) => format!("302 Found\r\nLocation: {url}"),
                ("/loop", _) => "302 Found\r\nLocation: /loop".to_owned(),
                ("/missing", _) => "404 Not Found".to_owned(),
                _ => "200 OK\r\nContent-Type: text/plain".to_owned(),
            };
            let length = path.len();
            let answer =
                format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{path}");
            stream.write_all(answer.as_bytes()).await.unwrap();
        }
    });
    (format!("http://127.0.0.1:{port}"), port)
}

fn only(url: &str) -> Egress {
    Egress::only(&[HostPattern::of_url(url).unwrap()])
}

fn refusal(port: u16) -> String {
    format!("127.0.0.1:{port} may not be reached from here. An administrator can allow this host.")
}

async fn shell(sandbox: &Sandbox, command: &str) -> String {
    let finished = sandbox.run("bash", ["-c", command], Duration::from_secs(20), 4000).await.unwrap();
    format!("{}{}", finished.stdout, finished.stderr)
}

#[tokio::test]
async fn a_sandbox_reaches_an_allowed_host_only_through_the_proxy() {
    let (url, _) = server().await;
    let sandbox = Sandbox::new().with_network().with_proxy(only(&url));
    let command = format!(
        "curl -sS {url}/plain?a=1; curl -sSp {url}/tunnel; curl -s --noproxy '*' {url}; echo \" $?\""
    );
    assert_eq!(shell(&sandbox, &command).await, "/plain?a=1/tunnel 7\n");
}

#[tokio::test]
async fn the_proxy_names_the_host_that_it_refuses() {
    let ((allowed, _), (other, port)) = (server().await, server().await);
    let sandbox = Sandbox::new().with_proxy(Egress::public(&[HostPattern::of_url(&allowed).unwrap()]));
    let command = format!(
        "curl -sL -w '%{{http_code}} ' {allowed}/to/{other}; curl -sp -w '%{{http_connect}}' {other}"
    );
    assert_eq!(shell(&sandbox, &command).await, format!("{}\n403 403", refusal(port)));
}

#[tokio::test]
async fn one_port_of_the_host_appears_inside() {
    let ((url, port), (other, _)) = (server().await, server().await);
    let sandbox = Sandbox::new().with_loopback_port(port);
    assert_eq!(shell(&sandbox, &format!("curl -sS {url}/a; curl -s {other}; echo \" $?\"")).await, "/a 7\n");
    let proxied = sandbox.with_proxy(Egress::default());
    assert_eq!(shell(&proxied, &format!("curl -sS {url}/a; curl -sS --noproxy '*' {url}/b")).await, "/a/b");
}

#[tokio::test]
async fn a_tunnel_closes_with_its_sandbox() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let child = Sandbox::new().with_proxy(only(&url)).spawn("curl", ["-p", &url]).await.unwrap();
    let (mut stream, _) = listener.accept().await.unwrap();
    assert_eq!(stream.read_u8().await.unwrap(), b'G');
    drop(child);
    timeout(Duration::from_secs(10), stream.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_fetch_follows_a_redirect_only_to_an_allowed_host() {
    let ((first, _), (second, port)) = (server().await, server().await);
    let url = format!("{first}/to/{second}/end");
    assert_eq!(only(&first).fetch(&url, 4).await.unwrap_err().to_string(), refusal(port));
    let both = only(&first).allowing(HostPattern::of_url(&second).unwrap());
    let end =
        Fetched { url: format!("{second}/end"), content_type: "text/plain".into(), bytes: b"/end".into() };
    assert_eq!(both.fetch(&url, 4).await, Ok(end));
}

#[tokio::test]
async fn each_failed_fetch_has_its_cause() {
    let (_, port) = server().await;
    let url = |path| format!("http://localhost:{port}/{path}");
    let failure = async |path| only(&url("")).fetch(&url(path), 4).await.unwrap_err();
    assert_eq!(failure("long").await, FetchError::TooLarge { url: url("long"), max_bytes: 4 });
    assert_eq!(failure("missing").await, FetchError::Status { url: url("missing"), status: 404 });
    assert_eq!(failure("loop").await, FetchError::Redirects(url("loop")));
    assert_eq!(failure("to/file:///a").await, FetchError::NotAUrl("file:///a".into()));
}

#[tokio::test]
async fn a_client_obeys_the_rule_after_a_redirect() {
    let ((allowed, _), (other, port)) = (server().await, server().await);
    let client = only(&allowed).client().unwrap();
    let text = async |url| client.get(url).send().await.unwrap().text().await.unwrap();
    assert_eq!(text(format!("{allowed}/a")).await, "/a");
    assert_eq!(text(format!("{allowed}/to/{other}")).await.trim(), refusal(port));
}
