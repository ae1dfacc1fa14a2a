//! A thin DevTools client for one tab. While it waits for a reply it serves the tab's requests and
//! watches for anything that should fail the render.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::{Failure, pipe::Pipe, site::Site};
use crate::protocol::Order;

/// The longest that a working page takes over one step, such as drawing a heavy frame in 4K.
const PATIENCE: Duration = Duration::from_secs(15);
/// A cold start on a busy machine is slow, and is not the page's fault.
const START_PATIENCE: Duration = Duration::from_secs(60);

pub struct Browser {
    pipe: Pipe,
    pub site: Site,
    /// How the addresses begin that are the driver's own, and so may be fetched for real.
    pub admitted: Option<String>,
    /// The tab's id, which is also that of its top frame.
    tab: Value,
    session: Option<Value>,
    last_id: u64,
    /// The calls that are awaited, with their replies once those have come.
    replies: HashMap<u64, Option<Value>>,
    /// The requests for pictures and styles that have not finished.
    loading: HashSet<String>,
    patience: Duration,
    /// Ends the sentence "The page stopped responding ...".
    pub activity: String,
}

/// A call that has been sent.
#[derive(Clone, Copy)]
pub struct Call(u64);

impl Browser {
    pub fn launch(order: &Order) -> Result<Self, Failure> {
        let mut browser = Self {
            pipe: Pipe::launch(&order.chromium, order.remote)?,
            site: Site::new(order)?,
            admitted: None,
            tab: Value::Null,
            session: None,
            last_id: 0,
            replies: HashMap::new(),
            loading: HashSet::new(),
            patience: START_PATIENCE,
            activity: "before it was opened".to_owned(),
        };
        let (width, height) = (order.size.width, order.size.height);
        let tab = json!({ "url": "about:blank", "width": width, "height": height, "enableBeginFrameControl": true });
        browser.tab = browser.call("Target.createTarget", tab)?["targetId"].take();
        let mut attached =
            browser.call("Target.attachToTarget", json!({ "targetId": browser.tab, "flatten": true }))?;
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Inspector", "Page", "Runtime", "Fetch"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        browser.call("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 }))?;
        if order.alpha {
            let clear = json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } });
            browser.call("Emulation.setDefaultBackgroundColorOverride", clear)?;
        }
        browser.patience = PATIENCE;
        Ok(browser)
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Result<Value, Failure> {
        let call = self.start(method, parameters)?;
        self.poll(call, self.patience)?.ok_or_else(|| self.hung())
    }

    pub fn start(&mut self, method: &str, parameters: Value) -> Result<Call, Failure> {
        self.send(method, parameters)?;
        self.replies.insert(self.last_id, None);
        Ok(Call(self.last_id))
    }

    /// The result of `call`, or `None` if it has not come within `wait`.
    pub fn poll(&mut self, Call(id): Call, wait: Duration) -> Result<Option<Value>, Failure> {
        let deadline = Instant::now() + wait;
        loop {
            if let Some(mut reply) = self.replies.get_mut(&id).and_then(Option::take) {
                self.replies.remove(&id);
                return match reply["error"]["message"].as_str() {
                    Some(error) => Err(Failure::Browser(error.to_owned())),
                    None => Ok(Some(reply["result"].take())),
                };
            }
            if !self.take_message(deadline)? {
                return Ok(None);
            }
        }
    }

    /// Waits for what the page cannot await itself, such as a background that a style has just asked for.
    pub fn finish_loading(&mut self) -> Result<(), Failure> {
        let deadline = Instant::now() + self.patience;
        while !self.loading.is_empty() {
            if !self.take_message(deadline)? {
                return Err(self.hung());
            }
        }
        Ok(())
    }

    pub fn hung(&self) -> Failure {
        Failure::Hung(self.activity.clone())
    }

    fn send(&mut self, method: &str, parameters: Value) -> Result<(), Failure> {
        self.last_id += 1;
        let mut message = json!({ "id": self.last_id, "method": method });
        message["params"] = parameters;
        if let Some(session) = self.session.as_ref().filter(|_| !method.starts_with("SystemInfo.")) {
            message["sessionId"] = session.clone();
        }
        self.pipe.send(&message)
    }

    /// Deals with one message, and says whether one came before `deadline`.
    fn take_message(&mut self, deadline: Instant) -> Result<bool, Failure> {
        let Some(message) = self.pipe.receive(deadline)? else { return Ok(false) };
        match message["id"].as_u64().and_then(|id| self.replies.get_mut(&id)) {
            Some(slot) => *slot = Some(message),
            None => self.handle(message["method"].as_str().unwrap_or_default(), &message["params"])?,
        }
        Ok(true)
    }

    fn is_admitted(&self, url: &Value) -> bool {
        url.as_str().zip(self.admitted.as_ref()).is_some_and(|(url, prefix)| url.starts_with(prefix))
    }

    fn handle(&mut self, event: &str, details: &Value) -> Result<(), Failure> {
        match event {
            "Network.requestWillBeSent" if details["type"] == "Image" || details["type"] == "Stylesheet" => {
                self.loading.insert(details["requestId"].to_string());
                Ok(())
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.loading.remove(&details["requestId"].to_string());
                Ok(())
            }
            "Network.webSocketCreated" => {
                Err(Failure::Remote(details["url"].as_str().unwrap_or_default().to_owned()))
            }
            "Fetch.requestPaused" if self.is_admitted(&details["request"]["url"]) => {
                self.send("Fetch.continueRequest", json!({ "requestId": details["requestId"] }))
            }
            "Fetch.requestPaused" => {
                let response = self.site.respond(details)?;
                self.send("Fetch.fulfillRequest", response)
            }
            "Page.javascriptDialogOpening" => {
                self.send("Page.handleJavaScriptDialog", json!({ "accept": true }))
            }
            "Page.frameRequestedNavigation" if details["frameId"] == self.tab => {
                Err(Failure::Navigated(details["url"].as_str().unwrap_or_default().to_owned()))
            }
            "Runtime.exceptionThrown" => Err(script_failure(&details["exceptionDetails"])),
            "Runtime.consoleAPICalled" if details["type"] == "error" => {
                runtime_complaint(details).map_or(Ok(()), Err)
            }
            "Inspector.targetCrashed" => Err(Failure::Crashed),
            _ => Ok(()),
        }
    }
}

/// Words a thrown value: the error, and the first places on its stack that are in the project.
pub fn script_failure(details: &Value) -> Failure {
    let text = describe(&details["exception"]).or(details["text"].as_str()).unwrap_or("an unknown error");
    let mut text = Site::without_origin(text);
    // A syntax error has no stack.
    if let (false, Some(url), Some(line)) =
        (text.contains("\n    at "), details["url"].as_str(), details["lineNumber"].as_u64())
    {
        text += &format!("\n    at {}:{}", Site::without_origin(url), line + 1);
    }
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.contains("_lib/hyperframes.js")).take(5).collect();
    Failure::Script(lines.join("\n"))
}

/// The runtime catches what a sub-composition's script throws, and logs it instead.
fn runtime_complaint(details: &Value) -> Option<Failure> {
    let words: Vec<&str> = details["args"].as_array()?.iter().filter_map(describe).collect();
    let text = words.join(" ");
    let complaint = text.strip_prefix("[HyperFrames] ")?;
    Some(script_failure(&json!({ "text": complaint })))
}

fn describe(object: &Value) -> Option<&str> {
    object["description"].as_str().or(object["value"].as_str())
}
