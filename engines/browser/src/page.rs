//! Asks the current page questions, and waits for it to come to rest.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{BrowserError, pipe::Pipe, tabs::Tab};

/// How long a site may take to begin its answer.
pub const NAVIGATION: Duration = Duration::from_secs(20);
/// Some pages never come to rest, and are read as they are after this long.
const LATE_CONTENT: Duration = Duration::from_secs(4);
const QUIET: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(50);

/// The only code we run in a page. Whatever else it needs travels as arguments.
#[derive(Clone, Copy)]
pub enum Script {
    Changes,
    Read,
    Aim,
}

impl Script {
    fn source(self) -> &'static str {
        let module = match self {
            Self::Changes => include_str!("../web/changes.js"),
            Self::Read => include_str!("../web/read.js"),
            Self::Aim => include_str!("../web/aim.js"),
        };
        module.split_once("export default").map_or(module, |(_, function)| function)
    }
}

pub fn current(pipe: &Pipe) -> Result<Tab, BrowserError> {
    let tab = pipe.tabs(|tabs| tabs.current().cloned())?.ok_or(BrowserError::NoPage)?;
    if tab.crashed { Err(BrowserError::Crashed) } else { Ok(tab) }
}

/// Runs in a world of its own, where the page cannot replace built-in functions or see our numbering.
pub async fn run<T: DeserializeOwned>(
    pipe: &Pipe,
    tab: &Tab,
    script: Script,
    argument: Value,
) -> Result<T, BrowserError> {
    let world = json!({ "frameId": tab.target, "worldName": "agentworks" });
    let world = pipe.call(tab.command("Page.createIsolatedWorld", world)).await?;
    let call = json!({
        "executionContextId": world["executionContextId"],
        "functionDeclaration": script.source(),
        "arguments": [{ "value": argument }],
        "returnByValue": true,
    });
    let mut reply = pipe.call(tab.command("Runtime.callFunctionOn", call)).await?;
    if let Some(thrown) = reply["exceptionDetails"]["exception"]["description"].as_str() {
        return Err(BrowserError::Protocol(thrown.lines().next().unwrap_or_default().to_owned()));
    }
    Ok(serde_json::from_value(reply["result"]["value"].take())?)
}

/// Waits out any navigation, and then until the page has neither loaded nor changed for a moment.
pub async fn settle(pipe: &Pipe) -> Result<(), BrowserError> {
    let start = Instant::now();
    let (mut arrived, mut active, mut seen) = (start, start, None);
    loop {
        if let Some(failure) = pipe.tabs(|tabs| tabs.failure.take())? {
            return Err(failure.into());
        }
        let tab = current(pipe)?;
        if tab.navigating {
            if start.elapsed() > NAVIGATION {
                return Err(give_up(pipe, &tab));
            }
            (arrived, active) = (Instant::now(), Instant::now());
        } else {
            let changes = match run::<u64>(pipe, &tab, Script::Changes, Value::Null).await {
                Ok(changes) => Some(changes),
                // The document was replaced under the question.
                Err(BrowserError::Protocol(_)) => None,
                // Chromium holds questions back during a navigation.
                Err(BrowserError::Hung) if current(pipe)?.navigating => continue,
                Err(error) => return Err(error),
            };
            if tab.is_busy() || changes.is_none() || changes != seen {
                (active, seen) = (Instant::now(), changes);
            }
            if active.elapsed() > QUIET || arrived.elapsed() > LATE_CONTENT || start.elapsed() > NAVIGATION {
                return Ok(());
            }
        }
        sleep(POLL).await;
    }
}

/// Stops a navigation, which leaves the previous page usable.
pub fn give_up(pipe: &Pipe, tab: &Tab) -> BrowserError {
    pipe.tell(tab.command("Page.stopLoading", json!({})));
    BrowserError::Slow
}
