//! A provider with a scripted model and real tools, and ways to wait for what it does.

use std::{path::PathBuf, sync::Arc, time::Duration};

use agentworks_agent::{
    Credential, Event, Failure, Key, Launch, Policy, Provider, Service, Session, ToolServer,
};
use scripted_model::{KEY, MODEL, Reply, ScriptedModel};
use serde_json::json;
use tempfile::TempDir;
use tokio::time::{sleep, timeout};
use uuid::Uuid;

use crate::toolbox::Toolbox;

/// Generous, for a busy machine. Only a failing test waits so long.
const PATIENCE: Duration = Duration::from_secs(40);
pub const PROMPT: &str = "You are the keeper of the lighthouse.";

#[derive(Clone, Copy)]
pub struct Subject {
    pub provider: &'static Provider,
    pub service: Service,
    pub in_terminal: bool,
    pub model: Option<&'static str>,
}

impl Subject {
    pub fn new(provider: &str, service: Service) -> Self {
        // Such a server has no model that a provider could choose by itself.
        let model = (service == Service::Compatible).then_some(MODEL);
        Self { provider: Provider::named(provider).unwrap(), service, in_terminal: false, model }
    }
}

/// One conversation, which can be started again and again.
pub struct Conversation {
    pub subject: Subject,
    pub model: ScriptedModel,
    pub toolbox: Toolbox,
    pub prompt: String,
    pub id: String,
    pub folder: Arc<TempDir>,
    pub tool_server: ToolServer,
}

impl Conversation {
    pub async fn new(subject: Subject) -> Self {
        Self {
            subject,
            model: ScriptedModel::start().await.unwrap(),
            toolbox: Toolbox::default(),
            prompt: PROMPT.into(),
            id: Uuid::new_v4().to_string(),
            folder: Arc::new(TempDir::new().unwrap()),
            tool_server: ToolServer::start().await.unwrap(),
        }
    }

    pub fn config_dir(&self) -> PathBuf {
        self.folder.path().join("config")
    }

    pub fn launch(&self) -> Launch {
        let Subject { service, model, .. } = self.subject;
        let [scratch_dir, project] = ["scratch", "project"].map(|name| self.folder.path().join(name));
        for folder in [&scratch_dir, &project] {
            std::fs::create_dir_all(folder).unwrap();
        }
        let base_url = Some(service.normalise(&self.model.url));
        Launch {
            config_dir: self.config_dir(),
            scratch_dir,
            conversation: self.id.clone(),
            credential: Credential::Key(Key { service, secret: KEY.into(), base_url }),
            model: model.map(Into::into),
            system_prompt: self.prompt.clone(),
            tools: self.toolbox.tools(),
            tool_server: self.tool_server.clone(),
            policy: Policy::default(),
            approve: Arc::new(|_| Box::pin(async { false })),
        }
    }

    pub async fn start(&self) -> Agent {
        self.start_with(self.launch()).await
    }

    pub async fn start_with(&self, launch: Launch) -> Agent {
        let session = self.subject.provider.start(launch, self.subject.in_terminal).await.unwrap();
        Agent { session, events: Vec::new() }
    }

    /// As JSON text, in which a test can look for words whatever the format.
    pub fn last_request(&self) -> String {
        self.model.requests().last().expect("the model was asked nothing").to_string()
    }

    /// One whole turn that must succeed.
    pub async fn exchange(&self, agent: &mut Agent, message: &str, answer: &str) {
        self.model.queue([say(answer)]);
        let id = Uuid::new_v4().to_string();
        agent.events.clear();
        agent.session.send(&id, message);
        assert_eq!(agent.finish().await, Ok(()));
        assert_eq!((agent.delivered(), agent.passages()), (vec![&*id], vec![answer]), "{:?}", agent.events);
    }
}

pub struct Agent {
    pub session: Box<dyn Session>,
    /// All so far but `Finished`.
    pub events: Vec<Event>,
}

impl Agent {
    pub async fn finish(&mut self) -> Result<(), Failure> {
        let outcome = timeout(PATIENCE, async {
            loop {
                match self.session.next().await {
                    Event::Finished(outcome) => return outcome,
                    event => self.events.push(event),
                }
            }
        });
        outcome.await.unwrap_or_else(|_| panic!("the turn did not end: {:?}", self.events))
    }

    /// Takes events, none of which may end the turn, until the condition holds. It cancels `next` often.
    pub async fn until(&mut self, what: &str, condition: impl Fn(&Self) -> bool) {
        let waiting = async {
            while !condition(self) {
                self.listen(Duration::from_millis(5)).await;
            }
        };
        assert!(timeout(PATIENCE, waiting).await.is_ok(), "no {what}: {:?}", self.events);
    }

    /// Takes events, none of which may end a turn, for a while.
    pub async fn listen(&mut self, duration: Duration) {
        let listening = async {
            loop {
                let event = self.session.next().await;
                assert!(!matches!(event, Event::Finished(_)), "{event:?} came after {:?}", self.events);
                self.events.push(event);
            }
        };
        let _ = timeout(duration, listening).await;
    }

    pub fn delivered(&self) -> Vec<&str> {
        self.texts(|event| if let Event::Delivered(id) = event { Some(id) } else { None })
    }

    pub fn pieces(&self) -> Vec<&str> {
        self.texts(|event| if let Event::Text(text) = event { Some(text) } else { None })
    }

    pub fn passages(&self) -> Vec<&str> {
        self.texts(|event| if let Event::Passage(text) = event { Some(text) } else { None })
    }

    fn texts(&self, text_of: fn(&Event) -> Option<&String>) -> Vec<&str> {
        self.events.iter().filter_map(text_of).map(String::as_str).collect()
    }
}

pub async fn eventually(what: &str, condition: impl Fn() -> bool) {
    let waiting = async {
        while !condition() {
            sleep(Duration::from_millis(10)).await;
        }
    };
    assert!(timeout(Duration::from_secs(10), waiting).await.is_ok(), "never: {what}");
}

pub fn say(text: &str) -> Reply {
    Reply { text: Some(text.into()), ..Reply::default() }
}

/// Different words, because some agents take repetition for a loop.
pub fn say_slowly(words: usize) -> Reply {
    let words: Vec<_> = (0..words).map(|number| format!("word{number}")).collect();
    Reply { word_delay_ms: 50, ..say(&words.join(" ")) }
}

pub fn call(tool: &str) -> Reply {
    Reply { tool: Some(tool.into()), input: json!({"word": "albatross"}), ..Reply::default() }
}
