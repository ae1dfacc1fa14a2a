//! MCP's older HTTP transport, which rmcp no longer has: answers arrive on one event stream, whose first
//! event says where to post.

use std::{
    error::Error,
    future::ready,
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use reqwest::{
    Client, Url,
    header::{ACCEPT, HeaderMap},
};
use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};
use sse_stream::SseStream;

use super::MAX_MESSAGE_BYTES;

pub struct Connection {
    client: Client,
    endpoint: Url,
    headers: HeaderMap,
    messages: BoxStream<'static, ServerJsonRpcMessage>,
}

pub async fn open(
    client: Client,
    url: Url,
    headers: HeaderMap,
) -> Result<Connection, Box<dyn Error + Send + Sync>> {
    let request = client.get(url.clone()).headers(headers.clone()).header(ACCEPT, "text/event-stream");
    let response = request.send().await?.error_for_status()?;
    let pending = Arc::new(AtomicUsize::new(0));
    let counter = pending.clone();
    let bytes = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        if counter.fetch_add(chunk.len(), Relaxed) > MAX_MESSAGE_BYTES {
            return Err(io::Error::other("a message is too large"));
        }
        Ok(chunk)
    });
    let mut events = SseStream::from_bytes_stream(bytes).inspect(move |_| pending.store(0, Relaxed)).boxed();
    let endpoint = loop {
        let event = events.try_next().await?.ok_or("it named no address for messages")?;
        if event.event.as_deref() == Some("endpoint") {
            break url.join(event.data.unwrap_or_default().trim())?;
        }
    };
    // The headers hold secrets that are meant for this server alone.
    if endpoint.origin() != url.origin() {
        return Err("it asked for messages to be sent to another host".into());
    }
    let messages = events
        .take_while(|event| ready(event.is_ok()))
        .filter_map(|event| ready(event.ok().and_then(|event| serde_json::from_str(&event.data?).ok())));
    Ok(Connection { client, endpoint, headers, messages: messages.boxed() })
}

impl Transport<RoleClient> for Connection {
    type Error = reqwest::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = reqwest::Result<()>> + Send + 'static {
        let request = self.client.post(self.endpoint.clone()).headers(self.headers.clone()).json(&message);
        async { request.send().await?.error_for_status().map(drop) }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.messages.next().await
    }

    async fn close(&mut self) -> reqwest::Result<()> {
        Ok(())
    }
}
