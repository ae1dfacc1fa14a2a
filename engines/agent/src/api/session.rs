//! A conversation between turns, when it holds no history and runs no task.

use std::{
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures::future::{BoxFuture, pending};
use tokio::sync::mpsc;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{NAME, history::History, model::Model, turn};
use crate::{Credential, Event, Failure, FailureKind, Launch, LaunchError, Session, Tools};

/// What a session shares with its turns.
pub struct Agent {
    pub model: Model,
    pub system_prompt: String,
    pub tools: Tools,
    pub file: Arc<Path>,
    events: mpsc::UnboundedSender<Event>,
    /// The ids and texts of messages that wait for the next step.
    inbox: Mutex<Vec<(String, String)>>,
}

impl Agent {
    pub fn emit(&self, event: Event) {
        // Without a session, the turn is about to be aborted.
        let _ = self.events.send(event);
    }

    pub fn inbox(&self) -> MutexGuard<'_, Vec<(String, String)>> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Direct {
    agent: Arc<Agent>,
    events: mpsc::UnboundedReceiver<Event>,
    /// Kept until its end has been reported, so that the caller and we agree on whether there is one.
    turn: Option<Running>,
    has_history: bool,
}

struct Running {
    task: AbortOnDropHandle<Result<(), Failure>>,
    stop: CancellationToken,
    outcome: Option<Result<(), Failure>>,
}

pub async fn start(launch: Launch) -> Result<Box<dyn Session>, LaunchError> {
    let Launch { config_dir, conversation, credential, model, system_prompt, tools, .. } = launch;
    let Credential::Key(key) = credential else {
        return Err(LaunchError::Unsupported { name: NAME, lacks: "sign-in of its own. Give it a key" });
    };
    let file: Arc<Path> = config_dir.join(format!("conversations/{conversation}.jsonl")).into();
    let model = Model::new(key, model, conversation).await?;
    let has_history = History::prepare(file.clone()).await?;
    let (sender, events) = mpsc::unbounded_channel();
    let agent = Agent { model, system_prompt, tools, file, events: sender, inbox: Mutex::default() };
    Ok(Box::new(Direct { agent: Arc::new(agent), events, turn: None, has_history }))
}

impl Direct {
    fn begin_turn(&mut self) {
        let stop = CancellationToken::new();
        let task = AbortOnDropHandle::new(tokio::spawn(turn::run(self.agent.clone(), stop.clone())));
        self.turn = Some(Running { task, stop, outcome: None });
    }

    async fn event(&mut self) -> Event {
        let Some(turn) = &mut self.turn else { return pending().await };
        if turn.outcome.is_none() {
            let crash = |_| Err(Failure { kind: FailureKind::Crashed, detail: "an internal error".into() });
            tokio::select! {
                biased;
                Some(event) = self.events.recv() => return event,
                outcome = &mut turn.task => turn.outcome = Some(outcome.unwrap_or_else(crash)),
            }
        }
        // The turn may have said more just before it ended.
        if let Ok(event) = self.events.try_recv() {
            return event;
        }
        let (outcome, stopped) = (turn.outcome.take().unwrap_or(Ok(())), turn.stop.is_cancelled());
        self.turn = None;
        if outcome.is_err() || stopped {
            self.agent.inbox().clear();
        } else if !self.agent.inbox().is_empty() {
            self.begin_turn();
        }
        Event::Finished(outcome)
    }
}

impl Session for Direct {
    fn has_history(&self) -> bool {
        self.has_history
    }

    fn send(&mut self, id: &str, text: &str) {
        self.agent.inbox().push((id.into(), text.into()));
        if self.turn.is_none() {
            self.begin_turn();
        }
    }

    fn interrupt(&mut self) {
        if let Some(turn) = &self.turn {
            turn.stop.cancel();
        }
    }

    fn is_alive(&mut self) -> bool {
        true
    }

    fn next(&mut self) -> BoxFuture<'_, Event> {
        Box::pin(self.event())
    }
}
