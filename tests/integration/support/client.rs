//! One user's HTTP calls.

use reqwest::{
    Method,
    header::{HeaderMap, HeaderName},
    redirect,
};
use serde_json::Value;

#[derive(Clone)]
pub struct Client {
    url: String,
    http: reqwest::Client,
    headers: HeaderMap,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        self.json()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The status, with the code and the message of the error body.
    pub fn refusal(&self) -> String {
        let error = &self.json()["error"];
        format!("{} {}: {}", self.status, error["code"].as_str().unwrap(), error["message"].as_str().unwrap())
    }
}

impl Client {
    pub fn new(url: &str) -> Self {
        #[expect(deprecated, reason = "the alternative, aws-lc, is a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // No pool, so that a client outlives a restart of the server.
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .pool_max_idle_per_host(0);
        Self { url: url.into(), http: http.build().unwrap(), headers: HeaderMap::new() }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(HeaderName::from_static(name), value.parse().unwrap());
        client
    }

    /// This client with the cookie that `reply` set.
    pub fn with_cookie_of(&self, reply: &Reply) -> Self {
        self.with("cookie", reply.header("set-cookie").split(';').next().unwrap())
    }

    pub async fn open(&self, method: Method, path: &str, body: Vec<u8>) -> reqwest::Response {
        let request = self.http.request(method, format!("{}{path}", self.url)).headers(self.headers.clone());
        request.body(body).send().await.unwrap()
    }

    pub async fn send(&self, method: Method, path: &str, body: impl Into<Vec<u8>>) -> Reply {
        let response = self.open(method, path, body.into()).await;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Reply { status, headers, bytes: response.bytes().await.unwrap().into() }
    }

    pub async fn json(&self, method: Method, path: &str, body: Value) -> Reply {
        self.with("content-type", "application/json").send(method, path, body.to_string()).await
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send(Method::GET, path, "").await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.json(Method::POST, path, body).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        self.send(Method::DELETE, path, "").await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        self.json(Method::PUT, path, body).await
    }
}
