//! The loop of one turn: take in messages, ask the model, run its calls.

use std::{io, mem, sync::Arc, time::Duration};

use base64::prelude::{BASE64_STANDARD, Engine};
use genai::chat::{Binary, ChatRequest, ContentPart, StopReason, ToolCall};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{
    blocking,
    entry::{self, Entry, Outcome},
    history::History,
    model::Reply,
    problem::{Problem, Remedy},
    request::request,
    session::Agent,
};
use crate::{Event, Failure, FailureKind, Image, ToolResult};

const RETRY_WAITS: [Duration; 2] = [Duration::from_millis(500), Duration::from_millis(1500)];
/// All that one request may spend waiting to be tried again. Beyond it, the user should hear of the problem.
const MOST_WAITING: Duration = Duration::from_secs(10);
const MOST_REMEDIES: usize = 8;
const MOST_CUT_OFFS: usize = 3;
const CUT_OFF: &str = "[Your reply reached the output limit, and none of its tool calls was run. \
    Go on from where it stopped, in smaller steps.]";

pub struct Turn {
    pub agent: Arc<Agent>,
    pub history: History,
    stop: CancellationToken,
}

/// Why a turn ends early.
pub enum Halt {
    Stopped,
    Problem(Problem),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        tracing::error!(%error, "a conversation's history could not be kept");
        Self::other(&format!("the history could not be kept: {}", error.kind()))
    }
}

impl Halt {
    fn other(detail: &str) -> Self {
        Self::Problem(Problem::new(FailureKind::Other, detail, Remedy::None))
    }
}

pub async fn run(agent: Arc<Agent>, stop: CancellationToken) -> Result<(), Failure> {
    let work = async { Turn { history: History::load(agent.file.clone()).await?, agent, stop }.work().await };
    match work.await {
        Ok(()) | Err(Halt::Stopped) => Ok(()),
        Err(Halt::Problem(problem)) => Err(problem.failure),
    }
}

impl Turn {
    async fn work(mut self) -> Result<(), Halt> {
        let mut cut_offs = 0;
        while !self.stop.is_cancelled() {
            self.deliver().await?;
            let Reply { mut parts, stop, .. } = self.reply().await?;
            let is_whole = !matches!(stop, Some(StopReason::MaxTokens(_) | StopReason::ContentFilter(_)));
            if !is_whole {
                parts.retain(ContentPart::is_text);
            }
            let calls: Vec<_> = parts.iter().filter_map(ContentPart::as_tool_call).cloned().collect();
            self.record(parts).await?;
            cut_offs = if is_whole { 0 } else { cut_offs + 1 };
            match stop {
                Some(StopReason::ContentFilter(_)) => return Err(Halt::other("the model declined")),
                _ if cut_offs == MOST_CUT_OFFS => return Err(Halt::other("the model's output limit")),
                Some(StopReason::MaxTokens(reason)) => {
                    if reason == "model_context_window_exceeded" {
                        self.shorten().await?;
                    }
                    self.history.push(Entry::Note(CUT_OFF.into())).await?;
                }
                _ if calls.is_empty() && self.agent.inbox().is_empty() => break,
                _ => {}
            }
            // In order, since one call may read what the one before wrote.
            for call in calls {
                let outcome = self.call(call).await?;
                self.history.push(Entry::Outcome(outcome)).await?;
            }
        }
        Ok(())
    }

    async fn deliver(&mut self) -> Result<(), Halt> {
        let messages = mem::take(&mut *self.agent.inbox());
        for (id, text) in messages {
            // After a crash or a failure, a message that we have and never answered may be sent again.
            let unanswered = &self.history.entries[entry::last_reply(&self.history.entries)..];
            let is_same = |entry: &Entry| matches!(entry, Entry::Message { id: known, text: said } if *known == id && *said == text);
            if !unanswered.iter().any(is_same) {
                self.history.push(Entry::Message { id: id.clone(), text }).await?;
            }
            self.agent.emit(Event::Delivered(id));
        }
        Ok(())
    }

