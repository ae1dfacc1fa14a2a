//! An agent's failures, each as one sentence that says what to do next.

use agentworks_agent::{FailureKind, LaunchError};

use super::Failure;
use crate::AppError;

impl From<LaunchError> for Failure {
    fn from(error: LaunchError) -> Self {
        match error {
            LaunchError::Io(error) => AppError::from(error).into(),
            error @ LaunchError::Refused { .. } => {
                Self { needs_settings: true, ..Self::new(format!("{error}.")) }
            }
            error => Self {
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
            FailureKind::UnknownModel => {
                "Your provider does not offer the chosen model. Change it in Settings, then retry."
            }
            FailureKind::TooLong => {
                "This is more than the assistant can read at once. Rewind, and attach long text as a file."
            }
            FailureKind::ToolsUnreachable => "The assistant could not reach this project. Retry.",
            FailureKind::Crashed => {
                "The assistant stopped unexpectedly. Your work is kept; retry to carry on."
            }
            FailureKind::Other => "The assistant could not finish. Retry, or put the request another way.",
        };
        let needs_settings = matches!(kind, FailureKind::Authentication | FailureKind::UnknownModel);
        Self { message: message.into(), detail: Some(detail), needs_settings }
    }
}
