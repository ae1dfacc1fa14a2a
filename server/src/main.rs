//! The `agentworks` binary.
#![recursion_limit = "256"]

mod commands;
mod http;

use std::{
    io::{IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

use agentworks_app::Store;
use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use commands::{accounts, product, serve, video};
use tracing_subscriber::EnvFilter;

/// Self-hosted AI agents that do real work, without a terminal.
#[derive(Parser)]
#[command(name = "agentworks", version)]
struct Arguments {
    /// The folder that holds all accounts and projects [default: agentworks in your data folder]
    #[arg(long, global = true, env = "AGENTWORKS_STATE_ROOT", value_name = "DIR")]
    state_root: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the web app
    Serve(serve::Serve),
    /// Add, list and change users
    #[command(subcommand)]
    User(accounts::User),
    /// Create API tokens
    #[command(subcommand)]
    Token(accounts::Token),
    /// Connect an agent provider
    #[command(subcommand)]
    Provider(accounts::Provider),
    /// Make and check a product's folder
    #[command(subcommand)]
    Product(product::Product),
    /// Render a composition or a template to a video
    Render(video::Render),
    /// Run the quality check on a video; exits 0 only on a pass
    Check(video::Check),
    #[command(name = video_studio::tools::DRIVER_COMMAND, hide = true)]
    RenderDriver,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Command::RenderDriver = arguments.command {
        return agentworks_video::driver::main();
    }
    let filter = EnvFilter::try_from_env("AGENTWORKS_LOG")
        .unwrap_or_else(|_| "warn,agentworks=info,tower_sessions_core=error,rmcp=off,genai=off".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    log.with_ansi(std::io::stderr().is_terminal()).init();

    match tokio::runtime::Runtime::new()
        .map_err(Into::into)
        .and_then(|runtime| runtime.block_on(run(arguments)))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(Arguments { state_root, command }: Arguments) -> Result<()> {
    let root = state_root.or_else(|| Some(dirs::data_dir()?.join("agentworks")));
    let store = async || {
        let root = root.as_deref().context("There is no home folder. Name a folder with --state-root.")?;
        anyhow::Ok(Store::open(root).await?)
    };
    match command {
        Command::Serve(serve) => serve.run(store().await?).await,
        Command::User(user) => user.run(store().await?).await,
        Command::Token(token) => token.run(store().await?).await,
        Command::Provider(provider) => provider.run(store().await?).await,
        Command::Product(product) => product.run(),
        Command::Render(render) => commands::interruptible(render.run(root.as_deref())).await,
        Command::Check(check) => check.run().await,
        Command::RenderDriver => Ok(()),
    }
}
