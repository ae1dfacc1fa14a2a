//! A conversation's events: a page of JSON, or the same events live.

use std::time::Duration;

use agentworks_app::{AppError, Platform, Result, SessionId, request::Visitor};
use axum::{
    Json, Router,
    extract::{Path, Query, State},
    http::{HeaderMap, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
    routing::get,
};
use futures::{StreamExt, stream};
use serde::Deserialize;

const RECHECK_ACCESS: Duration = Duration::from_secs(10);

pub fn router() -> Router<Platform> {
    Router::new().route("/api/sessions/{id}/events", get(events))
}

#[derive(Deserialize)]
struct Position {
    #[serde(default)]
    after: i64,
}

async fn events(
    State(platform): State<Platform>,
    visitor: Visitor,
    Path(id): Path<SessionId>,
    Query(Position { after }): Query<Position>,
    headers: HeaderMap,
) -> Result<Response> {
    let actor = visitor.actor(&platform).await?;
    let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !text(header::ACCEPT.as_str()).contains("text/event-stream") {
        return Ok(Json(platform.sessions.events(&actor, &id, after).await?).into_response());
    }

    let after = text("last-event-id").parse().unwrap_or(after);
    let events = platform.sessions.follow(&actor, &id, after).await?.map(|event| {
        let event = event?;
        Event::default().id(event.seq.to_string()).json_data(event).map_err(AppError::internal)
    });
    let access_ends = async move {
        while visitor.actor(&platform).await.is_ok() {
            tokio::time::sleep(RECHECK_ACCESS).await;
        }
    };
    // Some browsers and proxies report nothing until the body's first byte.
    let opening = stream::iter([Ok(Event::default().comment("open"))]);
    let live = Sse::new(opening.chain(events).take_until(access_ends)).keep_alive(KeepAlive::default());
    Ok(([("x-accel-buffering", "no")], live).into_response())
}
