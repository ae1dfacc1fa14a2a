//! Why one of Codex's turns failed.

use serde_json::Value;

use crate::{Failure, FailureKind};

pub fn of_turn(error: &Value) -> Failure {
    // A class is a bare name, or an object with one key.
    let info = &error["codexErrorInfo"];
    let (class, fields) = match info.as_object().and_then(|info| info.iter().next()) {
        Some((class, fields)) => (class.as_str(), fields),
        None => (info.as_str().unwrap_or("other"), &Value::Null),
    };
    if let Some(status) = fields["httpStatusCode"].as_u64().and_then(|status| status.try_into().ok()) {
        return Failure::of_status(status);
    }
    let is_cut_off =
        error["message"].as_str().is_some_and(|message| message.starts_with("stream disconnected"));
    let kind = match class {
        "unauthorized" => FailureKind::Authentication,
        "usageLimitExceeded" => FailureKind::Billing,
        _ if class.ends_with("SpendLimitExceeded") => FailureKind::Billing,
        "rateLimitExceeded" => FailureKind::RateLimit,
        "modelNotFound" => FailureKind::UnknownModel,
        "contextWindowExceeded" => FailureKind::TooLong,
        "serverOverloaded"
        | "internalServerError"
        | "httpConnectionFailed"
        | "responseStreamConnectionFailed"
        | "responseStreamDisconnected"
        | "responseTooManyFailedAttempts" => FailureKind::Unavailable,
        _ if is_cut_off => FailureKind::Unavailable,
        _ => FailureKind::Other,
    };
    Failure { kind, detail: class.into() }
}

/// Codex turned down a request of ours. What it said goes to the log only.
pub fn of_request(method: &str, error: &Value) -> Failure {
    tracing::warn!(%error, "Codex refused {method}");
    Failure { kind: FailureKind::Other, detail: format!("{method} was refused") }
}
