//! A conversation's provider process, and the token with which it reaches its tools.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use agentworks_agent::{FailureKind, Launch, LaunchError, claude};
use agentworks_manifest::PromptValues;

use super::{Failure, Message, manager::Shared};
use crate::{AppError, Result, Sha256, secrets::random_token, tools::Turn};

/// The latest turn of each running provider process, by the hash of its token.
#[derive(Clone, Default)]
pub(super) struct ToolTokens(Arc<Mutex<HashMap<Sha256, Turn>>>);

impl ToolTokens {
    pub fn turn(&self, token: &str) -> Result<Turn> {
        self.lock().get(&Sha256::of(token)).cloned().ok_or_else(AppError::signed_out)
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Sha256, Turn>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A token that is good until this is dropped.
struct Grant(ToolTokens, Sha256);

impl Grant {
    fn admit(&self, turn: &Turn) {
        self.0.lock().insert(self.1.clone(), turn.clone());
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1);
    }
}

pub(super) struct Agent {
    pub process: claude::Session,
    grant: Grant,
    credential_revision: String,
}

impl Agent {
    /// Uses the warm process if it is alive and holds the user's current credential; else starts one.
    pub async fn for_turn(warm: Option<Self>, shared: &Shared, turn: &Turn) -> Result<Self, Failure> {
        let project = &turn.project;
        let connected = shared.providers.connected(&project.actor, project.profile.provider()).await?;
        let connected = connected.ok_or_else(|| Failure {
            needs_settings: true,
            ..Failure::new("No AI provider is connected yet. Connect one in Settings, then retry.")
        })?;
        if let Some(mut agent) = warm
            && agent.credential_revision == connected.revision
            && agent.process.is_alive()
        {
            agent.grant.admit(turn);
            return Ok(agent);
        }

        let values = PromptValues {
            project_title: &project.info.title,
            local_date_time: &jiff::ZonedDateTime::now().strftime("%A %-d %B %Y, %H:%M %Z").to_string(),
            workspace_description: &project.describe().await?,
        };
        let token = random_token()?;
        let grant = Grant(shared.tool_tokens.clone(), Sha256::of(&token));
        grant.admit(turn);
        let launch = Launch {
            config_dir: connected.config_dir,
            conversation: shared.log.head(&project.info.session_id).await?.provider_handle,
            credential: connected.credential,
            model: project.profile.runtime.model_id.clone(),
            system_prompt: project.profile.prompt.render(&values).map_err(AppError::internal)?,
            tools_url: shared.tools_url.clone(),
            tools_token: token.into(),
        };
        let process = claude::Session::start(launch).await?;
        Ok(Self { process, grant, credential_revision: connected.revision })
    }

    pub fn send(&mut self, message: &Message) {
        let attached: String =
            message.attachments.iter().map(|path| format!("\n[Attached: {path}]")).collect();
        self.process.send(&message.message_id, format!("{}\n{attached}", message.text).trim());
    }
}

impl From<LaunchError> for Failure {
    fn from(error: LaunchError) -> Self {
        match error {
            LaunchError::Io(error) => AppError::from(error).into(),
            LaunchError::NotInstalled | LaunchError::Sandbox(_) => Self {
                detail: Some(error.to_string()),
                needs_settings: true,
                ..Self::new("The assistant cannot run on this server yet. Settings says what is missing.")
            },
        }
    }
}

impl From<agentworks_agent::Failure> for Failure {
    fn from(agentworks_agent::Failure { kind, detail }: agentworks_agent::Failure) -> Self {
        let message = match kind {
            FailureKind::Authentication => {
                "Your provider did not accept your key. Update it in Settings, then retry."
            }
            FailureKind::Billing => "Your provider account is out of credit. Top it up, then retry.",
            FailureKind::RateLimit => "Your provider's usage limit was reached. Wait a little, then retry.",
            FailureKind::Unavailable => "Your provider is not answering just now. Retry in a moment.",
            FailureKind::ToolsUnreachable => "The assistant could not reach this project. Retry.",
            FailureKind::Crashed => {
                "The assistant stopped unexpectedly. Your work is kept; retry to carry on."
            }
            FailureKind::Other => "The assistant could not finish. Retry, or put the request another way.",
        };
        Self {
            message: message.into(),
            detail: Some(detail),
            needs_settings: kind == FailureKind::Authentication,
        }
    }
}
