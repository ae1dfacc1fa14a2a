//! A web site on loopback that counts its visits.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::{
    Router,
    extract::{RawQuery, Request},
    middleware::map_request,
    response::{Html, Redirect},
    routing::get,
};
use tokio::net::TcpListener;

const PAGE: &str = "<title>Pier</title><h1>Tides</h1><form action=/found><input name=q aria-label=Port><button>Find</button></form>";

pub struct Site {
    pub host: String,
    pub url: String,
    visits: Arc<AtomicUsize>,
}

impl Site {
    pub async fn start() -> Self {
        let (listener, visits) =
            (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(AtomicUsize::new(0)));
        let (host, counter) = (listener.local_addr().unwrap().to_string(), visits.clone());
        let routes = Router::new()
            .route("/", get(Html(PAGE)))
            .route("/found", get(async |RawQuery(query): RawQuery| format!("Found {}", query.unwrap())))
            .route("/go", get(async |RawQuery(query): RawQuery| Redirect::to(&query.unwrap())))
            .route("/a.js", get(([("content-type", "text/javascript")], "window.remote = true")))
            .layer(map_request(move |request: Request| {
                counter.fetch_add(1, Ordering::Relaxed);
                async { request }
            }));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { url: format!("http://{host}"), host, visits }
    }

    pub fn visits(&self) -> usize {
        self.visits.load(Ordering::Relaxed)
    }
}
