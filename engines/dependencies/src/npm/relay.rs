//! Stands in for a registry while npm downloads. The host's token, certificates and proxy are applied
//! here, outside the sandbox, so nothing that a package runs can read them.

use std::{error::Error, io, iter, net::Ipv4Addr, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::{
        HeaderMap, StatusCode, Uri,
        header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
    routing::get,
};
use reqwest::{Client, Url};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use super::settings::Settings;

const MAX_METADATA_BYTES: usize = 128 << 20;

/// Serves until it is dropped.
pub struct Relay {
    /// What npm takes for the registry.
    pub url: Url,
    /// Keeps out the machine's other users.
    pub pass: String,
    _running: DropGuard,
}

struct Route {
    registry: Url,
    own_origin: String,
    pass: String,
    settings: Settings,
    client: Client,
}

impl Relay {
    pub async fn start(registry: Url, settings: Settings, client: Client) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let own_origin = format!("http://{}", listener.local_addr()?);
        let url = Url::parse(&format!("{own_origin}{}", registry.path())).map_err(io::Error::other)?;
        let pass = Uuid::new_v4().simple().to_string();
        let route = Route { registry, own_origin, pass: pass.clone(), settings, client };
        let routes = Router::new().fallback(get(answer)).with_state(Arc::new(route));
        let running = CancellationToken::new();
        let server = axum::serve(listener, routes).with_graceful_shutdown(running.clone().cancelled_owned());
        tokio::spawn(server.into_future());
        Ok(Self { url, pass, _running: running.drop_guard() })
    }
}

async fn answer(State(route): State<Arc<Route>>, uri: Uri, headers: HeaderMap) -> Response {
    if headers.get(AUTHORIZATION).is_none_or(|header| *header != format!("Bearer {}", route.pass)) {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    route.forward(&uri, &headers).await.unwrap_or_else(|error| {
        let cause = iter::successors(Some(&*error as &dyn Error), |&error| error.source()).last();
        let origin = route.registry.origin().ascii_serialization();
        let error = format!("{origin} cannot be reached: {}", cause.unwrap_or(&*error));
        // npm would wait and retry after a server's error, while the last good copy could be serving.
        (StatusCode::FAILED_DEPENDENCY, Json(json!({ "error": error }))).into_response()
    })
}

impl Route {
    async fn forward(
        &self,
        uri: &Uri,
        headers: &HeaderMap,
    ) -> Result<Response, Box<dyn Error + Send + Sync>> {
        let mut url = self.registry.clone();
        url.set_path(uri.path());
        url.set_query(uri.query());
        let mut request = self.client.get(url.clone());
        if let Some(accept) = headers.get(ACCEPT) {
            request = request.header(ACCEPT, accept);
        }
        if let Some(authorization) = self.settings.authorization(&url) {
            request = request.header(AUTHORIZATION, authorization);
        }
        let mut response = request.send().await?;
        let status = response.status();
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if url.path().ends_with(".tgz") || !kind.is_some_and(|kind| kind.contains("json")) {
            return Ok((status, Body::from_stream(response.bytes_stream())).into_response());
        }
        let mut metadata = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            metadata.extend(chunk);
            if metadata.len() > MAX_METADATA_BYTES {
                return Err("its answer is too large".into());
            }
        }
        // The archives that it names must come through here too.
        let [theirs, ours] =
            [&url.origin().ascii_serialization(), &self.own_origin].map(|it| format!("\"{it}/"));
        let metadata = String::from_utf8(metadata)?.replace(&theirs, &ours);
        Ok((status, [(CONTENT_TYPE, "application/json")], metadata).into_response())
    }
}
