//! Drives agents, and turns what each reports into one event type.

mod acp;
mod api;
mod claude;
mod cli;
mod codex;
mod confinement;
mod driver;
mod mailbox;
mod pi;
mod pipe;
mod policy;
mod provider;
mod service;
mod session;
mod terminal;
mod tools;

pub use policy::{Approvals, Approve, OwnTools, Permission, Policy, Security};
pub use provider::{Credential, Launch, LaunchError, PROVIDERS, Provider};
pub use service::{Key, KeyTest, Service, is_subscription_token};
pub use session::{Event, Failure, FailureKind, Session, Usage};
pub use terminal::{Terminal, TerminalInput};
pub use tools::{Image, ToolDefinition, ToolResult, ToolServer, Tools};
