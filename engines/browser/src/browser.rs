//! What an agent can do with a browser.

use std::{mem, time::Duration};

use agentworks_sandbox::Egress;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::{
    BrowserError, LoadError, chromium, input,
    page::{self, Script},
    pipe::{Command, Pipe},
    tabs::{Tab, Tabs},
    view::{View, shortened},
};

const START: Duration = Duration::from_secs(30);
/// A tab that takes longer than this to answer is replaced instead of reused.
const SIGN_OF_LIFE: Duration = Duration::from_secs(2);

/// A Chromium with a throw-away profile. Dropping it ends every process, and any call may be cancelled.
pub struct Browser {
    pipe: Pipe,
}

impl Browser {
    pub async fn launch(egress: Egress) -> Result<Self, BrowserError> {
        let pipe = Pipe::new(chromium::start(egress).await?)?;
        let downloads = json!({ "behavior": "deny", "eventsEnabled": true });
        pipe.call_within(START, Command::browser("Browser.setDownloadBehavior", downloads)).await?;
        let tabs = json!({
            "autoAttach": true,
            "waitForDebuggerOnStart": true,
            "flatten": true,
            "filter": [{ "type": "page" }],
        });
        pipe.call(Command::browser("Target.setAutoAttach", tabs)).await?;
        Ok(Self { pipe })
    }

    /// Goes to `url`. This is also the way out of a page that hung or crashed.
    pub async fn open(&mut self, url: &str) -> Result<String, BrowserError> {
        let url = url.trim();
        if !is_web(url) {
            return Err(BrowserError::NotWeb);
        }
        let tab = self.working_tab().await?;
        self.pipe.tabs(|tabs| tabs.failure = None)?;
        let navigate = tab.command("Page.navigate", json!({ "url": url }));
        match self.pipe.call_within(page::NAVIGATION, navigate).await {
            Ok(reply) if reply["isDownload"] == true => Err(LoadError::Download(shortened(url)).into()),
            Ok(_) => self.read(0).await,
            Err(BrowserError::Hung) => Err(page::give_up(&self.pipe, &tab)),
            Err(BrowserError::Protocol(reason)) if reason.contains("invalid URL") => {
                Err(BrowserError::NotWeb)
            }
            Err(error) => Err(error),
        }
    }

    /// The page as it is now, from `offset` bytes into its text.
    pub async fn read(&mut self, offset: usize) -> Result<String, BrowserError> {
        page::settle(&self.pipe).await?;
        let tab = page::current(&self.pipe)?;
        let view: View = page::run(&self.pipe, &tab, Script::Read, Value::Null).await?;
        if view.url.starts_with("chrome-error:") {
            return Err(BrowserError::NoPage);
        }
        let status = tab.status.filter(|&status| status >= 400).map(|status| format!("Status: {status}"));
        let dialogs = self.pipe.tabs(|tabs| mem::take(&mut tabs.dialogs))?;
        let dialogs = dialogs.iter().map(|message| format!("Dismissed a dialog: {message}"));
        view.part(offset, &status.into_iter().chain(dialogs).collect::<Vec<_>>())
    }

    /// Clicks `target`: a number from the page's text, or else a CSS selector.
    pub async fn click(&mut self, target: &str) -> Result<String, BrowserError> {
        input::click(&self.pipe, &self.tab_to_use()?, target).await?;
        self.read(0).await
    }

    /// Replaces the text of a field, or picks the option of a list. `submit` then presses Enter.
    pub async fn type_text(
        &mut self,
        target: &str,
        text: &str,
        submit: bool,
    ) -> Result<String, BrowserError> {
        let tab = self.tab_to_use()?;
        input::fill(&self.pipe, &tab, target, text).await?;
        if submit {
            input::press_enter(&self.pipe, &tab).await?;
        }
        self.read(0).await
    }

    /// The visible part of the page, as a JPEG.
    pub async fn screenshot(&mut self) -> Result<Vec<u8>, BrowserError> {
        let options = json!({ "format": "jpeg", "quality": 80 });
        let reply =
            self.pipe.call(page::current(&self.pipe)?.command("Page.captureScreenshot", options)).await?;
        let data = reply["data"].as_str().unwrap_or_default();
        STANDARD.decode(data).map_err(|error| BrowserError::Protocol(error.to_string()))
    }

    fn tab_to_use(&self) -> Result<Tab, BrowserError> {
        // An earlier failure would be taken for the result of this action.
        self.pipe.tabs(|tabs| tabs.failure = None)?;
        page::current(&self.pipe)
    }

    /// Keeps the tab if it can, because some sites hold their sign-in in its session storage.
    async fn working_tab(&self) -> Result<Tab, BrowserError> {
        if let Ok(tab) = page::current(&self.pipe) {
            self.pipe.tell(tab.command("Page.stopLoading", json!({})));
            let question = tab.command("Runtime.evaluate", json!({ "expression": "0" }));
            if self.pipe.call_within(SIGN_OF_LIFE, question).await.is_ok() {
                return Ok(tab);
            }
        }
        for command in self.pipe.tabs(Tabs::close_all)? {
            self.pipe.tell(command);
        }
        self.pipe.call(Command::browser("Target.createTarget", json!({ "url": "about:blank" }))).await?;
        page::current(&self.pipe)
    }
}

fn is_web(url: &str) -> bool {
    let scheme = url.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

/// No page crashes Chromium both quickly and surely, so these ask it to.
#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_crashed_tab_is_reported_and_then_replaced() {
        let mut browser = Browser::launch(Egress::only(&[])).await.unwrap();
        let tab = browser.working_tab().await.unwrap();
        browser.read(0).await.unwrap();

        browser.pipe.tell(tab.command("Page.crash", json!({})));
        let result = browser.read(0).await;
        assert!(matches!(result, Err(BrowserError::Crashed)), "{result:?}");
        browser.working_tab().await.unwrap();
        assert!(browser.read(0).await.unwrap().starts_with("Address: about:blank"));
    }

    #[tokio::test]
    async fn the_end_of_chromium_is_reported() {
        let mut browser = Browser::launch(Egress::only(&[])).await.unwrap();
        browser.working_tab().await.unwrap();

        browser.pipe.tell(Command::browser("Browser.crash", json!({})));
        let result = browser.read(0).await;
        assert!(matches!(result, Err(BrowserError::Ended(_))), "{result:?}");
    }
}
