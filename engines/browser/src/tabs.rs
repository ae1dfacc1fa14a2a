//! What Chromium's events tell us about its tabs, and the answers that cannot wait for a caller.

use std::collections::HashSet;

use agentworks_sandbox::FetchError;
use serde_json::{Value, json};

use crate::{LoadError, pipe::Command, view::shortened};

/// A page may open tabs without end, so the oldest are closed.
const MOST_TABS: usize = 4;
const MOST_DIALOGS: usize = 3;

#[derive(Default)]
pub struct Tabs {
    open: Vec<Tab>,
    /// What dismissed dialogs said, until the model is told.
    pub dialogs: Vec<String>,
    /// Why the last navigation failed, until the model is told.
    pub failure: Option<LoadError>,
}

#[derive(Clone, Default)]
pub struct Tab {
    pub session: String,
    /// Also the id of its main frame.
    pub target: String,
    pub crashed: bool,
    pub status: Option<u64>,
    /// Whether a new document has been asked for and has not begun to arrive.
    pub navigating: bool,
    has_page: bool,
    loading: bool,
    document: Option<Request>,
    /// Requests that may still change the text.
    requests: HashSet<String>,
}

#[derive(Clone)]
struct Request {
    id: String,
    url: String,
}

impl Tabs {
    /// The newest tab, so a link that opens one is followed, and closing it leads back.
    pub fn current(&self) -> Option<&Tab> {
        self.open.last()
    }

    pub fn is_alive(&self, session: &str) -> bool {
        self.open.iter().any(|tab| tab.session == session && !tab.crashed)
    }

    pub fn close_all(&mut self) -> Vec<Command> {
        self.open.drain(..).map(|tab| tab.close()).collect()
    }

    pub fn observe(&mut self, event: &Value) -> Vec<Command> {
        let (method, params) = (text(&event["method"]), &event["params"]);
        let session = text(&event["sessionId"]);
        match method {
            "Target.attachedToTarget" => return self.adopt(params),
            "Target.detachedFromTarget" => self.open.retain(|tab| params["sessionId"] != tab.session),
            "Browser.downloadWillBegin" => return self.refuse_download(params),
            "Page.javascriptDialogOpening" => return vec![self.dismiss(session, params)],
            _ => {
                let tab = self.open.iter_mut().find(|tab| tab.session == session);
                if let Some(failure) = tab.and_then(|tab| tab.observe(method, params)) {
                    self.failure = Some(failure);
                }
            }
        }
        Vec::new()
    }

    /// A new tab is paused until we listen to it.
    fn adopt(&mut self, params: &Value) -> Vec<Command> {
        let (session, target) = (text(&params["sessionId"]), text(&params["targetInfo"]["targetId"]));
        self.open.push(Tab { session: session.into(), target: target.into(), ..Tab::default() });
        let methods =
            ["Inspector.enable", "Page.enable", "Network.enable", "Runtime.runIfWaitingForDebugger"];
        let mut commands = Vec::from(methods.map(|method| Command::tab(session, method, json!({}))));
        if self.open.len() > MOST_TABS {
            commands.push(self.open.remove(0).close());
        }
        commands
    }

    fn refuse_download(&mut self, params: &Value) -> Vec<Command> {
        let Some(index) = self.open.iter().position(|tab| params["frameId"] == tab.target) else {
            return Vec::new();
        };
        self.failure = Some(LoadError::Download(address(&params["url"])));
        // A tab opened only for the download would hide the page behind it.
        if self.open[index].has_page { Vec::new() } else { vec![self.open.remove(index).close()] }
    }

    fn dismiss(&mut self, session: &str, params: &Value) -> Command {
        // Declining this one would trap us on the page.
        let leaving = params["type"] == "beforeunload";
        if !leaving && self.dialogs.len() < MOST_DIALOGS {
            self.dialogs.push(shortened(text(&params["message"])));
        }
        Command::tab(session, "Page.handleJavaScriptDialog", json!({ "accept": leaving }))
    }
}

impl Tab {
    pub fn is_busy(&self) -> bool {
        self.loading || !self.requests.is_empty()
    }

    pub fn command(&self, method: &'static str, params: Value) -> Command {
        Command::tab(&self.session, method, params)
    }

    fn close(&self) -> Command {
        Command::browser("Target.closeTarget", json!({ "targetId": self.target }))
    }

    fn observe(&mut self, method: &str, params: &Value) -> Option<LoadError> {
        let in_main_frame = params["frameId"] == self.target;
        let id = text(&params["requestId"]);
        let document = self.document.as_ref().filter(|request| request.id == id);
        match (method, text(&params["type"])) {
            ("Inspector.targetCrashed", _) => self.crashed = true,
            ("Page.frameStartedLoading", _) if in_main_frame => self.loading = true,
            ("Page.frameStoppedLoading", _) if in_main_frame => {
                (self.loading, self.navigating) = (false, false)
            }
            ("Page.frameNavigated", _) if params["frame"]["id"] == self.target => {
                (self.navigating, self.has_page) = (false, true);
                self.requests.clear();
            }
            ("Network.requestWillBeSent", "Document") if in_main_frame => {
                self.navigating = true;
                self.document = Some(Request { id: id.into(), url: address(&params["request"]["url"]) });
            }
            ("Network.requestWillBeSent", "XHR" | "Fetch" | "Script") => {
                self.requests.insert(id.into());
            }
            ("Network.responseReceived", _) if document.is_some() => {
                self.status = params["response"]["status"].as_u64();
                return proxy_failure(&params["response"]);
            }
            ("Network.loadingFailed", _) if document.is_some() => {
                return network_failure(document?.url.clone(), text(&params["errorText"]));
            }
            ("Network.loadingFinished" | "Network.loadingFailed", _) => {
                self.requests.remove(id);
            }
            _ => {}
        }
        None
    }
}

/// The proxy answers a plain request itself, and explains itself in the status line.
fn proxy_failure(response: &Value) -> Option<LoadError> {
    let reason = text(&response["statusText"]);
    let blank = String::new;
    let wordings = [FetchError::Refused(blank()), FetchError::Unreachable { host: blank(), cause: blank() }];
    let from_proxy = wordings.iter().any(|wording| reason.contains(&wording.to_string()));
    from_proxy.then(|| LoadError::Proxy { url: address(&response["url"]), reason: shortened(reason) })
}

fn network_failure(url: String, reason: &str) -> Option<LoadError> {
    match reason {
        // The page went elsewhere, or the answer was a download, which has its own event.
        "net::ERR_ABORTED" => None,
        "net::ERR_TUNNEL_CONNECTION_FAILED" => Some(LoadError::Tunnel(url)),
        _ => Some(LoadError::Network { url, reason: reason.to_owned() }),
    }
}

fn address(value: &Value) -> String {
    shortened(text(value))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
