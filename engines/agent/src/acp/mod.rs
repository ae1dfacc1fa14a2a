use crate::{LaunchError, Provider, Service};

pub static GEMINI: Provider = Provider {
    id: "gemini",
    name: "Gemini CLI",
    services: &[Service::Google],
    steers: false,
    keeps_own_tools: false,
    cli: None,
    start: |_| Box::pin(async { Err(LaunchError::Unsupported { name: "Gemini CLI", lacks: "adapter" }) }),
    start_in_terminal: None,
};
pub static CURSOR: Provider = Provider {
    id: "cursor",
    name: "Cursor",
    services: &[Service::Cursor],
    steers: false,
    keeps_own_tools: true,
    cli: None,
    start: |_| Box::pin(async { Err(LaunchError::Unsupported { name: "Cursor", lacks: "adapter" }) }),
    start_in_terminal: None,
};
