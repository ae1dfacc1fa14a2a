//! The door to every conversation: checks access and limits, then hands over to its task.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use futures::Stream;
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::{
    EventLog, EventPage, Job, Message, NumberedEvent, Transcript,
    agent::ToolTokens,
    conversation::{Command, Conversation, Request},
};
use crate::{
    AppError, ErrorCode, ProjectId, Result, SessionId,
    accounts::Actor,
    presentations::PresentationStore,
    projects::{Project, ProjectInfo, Projects},
    providers::Providers,
    tools::Turn,
};
use agentworks_manifest::Need;

const MAX_MESSAGE_CHARS: usize = 100_000;
const MAX_MESSAGE_ID_BYTES: usize = 200;
const MAX_ATTACHMENTS: usize = 100;

#[derive(Debug, Serialize)]
pub struct SessionStatus {
    pub status: Status,
    pub capabilities: Capabilities,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Idle,
    Running,
}

#[derive(Debug, Serialize)]
pub struct Capabilities {
    pub transport: &'static str,
    pub supports_live_input: bool,
    pub supports_raw_terminal: bool,
    pub supports_interrupt: bool,
    pub uses_persistent_process: bool,
}

/// What every conversation's task uses.
pub(super) struct Shared {
    pub log: Arc<EventLog>,
    pub providers: Arc<Providers>,
    pub presentations: Arc<PresentationStore>,
    pub tool_tokens: ToolTokens,
    pub tools_url: String,
}

pub struct SessionManager {
    projects: Arc<Projects>,
    shared: Arc<Shared>,
    conversations: Mutex<HashMap<SessionId, mpsc::Sender<Request>>>,
}

impl SessionManager {
    pub fn new(
        projects: Arc<Projects>,
        providers: Arc<Providers>,
        presentations: Arc<PresentationStore>,
        log: Arc<EventLog>,
        tools_url: String,
    ) -> Self {
        let shared = Shared { log, providers, presentations, tool_tokens: ToolTokens::default(), tools_url };
        Self { projects, shared: Arc::new(shared), conversations: Mutex::default() }
    }

    /// Returns once the message is stored. During a turn it steers; a repeated id adds nothing.
    pub async fn send(&self, actor: &Actor, session: &SessionId, message: Message) -> Result<()> {
        let project = self.projects.open_conversation(actor, session).await?;
        project.ensure_active()?;
        check_message(&project, &message).await?;
        self.command(session, Command::Send(project, message)).await
    }

    /// Starts a job as a turn of its own. It is refused while another turn is running.
    pub async fn run_job(&self, actor: &Actor, project: &ProjectId, job: Job) -> Result<()> {
        let project = self.projects.open(actor, project).await?;
        project.ensure_active()?;
        self.command(&project.info.session_id.clone(), Command::Run(project, job)).await
    }

    /// Returns once the running turn, if there is one, has ended.
    pub async fn stop(&self, actor: &Actor, session: &SessionId) -> Result<()> {
        self.projects.open_conversation(actor, session).await?;
        self.command(session, Command::Stop).await
    }

    /// Archiving a project also ends its turn and its provider's process.
    pub async fn set_archived(
        &self,
        actor: &Actor,
        project: &ProjectId,
        archived: bool,
    ) -> Result<ProjectInfo> {
        let info = self.projects.set_archived(actor, project, archived).await?;
        if archived {
            self.command(&info.session_id, Command::Retire).await?;
        }
        Ok(info)
    }

    pub async fn status(&self, actor: &Actor, session: &SessionId) -> Result<SessionStatus> {
        let project = self.projects.open_conversation(actor, session).await?;
        let wanted = &project.profile.runtime.capabilities;
        Ok(SessionStatus {
            status: if self.shared.log.head(session).await?.running { Status::Running } else { Status::Idle },
            capabilities: Capabilities {
                transport: "stream",
                supports_live_input: wanted.live_input != Need::Disabled,
                supports_raw_terminal: false,
                supports_interrupt: true,
                uses_persistent_process: wanted.warm_session != Need::Disabled,
            },
        })
    }

    pub async fn events(&self, actor: &Actor, session: &SessionId, after: i64) -> Result<EventPage> {
        self.projects.open_conversation(actor, session).await?;
        self.shared.log.page(session, after).await
    }

    pub async fn follow(
        &self,
        actor: &Actor,
        session: &SessionId,
        after: i64,
    ) -> Result<impl Stream<Item = Result<NumberedEvent>> + use<>> {
        self.projects.open_conversation(actor, session).await?;
        Ok(self.shared.log.clone().follow(session.clone(), after))
    }

    pub async fn transcript(&self, actor: &Actor, session: &SessionId) -> Result<Transcript> {
        self.projects.open_conversation(actor, session).await?;
        self.shared.log.transcript(session).await
    }

    /// The turn that a provider's process acts for. Its token is good only while that process lives.
    pub fn turn_of(&self, tools_token: &str) -> Result<Turn> {
        self.shared.tool_tokens.turn(tools_token)
    }

    async fn command(&self, session: &SessionId, command: Command) -> Result<()> {
        let sender = {
            let mut conversations = self.conversations.lock().unwrap_or_else(PoisonError::into_inner);
            let start = || Conversation::spawn(session.clone(), self.shared.clone());
            conversations.entry(session.clone()).or_insert_with(start).clone()
        };
        let (reply, answer) = oneshot::channel();
        sender.send((command, reply)).await.map_err(AppError::internal)?;
        answer.await.map_err(AppError::internal)?
    }
}

async fn check_message(project: &Project, message: &Message) -> Result<()> {
    if !(1..=MAX_MESSAGE_ID_BYTES).contains(&message.message_id.len()) {
        return Err(AppError::invalid(format!(
            "message_id must have 1 to {MAX_MESSAGE_ID_BYTES} characters."
        )));
    }
    if message.text.trim().is_empty() && message.attachments.is_empty() {
        return Err(AppError::invalid("The message is empty."));
    }
    if message.text.chars().count() > MAX_MESSAGE_CHARS || message.attachments.len() > MAX_ATTACHMENTS {
        return Err(ErrorCode::TooLarge.because(format!(
            "A message may have {MAX_MESSAGE_CHARS} characters and {MAX_ATTACHMENTS} attachments. Attach long text as a file."
        )));
    }
    for path in &message.attachments {
        project.open_file(&path.parse()?).await?;
    }
    Ok(())
}
