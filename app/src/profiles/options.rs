//! The providers that a profile may run on.

use agentworks_agent::{PROVIDERS, Provider};
use agentworks_manifest::{AgentToolsMode, Need, Runtime};

#[derive(Clone)]
pub struct ProviderOption {
    pub id: String,
    pub label: String,
    pub provider: &'static Provider,
    pub model_id: Option<String>,
}

/// The default first. A profile that names no provider gets every one that meets its needs.
pub(super) fn resolve(runtime: &Runtime) -> Result<Vec<ProviderOption>, String> {
    let plain = |provider: &'static Provider| ProviderOption {
        id: provider.id.into(),
        label: provider.name.into(),
        provider,
        model_id: runtime.model_id.clone(),
    };
    let named = |id: &str| {
        let provider =
            Provider::named(id).ok_or_else(|| format!("profile.runtime: there is no provider named {id}"))?;
        shortfall(runtime, provider)
            .map_or(Ok(provider), |why| Err(format!("profile.runtime: {} {why}", provider.name)))
    };
    let mut listed = runtime.provider_options.clone();
    listed.sort_by_key(|option| (!option.default, runtime.provider.as_ref() != Some(&option.provider)));
    match (&runtime.provider, listed.is_empty()) {
        (None, true) => Ok(PROVIDERS
            .into_iter()
            .filter(|provider| shortfall(runtime, provider).is_none())
            .map(plain)
            .collect()),
        (Some(id), true) => Ok(vec![plain(named(id)?)]),
        (_, false) => listed
            .into_iter()
            .map(|option| {
                let provider = named(&option.provider)?;
                let label = option.label.unwrap_or_else(|| provider.name.into());
                Ok(ProviderOption { id: option.id, label, provider, model_id: option.model_id })
            })
            .collect(),
    }
}

fn shortfall(runtime: &Runtime, provider: &Provider) -> Option<&'static str> {
    if provider.keeps_own_tools && runtime.agent_tools.mode == AgentToolsMode::McpOnly {
        Some("has tools of its own that cannot be switched off, which agent_tools.mode: mcp_only forbids")
    } else if runtime.capabilities.live_input == Need::Required && !provider.steers {
        Some("cannot take a message while it works, which live_input: required needs")
    } else if runtime.needs_terminal() && !provider.has_terminal() {
        Some("has no terminal")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    fn offered(runtime: &str) -> Result<String, String> {
        let manifest = format!(
            "{{schema_version: 2, prompt: {{file: p}}, profile: {{id: a, name: A, version: 1, runtime: {{{runtime}}}}}}}"
        );
        let product =
            agentworks_manifest::load(|path| Some(if path == "p" { "Hi".into() } else { manifest.clone() }));
        let options = super::resolve(&product.unwrap().manifest.profile.runtime)?;
        Ok(options.iter().map(|option| &*option.id).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_profile_is_offered_the_providers_that_meet_its_needs() {
        assert_eq!(offered("").unwrap(), "claude-code codex pi api gemini");
        assert_eq!(offered("capabilities: {live_input: required}").unwrap(), "claude-code codex pi api");
        assert_eq!(offered("transport: tmux").unwrap(), "claude-code");
        assert_eq!(
            offered("provider_options: [{id: a, provider: pi}, {id: b, provider: api, default: true}]")
                .unwrap(),
            "b a"
        );
    }

    #[test]
    fn an_agent_that_keeps_its_own_tools_is_refused_unless_the_profile_allows_them() {
        assert!(offered("provider: cursor").unwrap_err().contains("Cursor has tools of its own"));
        assert_eq!(offered("provider: cursor, agent_tools: {mode: hybrid}").unwrap(), "cursor");
    }
}
