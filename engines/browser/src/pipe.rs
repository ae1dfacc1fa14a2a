//! DevTools calls and events on Chromium's pipe.
//!
//! Tasks do the reading and the writing, so a caller that gives up never leaves half a message, and
//! a dialog is dismissed even while nobody is calling.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use agentworks_sandbox::{SandboxError, read_bounded};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStderr, ChildStdin, ChildStdout},
    sync::{mpsc, oneshot},
    time::timeout,
};

use crate::{BrowserError, tabs::Tabs};

const PATIENCE: Duration = Duration::from_secs(10);
/// A page decides how long some events are. Longer ones are skipped.
const LONGEST_MESSAGE: u64 = 16 << 20;

pub struct Command {
    /// `None` addresses the browser itself.
    pub session: Option<String>,
    pub method: &'static str,
    pub params: Value,
}

impl Command {
    pub fn browser(method: &'static str, params: Value) -> Self {
        Self { session: None, method, params }
    }

    pub fn tab(session: &str, method: &'static str, params: Value) -> Self {
        Self { session: Some(session.to_owned()), method, params }
    }
}

pub struct Pipe {
    shared: Arc<Mutex<Shared>>,
    /// Dropping it ends the sandbox, and with that both tasks.
    _process: Child,
}

struct Shared {
    outgoing: mpsc::UnboundedSender<Value>,
    last_id: u64,
    waiting: HashMap<u64, Caller>,
    tabs: Tabs,
    last_words: Option<String>,
}

struct Caller {
    session: Option<String>,
    reply: oneshot::Sender<Value>,
}

impl Pipe {
    pub fn new(mut process: Child) -> Result<Self, BrowserError> {
        let streams = process.stdin.take().zip(process.stdout.take());
        let (input, output) = streams.ok_or(SandboxError::Spawn(io::ErrorKind::BrokenPipe.into()))?;
        let (outgoing, queue) = mpsc::unbounded_channel();
        let shared = Arc::new(Mutex::new(Shared {
            outgoing,
            last_id: 0,
            waiting: HashMap::new(),
            tabs: Tabs::default(),
            last_words: None,
        }));
        tokio::spawn(write(input, queue));
        tokio::spawn(read(output, process.stderr.take(), shared.clone()));
        Ok(Self { shared, _process: process })
    }

    pub async fn call(&self, command: Command) -> Result<Value, BrowserError> {
        self.call_within(PATIENCE, command).await
    }

    pub async fn call_within(&self, patience: Duration, command: Command) -> Result<Value, BrowserError> {
        let (sender, reply) = oneshot::channel();
        {
            let mut shared = self.running()?;
            let caller = Caller { session: command.session.clone(), reply: sender };
            let id = shared.send(command);
            shared.waiting.retain(|_, caller| !caller.reply.is_closed());
            shared.waiting.insert(id, caller);
        }
        let Ok(mut reply) = timeout(patience, reply).await.map_err(|_| BrowserError::Hung)? else {
            let crashed = self.tabs(|tabs| tabs.current().is_some_and(|tab| tab.crashed))?;
            return Err(if crashed {
                BrowserError::Crashed
            } else {
                BrowserError::Protocol("the tab closed".into())
            });
        };
        match reply["error"]["message"].as_str() {
            Some(message) => Err(BrowserError::Protocol(message.to_owned())),
            None => Ok(reply["result"].take()),
        }
    }

    /// Sends a command whose answer does not matter.
    pub fn tell(&self, command: Command) {
        lock(&self.shared).send(command);
    }

    pub fn tabs<T>(&self, look: impl FnOnce(&mut Tabs) -> T) -> Result<T, BrowserError> {
        Ok(look(&mut self.running()?.tabs))
    }

    fn running(&self) -> Result<MutexGuard<'_, Shared>, BrowserError> {
        let shared = lock(&self.shared);
        match &shared.last_words {
            Some(words) => Err(BrowserError::Ended(words.clone())),
            None => Ok(shared),
        }
    }
}

impl Shared {
    fn send(&mut self, Command { session, method, params }: Command) -> u64 {
        self.last_id += 1;
        let mut message = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        // If the writer is gone, so is Chromium, and the reader reports that.
        let _ = self.outgoing.send(message);
        self.last_id
    }

    fn receive(&mut self, message: Value) {
        if let Some(id) = message["id"].as_u64() {
            if let Some(caller) = self.waiting.remove(&id) {
                let _ = caller.reply.send(message);
            }
            return;
        }
        for command in self.tabs.observe(&message) {
            self.send(command);
        }
        // A tab that closed or crashed answers nothing more.
        let tabs = &self.tabs;
        self.waiting
            .retain(|_, caller| caller.session.as_deref().is_none_or(|session| tabs.is_alive(session)));
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn write(mut input: ChildStdin, mut queue: mpsc::UnboundedReceiver<Value>) -> io::Result<()> {
    while let Some(message) = queue.recv().await {
        input.write_all(format!("{message}\0").as_bytes()).await?;
    }
    Ok(())
}

async fn read(output: ChildStdout, log: Option<ChildStderr>, shared: Arc<Mutex<Shared>>) {
    let messages = async {
        let mut output = BufReader::new(output);
        loop {
            let mut text = Vec::new();
            let Ok(1..) = (&mut output).take(LONGEST_MESSAGE).read_until(0, &mut text).await else { break };
            if let Some(message) = text.strip_suffix(&[0]).and_then(parse) {
                lock(&shared).receive(message);
            }
        }
    };
    let ((), log) = tokio::join!(messages, read_bounded(log, 2048));
    let mut shared = lock(&shared);
    shared.last_words = Some(log.to_string().lines().next_back().unwrap_or("it gave no reason").to_owned());
    shared.waiting.clear();
}

/// A dialog's text may hold half a surrogate pair, which Rust rejects. Missing that event would leave
/// the dialog open, so the escapes are kept as plain letters.
fn parse(text: &[u8]) -> Option<Value> {
    let defused = || String::from_utf8_lossy(text).replace("\\ud", "\\u005cud");
    serde_json::from_slice(text).or_else(|_| serde_json::from_str(&defused())).ok()
}
