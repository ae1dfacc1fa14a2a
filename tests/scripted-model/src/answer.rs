//! Writes a reply out in a service's format, at the script's pace.

use std::{
    io,
    time::{Duration, SystemTime},
};

use axum::{
    Json,
    response::{IntoResponse, Response, Sse, sse},
};
use futures::stream;
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::sleep};

use crate::{OfferedTool, Refusal, Reply, tools::resolve};

pub trait Format: Sync {
    /// The events before the first word.
    fn opening(&self, answer: &Answer) -> Vec<Value>;
    fn word(&self, answer: &Answer, word: &str) -> Value;
    /// The events after the last word. A string is sent as it is.
    fn closing(&self, answer: &Answer, text: &str) -> Vec<Value>;
    /// The body for a request that did not ask for a stream.
    fn whole(&self, answer: &Answer, text: &str) -> Value;
    fn error(&self, status: u16, refusal: Option<Refusal>) -> Value;

    fn status_of(&self, refusal: Refusal) -> u16 {
        match refusal {
            Refusal::Quota => 429,
            Refusal::ContextOverflow => 400,
        }
    }
}

pub struct Answer {
    /// Counts requests, to make ids unique.
    pub number: usize,
    pub model: Value,
    pub call: Option<Call>,
    reply: Reply,
}

pub struct Call {
    pub tool: OfferedTool,
    pub input: Value,
}

impl Answer {
    pub fn new(reply: Reply, number: usize, request: &Value) -> Self {
        let call = reply.tool.clone().map(|name| Call {
            tool: if reply.is_native {
                OfferedTool { namespace: None, name }
            } else {
                resolve(&name, request)
            },
            input: if reply.input.is_null() { json!({}) } else { reply.input.clone() },
        });
        Self { number, model: request["model"].clone(), call, reply }
    }

    pub fn has_text(&self) -> bool {
        self.reply.text.is_some() || self.reply.clock_words > 0
    }

    pub fn whole(self, format: &dyn Format) -> Response {
        Json(format.whole(&self, &self.words().map(word_or_time).collect::<String>())).into_response()
    }

    pub fn streamed(self, format: &'static dyn Format) -> Response {
        let (sender, mut events) = mpsc::channel(1);
        tokio::spawn(async move { self.write(format, sender).await });
        Sse::new(stream::poll_fn(move |context| events.poll_recv(context))).into_response()
    }

    /// Ends early if the client goes.
    async fn write(&self, format: &dyn Format, sender: mpsc::Sender<io::Result<sse::Event>>) -> Option<()> {
        for event in format.opening(self) {
            sender.send(Ok(frame(&event))).await.ok()?;
        }
        let mut text = String::new();
        for word in self.words().collect::<Vec<_>>() {
            if self.reply.word_delay_ms > 0 {
                sleep(Duration::from_millis(self.reply.word_delay_ms)).await;
            }
            let word = word_or_time(word);
            sender.send(Ok(frame(&format.word(self, &word)))).await.ok()?;
            text.push_str(&word);
        }
        if self.reply.breaks_off {
            // An error discards what has not been flushed yet.
            sleep(Duration::from_millis(50)).await;
            return sender.send(Err(io::ErrorKind::ConnectionAborted.into())).await.ok();
        }
        for event in format.closing(self, &text) {
            sender.send(Ok(frame(&event))).await.ok()?;
        }
        Some(())
    }

    /// `None` stands for a reading of the clock.
    fn words(&self) -> impl Iterator<Item = Option<&str>> {
        let words = self.reply.text.as_deref().unwrap_or_default().split_inclusive(' ');
        words.map(Some).chain(std::iter::repeat_n(None, self.reply.clock_words))
    }
}

fn word_or_time(word: Option<&str>) -> String {
    let time = || format!("{} ", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros());
    word.map_or_else(time, Into::into)
}

fn frame(event: &Value) -> sse::Event {
    let named = event["type"].as_str().into_iter().fold(sse::Event::default(), sse::Event::event);
    named.data(event.as_str().map_or_else(|| event.to_string(), Into::into))
}
