//! An agent's process, and the messages that wait for it.

use std::{collections::VecDeque, io, sync::Arc};

use futures::future::BoxFuture;
use serde_json::Value;
use tokio::{
    process::Child,
    sync::{mpsc, watch},
    time::sleep,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Command, Prepare,
    driver::{CANCEL_EVERY, Message, drive},
    memory::Memory,
    opening::Opening,
    permission::Questions,
};
use crate::{
    Event, Failure, FailureKind, Launch, LaunchError, Session, ToolResult, Tools,
    pipe::{crash, log_complaints},
};

struct Acp {
    child: Child,
    /// `None` once it has ended, and `death` says why.
    driver: Option<AbortOnDropHandle<Failure>>,
    death: Option<Failure>,
    messages: mpsc::UnboundedSender<Message>,
    events: mpsc::UnboundedReceiver<Event>,
    /// The protocol takes one message at a time.
    waiting: VecDeque<(String, String)>,
    is_working: bool,
    /// Stops the latest turn.
    stop: watch::Sender<CancellationToken>,
    has_history: bool,
}

pub async fn start(launch: Launch, prepare: Prepare) -> Result<Box<dyn Session>, LaunchError> {
    let stop = watch::Sender::new(CancellationToken::new());
    let grant = launch.tool_server.grant(stoppable(launch.tools.clone(), stop.subscribe()));
    let Command { name, sandbox, program, arguments, project, memory_file, is_configured } =
        prepare(&launch, &grant)?;
    let memory = Memory::read(&memory_file).await;
    let has_history = memory.is_some();
    let mut child = sandbox.spawn(program, arguments).await?;
    log_complaints(name, &mut child);
    let pipes = child.stdin.take().zip(child.stdout.take());
    let pipes = pipes.ok_or_else(|| io::Error::other("the agent has no pipes"))?;

    let Launch { system_prompt: prompt, model, tools, policy, approve, .. } = launch;
    let questions = Questions { approve: policy.own_tools.map(|_| approve), tools, stop: stop.subscribe() };
    let opening = Opening { grant, project, prompt, model, is_configured, memory, memory_file };
    let ((messages, inbox), (outbox, events)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    let driver = Some(AbortOnDropHandle::new(tokio::spawn(drive(pipes, opening, questions, inbox, outbox))));
    let waiting = VecDeque::new();
    Ok(Box::new(Acp {
        child,
        driver,
        death: None,
        messages,
        events,
        waiting,
        is_working: false,
        stop,
        has_history,
    }))
}

/// An agent that is stopped may leave its call running, so we end that ourselves.
fn stoppable(Tools { definitions, call }: Tools, stop: watch::Receiver<CancellationToken>) -> Tools {
    let call = move |name, mut arguments: Value| -> BoxFuture<'static, ToolResult> {
        // Gemini CLI adds this to every tool's schema, for its own use.
        arguments.as_object_mut().and_then(|arguments| arguments.remove("wait_for_previous"));
        let (stop, call) = (stop.borrow().clone(), call.clone());
        Box::pin(async move {
            if let Some(result) = stop.run_until_cancelled(async { call(name, arguments).await }).await {
                return result;
            }
            // An agent that got this answer before the cancellation would take it to the model.
            sleep(2 * CANCEL_EVERY).await;
            ToolResult { text: "The user stopped this call.".into(), images: Vec::new(), is_error: true }
        })
    };
    Tools { definitions, call: Arc::new(call) }
}

impl Acp {
    fn begin_turn(&mut self) {
        let Some((id, text)) = self.waiting.pop_front() else { return };
        let stop = CancellationToken::new();
        self.stop.send_replace(stop.clone()).cancel();
        self.is_working = true;
        // If the driver has gone, `next` reports it.
        let _ = self.messages.send(Message { id, text, stop });
    }

    async fn event(&mut self) -> Event {
        if let Some(driver) = &mut self.driver {
            tokio::select! {
                biased;
                Some(event) = self.events.recv() => return self.pass_on(event),
                // In a turn the driver notices, and first hands over what the agent said.
                _ = self.child.wait(), if !self.is_working => {}
                failure = driver => self.death = failure.ok(),
            }
            self.driver = None;
            self.stop.borrow().cancel();
        }
        if let Ok(event) = self.events.try_recv() {
            return event;
        }
        let exit = crash(&mut self.child).await;
        Event::Finished(Err(match self.death.take() {
            Some(Failure { kind: FailureKind::Crashed, detail }) => {
                Failure { detail: format!("{detail} ({})", exit.detail), ..exit }
            }
            death => death.unwrap_or(exit),
        }))
    }

    fn pass_on(&mut self, event: Event) -> Event {
        if let Event::Finished(outcome) = &event {
            self.is_working = false;
            if outcome.is_err() || self.stop.borrow().is_cancelled() {
                self.waiting.clear();
            }
            // A question must not outlast its turn.
            self.stop.borrow().cancel();
            self.begin_turn();
        }
        event
    }
}

impl Drop for Acp {
    fn drop(&mut self) {
        self.stop.borrow().cancel();
    }
}

impl Session for Acp {
    fn has_history(&self) -> bool {
        self.has_history
    }

    fn send(&mut self, id: &str, text: &str) {
        self.waiting.push_back((id.into(), text.into()));
        if !self.is_working {
            self.begin_turn();
        }
    }

    fn interrupt(&mut self) {
        self.stop.borrow().cancel();
    }

    fn is_alive(&mut self) -> bool {
        self.driver.as_ref().is_some_and(|driver| !driver.is_finished())
            && matches!(self.child.try_wait(), Ok(None))
    }

    fn next(&mut self) -> BoxFuture<'_, Event> {
        Box::pin(self.event())
    }
}