    /// The model's next reply, with the conversation changed as far as it takes to get one.
    async fn reply(&mut self) -> Result<Reply, Halt> {
        self.keep_in_bounds().await?;
        let mut remedies = 0;
        loop {
            let (agent, entries) = (&*self.agent, &self.history.entries);
            let build =
                || request(agent.model.service(), &agent.system_prompt, &agent.tools.definitions, entries);
            let mut shown = String::new();
            let outcome = self.ask(build, Some(&mut shown)).await;
            if outcome.is_err() && !shown.is_empty() {
                // The user has read this much, so the model should know that it said it.
                self.record(vec![shown.into()]).await?;
                return outcome;
            }
            let Err(Halt::Problem(problem)) = &outcome else { return outcome };
            remedies += 1;
            if remedies > MOST_REMEDIES || !self.apply(&problem.remedy).await? {
                if problem.remedy == Remedy::Shorten {
                    self.clip_unanswered().await?;
                }
                return outcome;
            }
        }
    }

    /// Asks, and asks again if the trouble may pass. Text is streamed to the user if there is a `shown`.
    pub async fn ask(
        &self,
        build: impl Fn() -> ChatRequest,
        mut shown: Option<&mut String>,
    ) -> Result<Reply, Halt> {
        let (mut waits, mut waited) = (RETRY_WAITS.into_iter(), Duration::ZERO);
        loop {
            let show = |text: String| {
                if let Some(shown) = &mut shown {
                    shown.push_str(&text);
                    self.agent.emit(Event::Text(text));
                }
            };
            let problem = match self.unless_stopped(self.agent.model.ask(build(), show)).await? {
                Ok(reply) => {
                    reply.usage.into_iter().for_each(|usage| self.agent.emit(Event::Usage(usage)));
                    return Ok(reply);
                }
                Err(problem) => problem,
            };
            let wait = match (&problem.remedy, waits.next()) {
                (Remedy::Retry(asked), Some(usual)) => asked.unwrap_or(usual),
                _ => return Err(Halt::Problem(problem)),
            };
            waited = waited.saturating_add(wait);
            if waited > MOST_WAITING {
                return Err(Halt::Problem(problem));
            }
            if shown.as_deref_mut().is_some_and(|shown| !mem::take(shown).is_empty()) {
                // Takes back the pieces, since the reply begins afresh.
                self.agent.emit(Event::Passage(String::new()));
            }
            self.unless_stopped(tokio::time::sleep(wait)).await?;
        }
    }

    async fn record(&mut self, mut parts: Vec<ContentPart>) -> Result<(), Halt> {
        // Anthropic writes blank text, but does not accept it.
        parts.retain(|part| part.as_text().is_none_or(|text| !text.trim().is_empty()));
        for part in &mut parts {
            // Services refuse to be sent arguments that are not an object, even their own.
            if let ContentPart::ToolCall(call) = part
                && !call.fn_arguments.is_object()
            {
                call.fn_arguments = json!({});
            }
        }
        let text: String = parts.iter().filter_map(ContentPart::as_text).collect();
        if !text.is_empty() || parts.iter().any(ContentPart::is_tool_call) {
            self.history.push(Entry::Reply(parts)).await?;
        }
        if !text.is_empty() {
            self.agent.emit(Event::Passage(text));
        }
        Ok(())
    }

    async fn call(&self, call: ToolCall) -> Result<Outcome, Halt> {
        let ToolCall { call_id: call, fn_name: name, fn_arguments: arguments, .. } = call;
        let tools = &self.agent.tools;
        if !tools.definitions.iter().any(|tool| tool.name == name) {
            return Ok(Outcome::error(&call, &format!("There is no tool named {name}.")));
        }
        if !arguments.is_object() {
            return Ok(Outcome::error(&call, "The arguments were not a JSON object, so nothing was run."));
        }
        let ToolResult { text, images, is_error } =
            self.unless_stopped(async { (tools.call)(name, arguments).await }).await?;
        let encode = |Image { mime, bytes }| Binary::from_base64(mime, BASE64_STANDARD.encode(bytes), None);
        let images = blocking(move || images.into_iter().map(encode).collect()).await?;
        Ok(Outcome { call, text, images, is_error })
    }

    /// Every long wait goes through here, and no write does, so a stop is prompt and tears nothing.
    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(Halt::Stopped),
            done = work => Ok(done),
        }
    }
}
