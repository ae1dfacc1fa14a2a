//! What every provider must do, tried on the real CLIs against the scripted model.
#![cfg(test)]

mod acp;
mod answering;
mod approving;
mod confinement;
mod direct;
mod failing;
mod harness;
mod isolation;
mod piped;
mod processes;
mod resuming;
mod scene;
mod steering;
mod stopping;
mod terminal;
mod toolbox;

use agentworks_agent::{Approvals, Security, Service};

use crate::harness::Subject;

/// Makes a module of tests for a subject from the groups named. A provider has `service` for each service
/// that it speaks to, `session` at least once, and with that `steering` if it steers.
macro_rules! conformance {
    ($name:ident: $subject:expr => $($group:ident),+) => {
        mod $name {
            use super::*;
            $(conformance!(@$group $subject);)+
        }
    };
    (@service $subject:expr) => {
        conformance!(@tests $subject;
            answering::an_answer_streams_and_its_usage_is_reported,
            answering::the_model_gets_our_prompt_and_exactly_our_tools,
            answering::a_tools_text_error_and_image_reach_the_model,
            failing::a_refused_request_ends_the_turn_with_its_kind,
            failing::an_answer_that_breaks_off_is_not_taken_for_whole
        );
    };
    (@session $subject:expr) => {
        conformance!(@tests $subject;
            stopping::stop_ends_text_and_abandons_a_tool,
            stopping::stop_straight_after_the_first_message_ends_the_turn,
            failing::an_agent_has_our_tools_or_fails,
            resuming::a_conversation_resumes_after_a_kill_during_a_tool,
            isolation::personal_configuration_stays_out_and_a_message_stays_text,
            isolation::conversations_that_share_a_folder_stay_apart_and_store_no_key,
            confinement::an_isolated_conversation_keeps_all_in_one_folder
        );
    };
    (@steering $subject:expr) => {
        conformance!(@tests $subject;
            steering::a_steer_is_delivered_only_when_the_model_has_it,
            steering::a_steer_at_any_moment_is_answered_once,
            steering::stop_discards_a_steer_that_is_waiting
        );
    };
    (@tests $subject:expr; $($module:ident::$test:ident),+) => {
        $(#[tokio::test]
        async fn $test() {
            $module::$test($subject).await;
        })+
    };
}

conformance!(claude: Subject::new("claude-code", Service::Anthropic) => service, session, steering);
conformance!(codex: Subject::new("codex", Service::OpenAi) => service, session, steering);
conformance!(pi: Subject::new("pi", Service::Anthropic) => service, session, steering);
conformance!(pi_openai: Subject::new("pi", Service::OpenAi) => service);
conformance!(pi_compatible: Subject::new("pi", Service::Compatible) => service);
conformance!(claude_in_terminal: terminal::subject() => service, session, steering);
conformance!(api_anthropic: Subject::new("api", Service::Anthropic) => service, session, steering);
conformance!(api_openai: Subject::new("api", Service::OpenAi) => service, steering);
conformance!(api_compatible: Subject::new("api", Service::Compatible) => service, session);
conformance!(gemini: Subject::new("gemini", Service::Google) => service, session);

/// The same for a provider that can have tools of its own. With `None`, the test has run elsewhere.
macro_rules! own_tools {
    ($name:ident: $subject:expr) => {
        mod $name {
            use super::*;
            own_tools!(@probes $subject;
                verified_with_its_reviewer: ProviderAuto, Verified, true;
                verified_and_asking: Ask, Verified, true;
                verified_unasked_and_read_only: ApproveAll, Verified, false;
                isolated_with_its_reviewer: ProviderAuto, Isolated, true;
                isolated_asking_and_read_only: Ask, Isolated, false;
                isolated_and_unasked: ApproveAll, Isolated, true;
                compatible_with_its_reviewer: ProviderAuto, Compatibility, true;
                compatible_and_asking: Ask, Compatibility, true;
                compatible_unasked_and_read_only: ApproveAll, Compatibility, false
            );
            own_tools!(@tests $subject;
                approving::a_refusal_holds_and_a_stop_withdraws_the_question,
                confinement::a_conversation_resumes_and_is_forgotten
            );
        }
    };
    (@probes $subject:expr; $($test:ident: $approvals:ident, $security:ident, $may_write:literal);+) => {
        $(#[tokio::test]
        async fn $test() {
            if let Some(subject) = $subject {
                confinement::probe(subject, Approvals::$approvals, Security::$security, $may_write).await;
            }
        })+
    };
    (@tests $subject:expr; $($module:ident::$test:ident),+) => {
        $(#[tokio::test]
        async fn $test() {
            if let Some(subject) = $subject {
                $module::$test(subject).await;
            }
        })+
    };
}

own_tools!(own_claude: Some(Subject::new("claude-code", Service::Anthropic)));
own_tools!(own_codex: Some(Subject::new("codex", Service::OpenAi)));
own_tools!(own_acp: scene::another_agent());
