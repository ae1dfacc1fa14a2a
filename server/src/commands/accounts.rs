//! `agentworks user`, `token` and `provider`. They work whether or not a server is running.

use agentworks_app::{Store, accounts::Accounts, providers::Providers};
use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum User {
    /// Add a user
    Add {
        name: String,
        #[arg(long)]
        admin: bool,
        #[command(flatten)]
        password: Password,
    },
    /// List the users
    List,
    /// Set a user's password, and sign them out everywhere
    Passwd {
        name: String,
        #[command(flatten)]
        password: Password,
    },
    /// Refuse a user's password, logins and tokens; their projects stay
    Disable { name: String },
    /// Undo `disable`
    Enable { name: String },
}

#[derive(clap::Args)]
pub struct Password {
    /// Read the password from the first line of standard input
    #[arg(long, required = true)]
    password_stdin: bool,
}

impl Password {
    fn read(&self) -> Result<String> {
        Ok(std::io::stdin().lines().next().transpose()?.unwrap_or_default())
    }
}

impl User {
    pub async fn run(self, store: Store) -> Result<()> {
        let accounts = Accounts::new(&store)?;
        match self {
            Self::Add { name, admin, password } => drop(accounts.add(&name, password.read()?, admin).await?),
            Self::Passwd { name, password } => accounts.set_password(&name, password.read()?).await?,
            Self::Disable { name } => accounts.set_disabled(&name, true).await?,
            Self::Enable { name } => accounts.set_disabled(&name, false).await?,
            Self::List => {
                for user in accounts.list().await? {
                    let role = if user.is_admin { "admin" } else { "user" };
                    super::print(&format!(
                        "{}\t{role}\t{}",
                        user.username,
                        if user.disabled { "disabled" } else { "active" }
                    ))?;
                }
            }
        }
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Token {
    /// Print a new API token for a user
    Create {
        /// The user
        name: String,
        /// What Settings lists it as
        #[arg(long, default_value = "Command line")]
        label: String,
    },
}

impl Token {
    pub async fn run(self, store: Store) -> Result<()> {
        let (Self::Create { name, label }, accounts) = (self, Accounts::new(&store)?);
        println!("{}", accounts.create_token(&accounts.assume(&name).await?, &label).await?.secret);
        Ok(())
    }
}

#[derive(Subcommand)]
pub enum Provider {
    /// Run a provider's own sign-in, in a user's private config folder
    Login {
        /// The provider, such as claude-code or codex
        id: String,
        #[arg(long, value_name = "NAME")]
        user: String,
    },
}

impl Provider {
    pub async fn run(self, store: Store) -> Result<()> {
        let Self::Login { id, user } = self;
        let actor = Accounts::new(&store)?.assume(&user).await?;
        Providers::open(store)?.sign_in_on_terminal(&actor, &id).await?;
        eprintln!("{user} now uses {id} with its own sign-in.");
        Ok(())
    }
}
