//! A conversation's running agent: how it is started, and how it reaches the turn's tools.

use std::{sync::Arc, time::Duration};

use agentworks_agent::{Launch, ProjectMount, Session, ToolResult, Tools, Usage};
use agentworks_manifest::{AgentToolsMode, PromptValues};
use agentworks_sql::rusqlite::params;
use tokio::sync::watch;

use super::{
    Capabilities, Failure, Transport, manager::Shared, places::Place, retelling, route::Route,
    window::Window, writer::Keep,
};
use crate::{
    AppError, Result,
    projects::Project,
    providers::{Connected, Prices},
    tools::Turn,
};

const RECAP_TURNS: usize = 200;
/// A message typed at the terminal reaches the model a moment before we hear of it and begin its turn.
const TYPED_TURN_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Agent {
    pub session: Box<dyn Session>,
    pub provider: &'static str,
    /// The project as it was last opened for this agent.
    pub project: Project,
    pub capabilities: Capabilities,
    pub place: Option<Place>,
    /// Each viewer of its terminal holds a clone.
    pub viewers: Arc<()>,
    /// What it was started with. With another, it must be started again.
    setting: Setting,
    prices: Option<Prices>,
    /// What it must be told before its first message.
    recap: String,
    turn: watch::Sender<Option<Turn>>,
}

/// The option, the credential's revision and the transport.
type Setting = (String, String, Transport);

/// A route whose provider is connected.
pub(super) struct Plan {
    pub route: Route,
    connected: Connected,
}

impl Plan {
    pub async fn of(shared: &Shared, project: &Project) -> Result<Self, Failure> {
        let head = shared.log.head(&project.info.session_id).await?;
        let mut route = Route::of(&shared.providers, project, &head).await?;
        let Some(connected) = route.connected.take() else {
            let message = match route.choices.iter().any(|choice| choice.connected) {
                true => format!(
                    "{} is not connected. Connect it in Settings or choose another, then retry.",
                    route.option.label
                ),
                false => "No AI provider is connected yet. Connect one in Settings, then retry.".into(),
            };
            return Err(Failure { needs_settings: true, ..Failure::new(message) });
        };
        Ok(Self { route, connected })
    }

    fn setting(&self) -> Setting {
        (self.route.option.id.clone(), self.connected.revision.clone(), self.route.capabilities.transport)
    }
}

impl Agent {
    /// Waits for a free place first, if the provider takes one.
    pub async fn start(shared: Arc<Shared>, project: Project, plan: Plan) -> Result<Self, Failure> {
        let (setting, provider, capabilities) =
            (plan.setting(), plan.route.option.provider, plan.route.capabilities);
        provider.check().await?;
        let place = if provider.is_cli() { Some(shared.places.take().await?) } else { None };

        let conversation = handle(&shared, &project, &plan).await?;
        let values = PromptValues {
            project_title: &project.info.title,
            local_date_time: &jiff::ZonedDateTime::now().strftime("%A %-d %B %Y, %H:%M %Z").to_string(),
            workspace_description: &project.describe().await?,
        };
        let (turn, in_terminal) = (watch::Sender::default(), capabilities.transport == Transport::Tmux);
        let Plan { route, connected } = plan;
        let launch = Launch {
            config_dir: connected.config_dir,
            scratch_dir: project.scratch_dir(),
            conversation,
            credential: connected.credential,
            model: route.option.model_id.or(connected.model),
            system_prompt: project.profile.prompt.render(&values).map_err(AppError::internal)?,
            tools: tools(
                &project,
                turn.subscribe(),
                if in_terminal { TYPED_TURN_PATIENCE } else { Duration::ZERO },
            ),
            tool_server: shared.tool_server.clone(),
            project: (project.profile.runtime.agent_tools.mode == AgentToolsMode::Hybrid)
                .then(|| mount(project.clone())),
        };
        let session = provider.start(launch, in_terminal).await?;
        let recap = match session.has_history() {
            true => String::new(),
            false => retelling::recap(
                &shared.log.transcript(&project.info.session_id, Window::latest(RECAP_TURNS)).await?,
            ),
        };
        let (provider, prices, viewers) = (provider.id, connected.prices, Arc::default());
        Ok(Self { session, provider, project, capabilities, place, viewers, setting, prices, recap, turn })
    }

    /// Whether it is alive, and is what `plan` would start.
    pub fn suits(&mut self, plan: &Plan) -> bool {
        self.setting == plan.setting() && self.session.is_alive()
    }

    pub fn work_in(&mut self, turn: &Turn) {
        self.project = turn.project.clone();
        self.turn.send_replace(Some(turn.clone()));
    }

    pub fn send(&mut self, id: &str, text: &str) {
        self.session.send(id, &(std::mem::take(&mut self.recap) + text));
    }

    /// With the user's own prices, where they have given some.
    pub fn priced(&self, usage: Usage) -> Usage {
        let cost = |prices: Prices| {
            (usage.input_tokens as f64 * prices.input + usage.output_tokens as f64 * prices.output) / 1e6
        };
        Usage { cost_usd: self.prices.map(cost).or(usage.cost_usd), ..usage }
    }
}

/// The id under which the provider keeps this conversation. One that has missed a part of it gets a new id.
async fn handle(shared: &Shared, project: &Project, Plan { route, connected }: &Plan) -> Result<String> {
    let (session, provider, option) =
        (project.info.session_id.clone(), route.option.provider, route.option.id.clone());
    let owner = match provider.services {
        [_] => provider.id.to_owned(),
        _ => format!("{}/{}", provider.id, connected.service.id()),
    };
    let head = shared.log.head(&session).await?;
    let is_known = head.handle_owner.as_ref() == Some(&owner);
    if is_known && head.used_option.as_ref() == Some(&option) {
        return Ok(head.provider_handle);
    }
    let handle = if is_known { head.provider_handle.clone() } else { uuid::Uuid::new_v4().to_string() };
    let statement =
        "UPDATE conversations SET provider_handle = ?, handle_owner = ?, used_option = ? WHERE id = ?";
    let write = shared.log.writer.write(
        Keep::Written,
        move |db| db.execute(statement, params![handle, owner, option, session.0]).map(|_| handle),
        |_| (),
    );
    let handle = write.await?;
    if !is_known {
        shared.providers.forget_conversation(&project.actor, head.provider_handle);
    }
    Ok(handle)
}

/// The profile's tools, run in whichever turn is the agent's. Without one, a call waits for `patience`.
fn tools(project: &Project, turns: watch::Receiver<Option<Turn>>, patience: Duration) -> Tools {
    let call = move |name, arguments| {
        let mut turns = turns.clone();
        async move {
            let running = turns.wait_for(|turn| turn.as_ref().is_some_and(|turn| !turn.ended.is_cancelled()));
            let turn = tokio::time::timeout(patience, running).await.ok().and_then(|turn| turn.ok()?.clone());
            let outcome = match turn {
                Some(turn) => turn.call_for_agent(name, arguments).await,
                None => Err(AppError::invalid("The turn is over.")),
            };
            match outcome {
                Ok(output) => {
                    ToolResult { text: output.message, images: output.images, is_error: output.failed }
                }
                Err(error) => ToolResult { text: error.message, images: Vec::new(), is_error: true },
            }
        }
    };
    Tools {
        definitions: project.profile.tools.definitions().into(),
        call: Arc::new(move |name, arguments| Box::pin(call(name, arguments))),
    }
}

fn mount(project: Project) -> ProjectMount {
    Box::new(move |sandbox| project.show_to(sandbox))
}
