//! The embedded site. Its address holds a hash of its content, so browsers may keep it for good.

use agentworks_app::AppError;
use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};
use tower_http::services::ServeDir;

struct Asset {
    name: &'static str,
    /// Where it is in each of `BLOCKS`: plain, gzip and brotli.
    places: [std::ops::Range<usize>; 3],
}

include!(concat!(env!("OUT_DIR"), "/site.rs"));

/// The site's address, without the leading slash.
pub fn folder() -> String {
    format!("site/{VERSION}")
}

pub fn router() -> Router {
    let embedded = Router::new().route(&format!("/{}/{{name}}", folder()), get(asset));
    // `cargo leptos watch` builds the WASM itself, and says where it put it.
    let Some(root) = option_env!("LEPTOS_SITE_ROOT") else { return embedded };
    let built = ServeDir::new(format!("{root}/pkg")).fallback(Router::new().route("/{name}", get(asset)));
    Router::new().nest_service(&format!("/{}", folder()), built)
}

async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Result<Response, AppError> {
    let asset = ASSETS.iter().find(|asset| asset.name == name).ok_or_else(|| AppError::not_found("file"))?;
    let [plain, gzip, brotli] = [0, 1, 2].map(|index| &BLOCKS[index][asset.places[index].clone()]);
    let accepted =
        headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let encoded = [("br", brotli), ("gzip", gzip)]
        .into_iter()
        .find(|(encoding, _)| accepted.split(',').any(|name| name.trim() == *encoding));
    let headers = [
        (header::CONTENT_TYPE, mime_guess::from_path(name).first_raw().unwrap_or_default()),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    Ok(match encoded {
        Some((encoding, bytes)) => (headers, [(header::CONTENT_ENCODING, encoding)], bytes).into_response(),
        None => (headers, plain).into_response(),
    })
}
