//! One conversation as one task: commands in, events out. It is the only writer of turns.

use std::{collections::HashSet, future::pending, sync::Arc, time::Duration};

use agentworks_agent::{Event as AgentEvent, FailureKind};
use agentworks_manifest::Need;
use futures::future::BoxFuture;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep, sleep_until, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{Event, Failure, Message, Outcome, agent::Agent, manager::Shared};
use crate::{AppError, ErrorCode, Result, SessionId, projects::Project, tools::Turn};

/// A warm process holds about 130 MB, and a new one starts in a third of a second.
const RETIRE_AFTER: Duration = Duration::from_secs(300);
const INTERRUPT_PATIENCE: Duration = Duration::from_secs(2);
/// Streamed text is stored in batches at least this far apart.
const TEXT_INTERVAL: Duration = Duration::from_millis(25);

/// Work that runs as a turn with no agent, through the same tools.
pub struct Job {
    pub made_by: String,
    pub summary: String,
    pub run: Box<dyn FnOnce(Turn) -> BoxFuture<'static, Result<(), Failure>> + Send>,
}

pub(super) enum Command {
    Send(Project, Message),
    Run(Project, Job),
    Stop,
    /// Stop, and end the provider's process too.
    Retire,
}

pub(super) type Request = (Command, oneshot::Sender<Result<()>>);

pub(super) struct Conversation {
    id: SessionId,
    shared: Arc<Shared>,
    requests: mpsc::Receiver<Request>,
    agent: Option<Agent>,
    /// Stored messages that have not been handed to the agent.
    queued: Vec<Message>,
}

/// What a running turn keeps track of.
struct Running {
    turn: Turn,
    tool_events: mpsc::UnboundedReceiver<Event>,
    job: Option<AbortOnDropHandle<Result<(), Failure>>>,
    /// Messages that the agent has been handed and the model has not yet seen.
    undelivered: HashSet<String>,
    /// The model has a message that it has not finished answering.
    answering: bool,
    /// The passage being written, and how much of it is in the log.
    draft: String,
    stored: usize,
    next_store: Instant,
}

enum Ending {
    Finished(Result<(), Failure>),
    /// The reply waits for the ending event, so that a caller of Stop then finds the conversation idle.
    Stopped(oneshot::Sender<Result<()>>),
}

impl Conversation {
    pub fn spawn(id: SessionId, shared: Arc<Shared>) -> mpsc::Sender<Request> {
        let (sender, requests) = mpsc::channel(16);
        tokio::spawn(Self { id, shared, requests, agent: None, queued: Vec::new() }.serve());
        sender
    }

    async fn serve(mut self) {
        loop {
            let request = tokio::select! {
                request = self.requests.recv() => request,
                () = sleep(RETIRE_AFTER), if self.agent.is_some() => {
                    self.agent = None;
                    continue;
                }
            };
            let Some((command, reply)) = request else { return };
            let accepted = self.accept_when_idle(command).await;
            let _ = reply.send(accepted.as_ref().map(drop).map_err(AppError::clone));
            if let Ok(Some((project, mut job))) = accepted {
                while Box::pin(self.take_turn(&project, job.take())).await {}
            }
        }
    }

    /// Stores the command's events, and returns the turn that it starts, if it starts one.
    async fn accept_when_idle(&mut self, command: Command) -> Result<Option<(Project, Option<Job>)>> {
        match command {
            Command::Send(project, message) => {
                let is_new = self.store_message(message, Some(Event::TurnStarted { by_agent: true })).await?;
                Ok(is_new.then_some((project, None)))
            }
            Command::Run(project, job) => {
                let requested =
                    Event::JobRequested { made_by: job.made_by.clone(), summary: job.summary.clone() };
                self.append(vec![requested, Event::TurnStarted { by_agent: false }]).await?;
                // The next process starts with a prompt that lists what the job made.
                self.agent = None;
                Ok(Some((project, Some(job))))
            }
            Command::Stop => Ok(None),
            Command::Retire => {
                self.agent = None;
                Ok(None)
            }
        }
    }

    async fn store_message(&mut self, message: Message, then: Option<Event>) -> Result<bool> {
        if self.shared.log.has_message(&self.id, &message.message_id).await? {
            return Ok(false);
        }
        self.append([Event::UserMessage(message.clone())].into_iter().chain(then).collect()).await?;
        self.queued.push(message);
        Ok(true)
    }

    /// Runs a turn whose start is already in the log. Returns whether it started the next one.
    async fn take_turn(&mut self, project: &Project, job: Option<Job>) -> bool {
        let (events, tool_events) = mpsc::unbounded_channel();
        let turn = Turn {
            project: project.clone(),
            made_by: job.as_ref().map(|job| job.made_by.clone()),
            presentations: self.shared.presentations.clone(),
            events,
            ended: CancellationToken::new(),
        };
        let mut running = Running {
            job: job.map(|job| AbortOnDropHandle::new(tokio::spawn((job.run)(turn.clone())))),
            turn,
            tool_events,
            undelivered: HashSet::new(),
            answering: false,
            draft: String::new(),
            stored: 0,
            next_store: Instant::now(),
        };
        let ending = self.drive(&mut running).await.unwrap_or_else(|failure| {
            self.agent = None;
            Ending::Finished(Err(failure))
        });
        self.end_turn(running, ending).await
    }

