//! A loopback site that records what it is asked for.

use std::sync::Arc;

use agentworks_browser::Browser;
use agentworks_sandbox::Egress;
use anyhow::Result;
use axum::{
    Router,
    extract::RawQuery,
    http::{StatusCode, Uri, header},
    response::{Html, IntoResponse, Redirect},
};
use tokio::{
    net::TcpListener,
    sync::Mutex,
    time::{Duration, sleep},
};

pub struct Site {
    pub host: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    /// Serves `pages` by path, beside a few fixed addresses.
    pub async fn serve(pages: &[(&str, &str)]) -> Result<Self> {
        let pages: Vec<_> = pages.iter().map(|&(path, html)| (path.to_owned(), html.to_owned())).collect();
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let log = requests.clone();
        let answer = move |uri: Uri, RawQuery(query): RawQuery| async move {
            log.lock().await.push(uri.to_string());
            match uri.path() {
                "/redirect" => Redirect::to(&query.unwrap_or_default()).into_response(),
                "/download" => ([(header::CONTENT_DISPOSITION, "attachment")], "bytes").into_response(),
                "/never" => std::future::pending().await,
                "/slow" => {
                    sleep(Duration::from_secs(1)).await;
                    "Worth the wait".into_response()
                }
                path => match pages.into_iter().find(|(known, _)| known == path) {
                    Some((_, html)) => Html(html).into_response(),
                    None => (StatusCode::NOT_FOUND, "No such page").into_response(),
                },
            }
        };
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let host = listener.local_addr()?.to_string();
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Ok(Self { host, requests })
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// A browser that may reach this site and nothing else.
    pub async fn browser(&self) -> Result<Browser> {
        Ok(Browser::launch(Egress::only(&[self.host.parse()?])).await?)
    }

    pub async fn requests(&self) -> Vec<String> {
        self.requests.lock().await.clone()
    }
}

/// A page without its heading.
pub fn body(page: &str) -> &str {
    page.split_once("\n\n").map_or("", |(_, body)| body)
}
