//! An agent's live terminal. Binary messages carry keys in and the screen out; a text message is a new size.

use agentworks_agent::TerminalInput;
use agentworks_app::{AppError, Platform, Result, SessionId, request::Visitor, sessions::Viewing};
use axum::{
    Router,
    extract::{
        Path, State,
        ws::{Message, WebSocket},
    },
    response::Response,
    routing::get,
};
use futures::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::sync::mpsc;

use super::socket::{Upgrade, access_ends};

#[derive(Deserialize)]
struct Size {
    columns: u16,
    rows: u16,
}

pub fn router() -> Router<Platform> {
    Router::new().route("/api/sessions/{id}/terminal", get(open))
}

async fn open(
    State(platform): State<Platform>,
    visitor: Visitor,
    Path(id): Path<SessionId>,
    upgrade: Option<Upgrade>,
) -> Result<Response> {
    let viewing = platform.sessions.watch_terminal(&visitor.actor(&platform).await?, &id).await?;
    let Upgrade(upgrade) = upgrade.ok_or_else(|| AppError::invalid("Open this address as a WebSocket."))?;
    Ok(upgrade.on_upgrade(async |socket| {
        tokio::select! {
            () = relay(socket, viewing) => {}
            () = access_ends(platform, visitor) => {}
        }
    }))
}

async fn relay(socket: WebSocket, viewing: Viewing) {
    let (mut to_browser, mut from_browser) = socket.split();
    let ((keys, input), (output, mut screen)) = (mpsc::channel(16), mpsc::channel::<Vec<u8>>(16));
    let type_in = async {
        while let Some(Ok(message)) = from_browser.next().await {
            let typed = match message {
                Message::Binary(bytes) => Some(TerminalInput::Keys(bytes.into())),
                Message::Text(text) => serde_json::from_str(&text)
                    .ok()
                    .map(|Size { columns, rows }| TerminalInput::Resize { columns, rows }),
                _ => None,
            };
            if let Some(typed) = typed {
                keys.send(typed).await.ok()?;
            }
        }
        Some(())
    };
    let show = async {
        loop {
            to_browser.send(screen.recv().await?.into()).await.ok()?;
        }
    };
    tokio::select! {
        _ = type_in => {}
        None::<()> = show => {}
        attached = viewing.terminal.attach(input, output) => {
            if let Err(error) = attached {
                tracing::warn!(%error, "a terminal could not be shown");
            }
        }
    }
}
