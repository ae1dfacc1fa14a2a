//! The providers that a profile may run on.

use agentworks_agent::{Approvals, PROVIDERS, Provider, Security};
use agentworks_manifest::{AgentToolsMode, ApprovalsMode, Need, Report, Runtime, SecurityMode, nearest};

#[derive(Clone)]
pub struct ProviderOption {
    pub id: String,
    pub label: String,
    pub provider: &'static Provider,
    pub model_id: Option<String>,
}

/// The default first. A profile that names no provider gets every one that meets its needs.
pub(super) fn resolve(runtime: &Runtime, at: &str, report: &mut Report) -> Vec<ProviderOption> {
    let plain = |provider: &'static Provider| ProviderOption {
        id: provider.id.into(),
        label: provider.name.into(),
        provider,
        model_id: runtime.model_id.clone(),
    };
    let mut named = |id: &str, key: String| {
        let unknown = || {
            format!("There is no provider named {id}. {}", nearest(id, PROVIDERS.map(|provider| provider.id)))
        };
        let provider =
            Provider::named(id).ok_or_else(unknown).and_then(|provider| match shortfall(runtime, provider) {
                Some(why) => Err(format!("{} {why}. Choose another provider.", provider.name)),
                None => Ok(provider),
            });
        provider.map_err(|problem| report.add(&format!("{at}/{key}"), problem)).ok()
    };
    let mut listed: Vec<_> = runtime.provider_options.iter().cloned().enumerate().collect();
    listed.sort_by_key(|(_, option)| (!option.default, runtime.provider.as_ref() != Some(&option.provider)));
    match (&runtime.provider, listed.is_empty()) {
        (None, true) => {
            let fitting: Vec<_> = PROVIDERS
                .into_iter()
                .filter(|provider| shortfall(runtime, provider).is_none())
                .map(plain)
                .collect();
            report.check(
                fitting.is_empty(),
                at,
                "No provider can do all of this. A terminal needs agent_tools.mode: mcp_only.",
            );
            fitting
        }
        (Some(id), true) => named(id, "provider".into()).map(plain).into_iter().collect(),
        (_, false) => listed
            .into_iter()
            .filter_map(|(index, option)| {
                let provider = named(&option.provider, format!("provider_options/{index}/provider"))?;
                let label = option.label.unwrap_or_else(|| provider.name.into());
                Some(ProviderOption { id: option.id, label, provider, model_id: option.model_id })
            })
            .collect(),
    }
}

/// The modes as the providers know them.
pub(crate) fn modes(runtime: &Runtime) -> (Approvals, Security) {
    let approvals = match runtime.approvals.mode {
        ApprovalsMode::ProviderAuto => Approvals::ProviderAuto,
        ApprovalsMode::Ask => Approvals::Ask,
        ApprovalsMode::ApproveAll => Approvals::ApproveAll,
    };
    let security = match runtime.security.mode {
        SecurityMode::Verified => Security::Verified,
        SecurityMode::Isolated => Security::Isolated,
        SecurityMode::Compatibility => Security::Compatibility,
    };
    (approvals, security)
}

fn shortfall(runtime: &Runtime, provider: &Provider) -> Option<&'static str> {
    if runtime.capabilities.live_input == Need::Required && !provider.steers {
        Some("cannot take a message while it works, which live_input: required needs")
    } else if runtime.needs_terminal() && !provider.has_terminal() {
        Some("has no terminal")
    } else {
        let (has_own_tools, (approvals, security)) =
            (runtime.agent_tools.mode != AgentToolsMode::McpOnly, modes(runtime));
        provider.refusal(has_own_tools, approvals, security, runtime.needs_terminal())
    }
}

#[cfg(test)]
mod tests {
    fn offered(runtime: &str) -> Result<String, String> {
        let mut report = Default::default();
        let options = super::resolve(
            &serde_yaml::from_str(&format!("{{{runtime}}}")).unwrap(),
            "/runtime",
            &mut report,
        );
        let ids = options.iter().map(|option| &*option.id).collect::<Vec<_>>().join(" ");
        report.finish(Some(ids)).map_err(|problems| problems.to_string())
    }

    #[test]
    fn a_profile_is_offered_the_providers_that_meet_its_needs() {
        assert_eq!(offered("").unwrap(), "claude-code codex pi api gemini");
        assert_eq!(offered("capabilities: {live_input: required}").unwrap(), "claude-code codex pi api");
        assert_eq!(offered("transport: tmux").unwrap(), "claude-code");
        assert_eq!(offered("agent_tools: {mode: hybrid}").unwrap(), "claude-code codex cursor acp");
        assert_eq!(
            offered("provider_options: [{id: a, provider: pi}, {id: b, provider: api, default: true}]")
                .unwrap(),
            "b a"
        );
    }

    #[test]
    fn what_a_provider_cannot_enforce_is_refused() {
        assert!(offered("provider: cursor").unwrap_err().contains("Cursor cannot switch off its own tools"));
        assert!(
            offered("provider: pi, agent_tools: {mode: hybrid}")
                .unwrap_err()
                .contains("Pi cannot work with tools of its own")
        );
        assert!(
            offered("transport: tmux, agent_tools: {mode: hybrid}").unwrap_err().contains("No provider can")
        );
        assert!(offered("provider: codx").unwrap_err().contains("Did you mean codex?"));
    }
}
