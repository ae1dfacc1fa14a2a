//! Mouse and keyboard events that a page cannot tell from a person's.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    BrowserError,
    page::{self, Script},
    pipe::Pipe,
    tabs::Tab,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Aim {
    Point {
        x: f64,
        y: f64,
    },
    /// The field has the focus, with its old text selected.
    Focused,
    /// The field takes a choice, not keys, and has it now.
    Chosen,
    Problem(String),
}

pub async fn click(pipe: &Pipe, tab: &Tab, target: &str) -> Result<(), BrowserError> {
    if let Aim::Point { x, y } = aim(pipe, tab, json!({ "target": target })).await? {
        let events = [("mouseMoved", "none"), ("mousePressed", "left"), ("mouseReleased", "left")]
            .map(|(kind, button)| json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 }));
        dispatch(pipe, tab, "Input.dispatchMouseEvent", &events).await?;
    }
    Ok(())
}

pub async fn fill(pipe: &Pipe, tab: &Tab, target: &str, text: &str) -> Result<(), BrowserError> {
    if let Aim::Focused = aim(pipe, tab, json!({ "target": target, "text": text })).await? {
        let Some((last, _)) = text.char_indices().next_back() else {
            let delete = json!({ "key": "Delete", "code": "Delete", "windowsVirtualKeyCode": 46 });
            return press(pipe, tab, delete).await;
        };
        // A key for each letter would be slow, but suggestion lists often wait for one. A line break
        // must not be that key, as it would submit.
        let (pasted, key) = text.split_at(if text.ends_with(char::is_control) { text.len() } else { last });
        if !pasted.is_empty() {
            dispatch(pipe, tab, "Input.insertText", &[json!({ "text": pasted })]).await?;
        }
        if !key.is_empty() {
            press(pipe, tab, json!({ "key": key, "text": key })).await?;
        }
    }
    Ok(())
}

pub async fn press_enter(pipe: &Pipe, tab: &Tab) -> Result<(), BrowserError> {
    let enter = json!({ "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "text": "\r" });
    press(pipe, tab, enter).await
}

async fn press(pipe: &Pipe, tab: &Tab, key: Value) -> Result<(), BrowserError> {
    let events = ["keyDown", "keyUp"].map(|kind| {
        let mut event = key.clone();
        event["type"] = kind.into();
        event
    });
    dispatch(pipe, tab, "Input.dispatchKeyEvent", &events).await
}

/// Queues the events together, so that cancelling never leaves a button or a key held down, and waits
/// until the page has handled the last.
async fn dispatch(
    pipe: &Pipe,
    tab: &Tab,
    method: &'static str,
    events: &[Value],
) -> Result<(), BrowserError> {
    let Some((last, earlier)) = events.split_last() else { return Ok(()) };
    for event in earlier {
        pipe.tell(tab.command(method, event.clone()));
    }
    match pipe.call(tab.command(method, last.clone())).await {
        // The events may well have closed the tab or replaced its page.
        Ok(_) | Err(BrowserError::Protocol(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

async fn aim(pipe: &Pipe, tab: &Tab, request: Value) -> Result<Aim, BrowserError> {
    match page::run(pipe, tab, Script::Aim, request).await? {
        Aim::Problem(problem) => Err(BrowserError::Target(problem)),
        aim => Ok(aim),
    }
}