    async fn drive(&mut self, running: &mut Running) -> Result<Ending, Failure> {
        running.turn.project.touch(None).await?;
        if running.job.is_none() {
            self.agent = Some(Agent::for_turn(self.agent.take(), &self.shared, &running.turn).await?);
            self.hand_over(running);
        }
        loop {
            // In this order, so that the words which lead up to a tool call are stored before its activity.
            tokio::select! {
                biased;
                Some(request) = self.requests.recv() => {
                    if let Some(ending) = self.accept_when_busy(request, running).await {
                        return Ok(ending);
                    }
                }
                event = next_event(&mut self.agent) => {
                    if let Some(result) = self.record(event, running).await? {
                        return Ok(Ending::Finished(result));
                    }
                }
                Some(event) = running.tool_events.recv() => self.append(vec![event]).await?,
                result = job_result(&mut running.job) => return Ok(Ending::Finished(result)),
                () = sleep_until(running.next_store), if running.stored < running.draft.len() => {
                    let text = running.draft[running.stored..].to_owned();
                    (running.stored, running.next_store) = (running.draft.len(), Instant::now() + TEXT_INTERVAL);
                    self.append(vec![Event::TextDelta { text }]).await?;
                }
            }
        }
    }

    async fn accept_when_busy(&mut self, (command, reply): Request, running: &mut Running) -> Option<Ending> {
        let answer = match command {
            Command::Send(_, message) => {
                let stored = self.store_message(message, None).await;
                if running.turn.project.profile.runtime.capabilities.live_input != Need::Disabled {
                    self.hand_over(running);
                }
                stored.map(drop)
            }
            Command::Run(..) => {
                Err(ErrorCode::Conflict.because("This project is busy. Wait for it, or press Stop."))
            }
            Command::Stop | Command::Retire => {
                // Tools are ended only after the interrupt: a result that came first would let the agent go on.
                running.tool_events.close();
                if !self.interrupt(running).await || matches!(command, Command::Retire) {
                    self.agent = None;
                }
                return Some(Ending::Stopped(reply));
            }
        };
        let _ = reply.send(answer);
        None
    }

    fn hand_over(&mut self, running: &mut Running) {
        let Some(agent) = &mut self.agent else { return };
        for message in self.queued.drain(..) {
            agent.send(&message);
            running.undelivered.insert(message.message_id);
        }
    }

    /// Logs what the agent reported, and returns the turn's result once it has one.
    async fn record(
        &mut self,
        event: AgentEvent,
        running: &mut Running,
    ) -> Result<Option<Result<(), Failure>>> {
        match event {
            AgentEvent::Delivered(message_id) => {
                running.undelivered.remove(&message_id);
                running.answering = true;
                self.append(vec![Event::MessageDelivered { message_id }]).await?;
            }
            AgentEvent::Text(text) => running.draft.push_str(&text),
            AgentEvent::Passage(text) => {
                (running.draft, running.stored) = (String::new(), 0);
                self.append(vec![Event::AssistantMessage { text, html: String::new() }]).await?;
            }
            // A message that came during the last words is answered next, in the same turn.
            AgentEvent::Finished(Ok(())) if !running.undelivered.is_empty() => running.answering = false,
            AgentEvent::Finished(Ok(())) => return Ok(Some(Ok(()))),
            AgentEvent::Finished(Err(failure)) => {
                // Left alive, the process would go on with its own queue, or with no tools.
                if !running.undelivered.is_empty() || failure.kind == FailureKind::ToolsUnreachable {
                    self.agent = None;
                }
                return Ok(Some(Err(failure.into())));
            }
        }
        Ok(None)
    }

    /// Asks the agent to stop, and returns whether it did so cleanly enough to be used again.
    async fn interrupt(&mut self, running: &mut Running) -> bool {
        let Some(agent) = self.agent.as_ref().filter(|_| running.answering) else { return false };
        agent.process.interrupt();
        let deadline = Instant::now() + INTERRUPT_PATIENCE;
        while let Ok(event) = timeout_at(deadline, next_event(&mut self.agent)).await {
            if matches!(event, AgentEvent::Finished(_)) {
                return running.undelivered.is_empty();
            }
            if self.record(event, running).await.is_err() {
                break;
            }
        }
        false
    }

    async fn end_turn(&mut self, mut running: Running, ending: Ending) -> bool {
        running.turn.ended.cancel();
        if running.turn.project.profile.runtime.capabilities.warm_session == Need::Disabled {
            self.agent = None;
        }
        let (outcome, failure, reply) = match ending {
            Ending::Finished(Ok(())) => (Outcome::Completed, None, None),
            Ending::Finished(Err(failure)) => (Outcome::Failed, Some(failure), None),
            Ending::Stopped(reply) => (Outcome::Stopped, None, Some(reply)),
        };
        if outcome != Outcome::Completed {
            self.queued.clear();
        }
        let goes_on = !self.queued.is_empty();

        let mut events: Vec<Event> = std::iter::from_fn(|| running.tool_events.try_recv().ok()).collect();
        if !running.draft.is_empty() {
            events.push(Event::AssistantMessage { text: running.draft, html: String::new() });
        }
        events.push(Event::TurnEnded { outcome, failure });
        events.extend(goes_on.then_some(Event::TurnStarted { by_agent: true }));
        // Without its ending the turn would spin for ever, so a full disk is waited out.
        while self.append(events.clone()).await.is_err() {
            sleep(Duration::from_secs(2)).await;
        }
        if let Some(reply) = reply {
            let _ = reply.send(Ok(()));
        }
        goes_on
    }

    async fn append(&self, events: Vec<Event>) -> Result<()> {
        self.shared.log.append(&self.id, events).await
    }
}

async fn next_event(agent: &mut Option<Agent>) -> AgentEvent {
    match agent {
        Some(agent) => agent.process.next().await,
        None => pending().await,
    }
}

async fn job_result(job: &mut Option<AbortOnDropHandle<Result<(), Failure>>>) -> Result<(), Failure> {
    match job {
        Some(job) => job.await.map_err(AppError::internal)?,
        None => pending().await,
    }
}
