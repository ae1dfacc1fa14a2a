//! Why one of Pi's requests failed. Pi gives only the text of the error.

use crate::{Failure, FailureKind};

const BILLING: &[&str] = &["insufficient_quota", "credit balance", "exceeded your current quota"];
const TOO_LONG: &[&str] =
    &["prompt is too long", "context_length_exceeded", "context window", "context length", "context size"];
const CUT_OFF: &[&str] =
    &["connection", "terminated", "timed out", "timeout", "fetch failed", "stream ended", "overloaded"];

pub fn of_message(message: &str) -> Failure {
    let message = message.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let failure = status(&message).map(Failure::of_status);
    let kind = match &failure {
        _ if mentions(BILLING) => FailureKind::Billing,
        Some(failure) if failure.kind != FailureKind::Other => failure.kind,
        _ if mentions(TOO_LONG) => FailureKind::TooLong,
        None if mentions(CUT_OFF) => FailureKind::Unavailable,
        _ => FailureKind::Other,
    };
    Failure { kind, detail: failure.map_or("no complete response".into(), |failure| failure.detail) }
}

/// It comes first, as in `429 {…}`, or in brackets, as in `OpenAI API error (429): …`.
fn status(message: &str) -> Option<u16> {
    let places = [message.split([' ', ':']).next(), message.split(['(', ')']).nth(1)];
    places
        .into_iter()
        .flatten()
        .filter_map(|place| place.parse().ok())
        .find(|status| (400..600).contains(status))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_in_the_text_is_not_taken_for_a_status() {
        let kinds =
            ["Connection error: 10.0.0.1:401", "400 only 429 tokens fit the context size"].map(of_message);
        assert_eq!(kinds.map(|failure| failure.kind), [FailureKind::Unavailable, FailureKind::TooLong]);
    }
}
