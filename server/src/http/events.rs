//! A conversation's events: a page of JSON, or the same events live, as server-sent events or on a WebSocket.
//! Pages use the socket, because a browser allows only six other connections to a host.

use std::{pin::pin, time::Duration};

use agentworks_app::{AppError, Platform, Result, SessionId, request::Visitor, sessions::NumberedEvent};
use axum::{
    Json, Router,
    extract::{
        Path, Query, State,
        ws::{Message, WebSocket},
    },
    http::{HeaderMap, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
    routing::get,
};
use futures::{Stream, StreamExt, stream};
use serde::Deserialize;

use super::socket::{Upgrade, access_ends};

/// Pages take a longer silence for a connection that has died.
const HEARTBEAT: Duration = Duration::from_secs(10);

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
    upgrade: Option<Upgrade>,
) -> Result<Response> {
    let actor = visitor.actor(&platform).await?;
    let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if upgrade.is_none() && !text(header::ACCEPT.as_str()).contains("text/event-stream") {
        return Ok(Json(platform.sessions.events(&actor, &id, after).await?).into_response());
    }

    let after = text("last-event-id").parse().unwrap_or(after);
    let events =
        platform.sessions.follow(&actor, &id, after).await?.take_until(access_ends(platform, visitor));
    if let Some(Upgrade(upgrade)) = upgrade {
        return Ok(upgrade.on_upgrade(async |socket| relay(socket, events).await.unwrap_or_default()));
    }
    let events = events.map(|event| {
        let event = event?;
        Event::default().id(event.seq.to_string()).json_data(event).map_err(AppError::internal)
    });
    // Some browsers and proxies report nothing until the body's first byte.
    let opening = stream::iter([Ok(Event::default().comment("open"))]);
    let live = Sse::new(opening.chain(events)).keep_alive(KeepAlive::default());
    Ok(([("x-accel-buffering", "no")], live).into_response())
}

async fn relay(mut socket: WebSocket, events: impl Stream<Item = Result<NumberedEvent>>) -> Option<()> {
    let mut events = pin!(events);
    loop {
        let text = tokio::select! {
            event = events.next() => serde_json::to_string(&event?.ok()?).ok()?,
            () = tokio::time::sleep(HEARTBEAT) => String::new(),
            heard = socket.recv() => {
                heard?.ok()?;
                continue;
            }
        };
        socket.send(Message::Text(text.into())).await.ok()?;
    }
}
