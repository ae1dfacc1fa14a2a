use crate::{LaunchError, Provider, Service};

pub static PROVIDER: Provider = Provider {
    id: "api",
    name: "Direct API",
    services: &[Service::Anthropic, Service::OpenAi, Service::Compatible],
    steers: true,
    keeps_own_tools: false,
    cli: None,
    start: |_| Box::pin(async { Err(LaunchError::Unsupported { name: "Direct API", lacks: "adapter" }) }),
    start_in_terminal: None,
};
