//! Answers the page's requests for remote files with the frozen copies that the server sends.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, Read},
    sync::{Arc, Mutex, PoisonError},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{Failure, keys::Identity, report, site::check_picture};
use crate::protocol::{Label, Message};

const MAX_ADDRESS_BYTES: usize = 8000;

pub struct Frozen {
    label: Label,
    content: Vec<u8>,
    pub identity: Identity,
}

/// The copy that a `Fetch.requestPaused` for `url` asks for.
pub fn frozen(url: &str, paused: &Value) -> Result<Arc<Frozen>, Failure> {
    /// Shared by the browsers. Its lock also keeps each question together with its answer.
    static RECEIVED: Mutex<BTreeMap<String, Arc<Frozen>>> = Mutex::new(BTreeMap::new());

    let refused = |reason| Err(Failure::NotFetched { url: url.chars().take(200).collect(), reason });
    match paused["resourceType"].as_str() {
        Some("Media") => return refused("remote audio and video are not fetched"),
        Some("Document") => return refused("another site cannot be shown in a frame"),
        _ if paused["request"]["method"] != "GET" => return refused("a render can only GET files"),
        _ if url.len() > MAX_ADDRESS_BYTES => return refused("the address is too long"),
        _ => {}
    }
    let mut received = RECEIVED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(frozen) = received.get(url) {
        return Ok(frozen.clone());
    }
    let frozen = Arc::new(ask_server(url)?);
    received.insert(url.to_owned(), frozen.clone());
    Ok(frozen)
}

/// A server that cannot get the file does not answer: it fails the render itself.
fn ask_server(url: &str) -> Result<Frozen, Failure> {
    report(&Message::Needs(url.to_owned()));
    let (mut answers, mut line) = (io::stdin().lock(), String::new());
    answers.read_line(&mut line)?;
    let label = serde_json::from_str(&line)?;
    let mut content = vec![0; if let Label::Content { length, .. } = label { length } else { 0 }];
    answers.read_exact(&mut content)?;
    Ok(Frozen { identity: Identity::of_remote(&line, &content), label, content })
}

impl Frozen {
    /// The parameters of `Fetch.fulfillRequest`.
    pub fn response(&self, url: &str, paused: &Value) -> Result<Value, Failure> {
        let (status, name, value) = match &self.label {
            Label::Moved(url) => (302, "Location", url),
            Label::Content { content_type, .. } => {
                if paused["resourceType"] == "Image" {
                    check_picture(url, content_type.starts_with("image/svg"), &mut &self.content[..])?;
                }
                (200, "Content-Type", content_type)
            }
        };
        Ok(json!({
            "requestId": paused["requestId"],
            "responseCode": status,
            "responseHeaders": [{ "name": name, "value": value }, { "name": "Access-Control-Allow-Origin", "value": "*" }],
            "body": BASE64_STANDARD.encode(&self.content),
        }))
    }
}
