//! Reads a service's error, and says what can be done about it.

use std::time::Duration;

use genai::{Error, webc::StreamTimeout};

use crate::{Failure, FailureKind};

/// Few services have a code for this, so their wording is all there is to go by.
const OVERFLOW: &[&str] = &[
    // Anthropic, and Bedrock behind a gateway.
    "prompt is too long",
    "input is too long",
    "context limit",
    "request_too_large",
    // OpenAI, OpenRouter, vLLM, Ollama, LM Studio.
    "context_length",
    "context length",
    "context window",
    "maximum model length",
    "prompt too long",
    // llama.cpp.
    "context size",
    "exceed_context_size",
    // Google, xAI, Groq, Kimi.
    "input token count",
    "maximum prompt length",
    "reduce the length",
    "model token limit",
];
const BILLING: &[&str] =
    &["insufficient_quota", "credit balance", "billing_error", "current quota", "api usage limits"];
const UNKNOWN_MODEL: &[&str] =
    &["model_not_found", "not a valid model", "model not found", "not found for api version"];
const REASONING: &[&str] = &["signature", "encrypted", "thinking", "reasoning"];
const IMAGES: &[&str] = &["image", "multimodal", "multi-modal", " vision"];

#[derive(Debug)]
pub struct Problem {
    /// What to report if the remedy does not work.
    pub failure: Failure,
    pub remedy: Remedy,
}

#[derive(Debug, PartialEq)]
pub enum Remedy {
    /// After the wait that the service asked for, if it did.
    Retry(Option<Duration>),
    Shorten,
    DropReasoning,
    DropImages,
    None,
}

impl Problem {
    pub fn new(kind: FailureKind, detail: &str, remedy: Remedy) -> Self {
        Self { failure: Failure { kind, detail: detail.into() }, remedy }
    }

    pub fn broken_stream() -> Self {
        Self::new(FailureKind::Unavailable, "the connection failed", Remedy::Retry(None))
    }

    pub fn of_answer(status: u16, body: &str, wait: Option<Duration>) -> Self {
        let body = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        let Failure { kind, detail } = Failure::of_status(status);
        let (kind, remedy) = match status {
            _ if says(BILLING) => (FailureKind::Billing, Remedy::None),
            401..=403 => (kind, Remedy::None),
            // A limit on tokens a minute can read like an overflow.
            429 => (kind, Remedy::Retry(wait)),
            _ if status == 413 || says(OVERFLOW) => (FailureKind::TooLong, Remedy::Shorten),
            _ if says(UNKNOWN_MODEL) => (FailureKind::UnknownModel, Remedy::None),
            400 | 422 if says(REASONING) => (kind, Remedy::DropReasoning),
            400 | 404 | 422 | 500 if says(IMAGES) => (kind, Remedy::DropImages),
            408 | 500.. => (kind, Remedy::Retry(wait)),
            _ => (kind, Remedy::None),
        };
        Self { failure: Failure { kind, detail }, remedy }
    }

    /// An error that came after the service had answered 200.
    fn in_stream(code: Option<u64>, body: &str) -> Self {
        let classes = [("rate_limit", 429), ("Rate limit", 429), ("invalid_request", 400)];
        let class = classes.into_iter().find(|(class, _)| body.contains(class)).map(|(_, status)| status);
        let status = code.and_then(|code| code.try_into().ok()).or(class).unwrap_or(500);
        let mut problem = Self::of_answer(status, body, None);
        problem.failure.detail = "an error in the stream".into();
        problem
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::HttpError { status, body, headers, .. } => {
                let seconds = headers.get("retry-after").and_then(|wait| wait.to_str().ok()?.parse().ok());
                let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                Self::of_answer(status.as_u16(), &body, wait)
            }
            // The user has waited long enough already.
            Error::WebStream { error, .. } if error.is::<StreamTimeout>() => {
                Self::new(FailureKind::Unavailable, "the service fell silent", Remedy::None)
            }
            Error::WebStream { error, .. } => {
                error.downcast::<Error>().map_or_else(|_| Self::broken_stream(), |error| (*error).into())
            }
            Error::ChatResponse { body, .. } => Self::in_stream(body["code"].as_u64(), &body.to_string()),
            // This is also how the library passes on OpenAI's `response.failed`.
            Error::StreamParse { serde_error, .. } => Self::in_stream(None, &serde_error.to_string()),
            _ => Self::new(FailureKind::Other, "the exchange could not be understood", Remedy::None),
        }
    }
}
