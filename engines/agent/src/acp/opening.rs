//! The handshake, up to a session that can take a message.

use std::{path::PathBuf, time::Duration};

use agent_client_protocol::{
    Agent, Error,
    schema::ProtocolVersion,
    v1::{
        ConnectionTo,
        schema::{
            AgentCapabilities, AuthenticateRequest, HttpHeader, InitializeRequest, LoadSessionRequest,
            McpServer, McpServerHttp, NewSessionRequest, ResumeSessionRequest, SessionConfigOption,
            SessionConfigOptionCategory, SessionConfigValueId, SessionId, SetSessionConfigOptionRequest,
            SystemPrompt,
        },
    },
};
use tokio::time::{sleep, timeout};

use super::{
    memory::Memory,
    report::{failure, needs_key},
};
use crate::{
    Failure, FailureKind,
    tools::{Grant, SERVER_NAME},
};

const CONNECTING_TIME: Duration = Duration::from_secs(10);
/// Ways of signing in that use the key in the environment, and so need no person.
const KEY_METHODS: [&str; 3] = ["api-key", "api_key", "cursor_login"];

pub struct Opening {
    pub grant: Grant,
    pub project: String,
    pub prompt: String,
    pub model: Option<String>,
    /// See [`super::Command::is_configured`].
    pub is_configured: bool,
    pub memory: Option<Memory>,
    /// Outside the sandbox, where the agent cannot put a link in its place.
    pub memory_file: PathBuf,
}

pub struct Opened {
    pub session: SessionId,
    /// Our prompt, if the agent has yet to get it and can only get it with a message.
    pub preface: Option<String>,
    pub memory: Memory,
    pub can_resume: bool,
}

impl Opening {
    pub async fn open(&self, agent: &ConnectionTo<Agent>) -> Result<Opened, Failure> {
        let hello = agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await;
        let hello = hello.map_err(failure)?;
        let can = &hello.agent_capabilities;
        if !self.is_configured && !can.mcp_capabilities.http {
            let detail = "the agent cannot use MCP over HTTP".into();
            return Err(Failure { kind: FailureKind::ToolsUnreachable, detail });
        }
        let mut outcome = self.session(agent, can).await;
        let mut methods = hello.auth_methods.iter().map(|method| method.id());
        if outcome.as_ref().is_err_and(needs_key)
            && let Some(method) = methods.find(|id| KEY_METHODS.iter().any(|name| id.0.contains(name)))
        {
            let request = AuthenticateRequest::new(method.clone());
            agent.send_request(request).block_task().await.map_err(failure)?;
            outcome = self.session(agent, can).await;
        }
        let (session, options) = match outcome.map_err(failure) {
            Err(failure)
                if self.memory.is_some()
                    && !matches!(failure.kind, FailureKind::Authentication | FailureKind::Crashed) =>
            {
                // We have said that it remembers. The next session will say that it does not.
                let _ = tokio::fs::remove_file(&self.memory_file).await;
                let detail = "the agent could not resume the conversation".into();
                return Err(Failure { kind: FailureKind::Crashed, detail });
            }
            outcome => outcome?,
        };
        // Gemini CLI would go on without tools. Of other agents we do not know when they connect.
        if self.is_configured && timeout(CONNECTING_TIME, self.tools_listed()).await.is_err() {
            let detail = "the agent did not reach the tool server".into();
            return Err(Failure { kind: FailureKind::ToolsUnreachable, detail });
        }
        self.choose_model(agent, &session, options.unwrap_or_default()).await?;

        let has_prompt = self.is_configured
            || can.session_capabilities.system_prompt.is_some()
            || self.memory.as_ref().is_some_and(|memory| memory.prompt == self.prompt);
        let can_resume = can.load_session || can.session_capabilities.resume.is_some();
        let unfinished = self.memory.as_ref().map(|memory| memory.unfinished.clone()).unwrap_or_default();
        let prompt = if has_prompt { self.prompt.clone() } else { String::new() };
        let memory = Memory { session: session.to_string(), prompt, unfinished };
        Ok(Opened { session, preface: (!has_prompt).then(|| self.prompt.clone()), memory, can_resume })
    }

    async fn tools_listed(&self) {
        while self.grant.listed.get().is_none() {
            sleep(Duration::from_millis(10)).await;
        }
    }

    async fn session(
        &self,
        agent: &ConnectionTo<Agent>,
        can: &AgentCapabilities,
    ) -> Result<(SessionId, Option<Vec<SessionConfigOption>>), Error> {
        let token = HttpHeader::new("Authorization", format!("Bearer {}", self.grant.token));
        let server = McpServer::Http(McpServerHttp::new(SERVER_NAME, self.grant.url()).headers(vec![token]));
        let servers = Vec::from_iter((!self.is_configured).then_some(server));
        let prompt = (!self.is_configured && can.session_capabilities.system_prompt.is_some())
            .then(|| SystemPrompt::new(vec![self.prompt.clone().into()]));
        let Some(id) = self.memory.as_ref().map(|memory| SessionId::new(memory.session.clone())) else {
            let request = NewSessionRequest::new(&self.project).mcp_servers(servers).system_prompt(prompt);
            let response = agent.send_request(request).block_task().await?;
            return Ok((response.session_id, response.config_options));
        };
        // Loading also replays the whole conversation, which we have no use for.
        let options = if can.session_capabilities.resume.is_some() {
            let request = ResumeSessionRequest::new(id.clone(), &self.project).mcp_servers(servers);
            agent.send_request(request.system_prompt(prompt)).block_task().await?.config_options
        } else {
            let request = LoadSessionRequest::new(id.clone(), &self.project).mcp_servers(servers);
            agent.send_request(request.system_prompt(prompt)).block_task().await?.config_options
        };
        Ok((id, options))
    }

    async fn choose_model(
        &self,
        agent: &ConnectionTo<Agent>,
        session: &SessionId,
        options: Vec<SessionConfigOption>,
    ) -> Result<(), Failure> {
        let option =
            options.into_iter().find(|each| each.category == Some(SessionConfigOptionCategory::Model));
        let Some((option, model)) = option.zip(self.model.clone()).filter(|_| !self.is_configured) else {
            return Ok(());
        };
        let request =
            SetSessionConfigOptionRequest::new(session.clone(), option.id, SessionConfigValueId::new(model));
        match agent.send_request(request).block_task().await.map_err(failure) {
            Err(Failure { kind: FailureKind::Other, detail }) => {
                Err(Failure { kind: FailureKind::UnknownModel, detail })
            }
            outcome => outcome.map(drop),
        }
    }
}
