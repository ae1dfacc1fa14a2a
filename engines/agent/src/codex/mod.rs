use crate::{LaunchError, Provider, Service};

pub static PROVIDER: Provider = Provider {
    id: "codex",
    name: "Codex",
    services: &[Service::OpenAi],
    steers: true,
    keeps_own_tools: false,
    cli: None,
    start: |_| Box::pin(async { Err(LaunchError::Unsupported { name: "Codex", lacks: "adapter" }) }),
    start_in_terminal: None,
};
