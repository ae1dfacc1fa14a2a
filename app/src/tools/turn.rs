//! A running turn as its tools see it. The user is told of each call only as a named activity.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::{ToolOutput, aside::Aside, gate::Entry};
use crate::{
    AppError, ErrorCode, Result,
    ids::random_id,
    presentations::PresentationStore,
    projects::Project,
    sessions::{Event, Progress},
};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Turn {
    pub project: Project,
    /// What is doing the work, when it is not the agent.
    pub made_by: Option<String>,
    presentations: Arc<PresentationStore>,
    events: mpsc::UnboundedSender<Event>,
    /// Cancelled when the turn ends, however it ends.
    pub(crate) ended: CancellationToken,
    /// Whether the user has sent a message that the model has not seen.
    pub(super) message_waits: watch::Receiver<bool>,
    pub(super) aside: Aside,
}

impl Turn {
    pub(crate) fn new(
        project: Project,
        made_by: Option<String>,
        presentations: Arc<PresentationStore>,
        events: mpsc::UnboundedSender<Event>,
        message_waits: watch::Receiver<bool>,
    ) -> Self {
        let (ended, aside) = Default::default();
        Self { project, made_by, presentations, events, ended, message_waits, aside }
    }

    /// Runs a tool that the project's profile allows, until it finishes or the turn ends.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<ToolOutput> {
        let tool = self.project.profile.tools.admit(name)?;
        let step = Step::start(self, &tool.activity);
        let result = self.ended.run_until_cancelled(self.run(tool, arguments, &step)).await;
        step.end(matches!(result, Some(Ok(ToolOutput { failed: false, .. }))));
        result.unwrap_or_else(|| Err(ErrorCode::Conflict.because("The turn was stopped.")))
    }

    async fn run(&self, tool: &Entry, arguments: Value, step: &Step) -> Result<ToolOutput> {
        let mut output = (tool.run)(arguments, step).await?;
        if let Some(presentation) = output.presentation.take() {
            if tool.presents.as_deref() != Some(presentation.kind) {
                return Err(AppError::internal(format!(
                    "a tool emitted {} without declaring it",
                    presentation.kind
                )));
            }
            self.presentations.present(&self.project, presentation).await?;
        }
        Ok(output)
    }

    fn record(&self, event: Event) {
        // Once the turn has ended, its ending event speaks for whatever was still running.
        if !self.ended.is_cancelled() {
            let _ = self.events.send(event);
        }
    }
}

/// One call of a tool. Dropping it ends its activity, so a call that is abandoned shows as stopped.
pub struct Step {
    pub turn: Turn,
    activity_id: String,
    reported: Mutex<Option<Instant>>,
    succeeded: Option<bool>,
}

impl Step {
    pub(crate) fn start(turn: &Turn, label: &str) -> Self {
        let activity_id = random_id();
        turn.record(Event::ActivityStarted { activity_id: activity_id.clone(), label: label.into() });
        Self { turn: turn.clone(), activity_id, reported: Mutex::new(None), succeeded: None }
    }

    pub(crate) fn end(mut self, succeeded: bool) {
        self.succeeded = Some(succeeded);
    }

    pub fn project(&self) -> &Project {
        &self.turn.project
    }

    /// Reports progress, a few times a second at most. The last step is always reported.
    pub fn progress(&self, done: u32, total: u32, unit: &str) {
        let Ok(mut reported) = self.reported.lock() else { return };
        if done == total || reported.is_none_or(|at| at.elapsed() >= PROGRESS_INTERVAL) {
            *reported = Some(Instant::now());
            self.report(Progress::Counted { done, total, unit: unit.into() });
        }
    }

    pub fn waiting(&self, reason: &str) {
        self.report(Progress::Waiting { reason: reason.into() });
    }

    fn report(&self, progress: Progress) {
        self.turn.record(Event::ActivityProgress { activity_id: self.activity_id.clone(), progress });
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        let activity_id = std::mem::take(&mut self.activity_id);
        self.turn.record(Event::ActivityEnded {
            activity_id,
            succeeded: self.succeeded == Some(true),
            stopped: self.succeeded.is_none(),
        });
    }
}
