//! A project and its surroundings, for an agent with tools of its own.

use std::{
    env, fs,
    future::pending,
    path::PathBuf,
    process::Command,
    sync::{Arc, Mutex},
};

use agentworks_agent::{Approvals, Launch, OwnTools, Permission, Policy, Security, Service};
use agentworks_sandbox::Egress;
use scripted_model::Reply;
use serde_json::json;

use crate::harness::{Conversation, Subject, call};

pub struct Scene {
    pub conversation: Conversation,
    pub approvals: Approvals,
    pub security: Security,
    pub may_write: bool,
    pub egress: Egress,
    /// What the user says. With `None` they never answer.
    pub verdict: Arc<Mutex<Option<bool>>>,
    asked: Arc<Mutex<Vec<Permission>>>,
    /// Each open question has a clone.
    open: Arc<()>,
}

impl Scene {
    pub async fn new(subject: Subject, approvals: Approvals, security: Security) -> Self {
        let scene = Self {
            conversation: Conversation::new(subject).await,
            approvals,
            security,
            may_write: true,
            egress: Egress::default(),
            verdict: Arc::new(Mutex::new(Some(true))),
            asked: Arc::default(),
            open: Arc::default(),
        };
        scene.put("project/skills/guide.md", "Trim the wick.");
        if subject.provider.id == "acp" {
            // Left to itself, Gemini CLI would report to Google and download a program.
            let settings = json!({
                "privacy": {"usageStatisticsEnabled": false},
                "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
                "tools": {"useRipgrep": false},
            });
            scene.put(&format!("{}/.gemini/settings.json", scene.home()), &settings.to_string());
        }
        scene
    }

    /// The agent's config folder.
    pub fn home(&self) -> String {
        let id = &self.conversation.id;
        let isolated =
            if self.security == Security::Isolated { format!("isolated/{id}/") } else { String::new() };
        format!("config/{isolated}own-tools/{id}/home")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.conversation.folder.path().join(name)
    }

    pub fn put(&self, name: &str, content: &str) {
        let file = self.path(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn launch(&self) -> Launch {
        let own_tools = OwnTools {
            workspace: self.path("project"),
            read_only: vec!["skills".into(), "uploads".into()],
            may_write: self.may_write,
            egress: self.egress.clone(),
        };
        let (verdict, asked, open) = (self.verdict.clone(), self.asked.clone(), Arc::downgrade(&self.open));
        Launch {
            policy: Policy { own_tools: Some(own_tools), approvals: self.approvals, security: self.security },
            approve: Arc::new(move |permission| {
                asked.lock().unwrap().push(permission);
                let (verdict, open) = (*verdict.lock().unwrap(), open.upgrade());
                Box::pin(async move {
                    let _open = open;
                    match verdict {
                        Some(verdict) => verdict,
                        None => pending().await,
                    }
                })
            }),
            ..self.conversation.launch()
        }
    }

    pub fn asked(&self) -> Vec<Permission> {
        self.asked.lock().unwrap().clone()
    }

    pub fn has_open_question(&self) -> bool {
        Arc::strong_count(&self.open) > 1
    }

    /// The end of the last request, to explain a failure.
    pub fn last_messages(&self) -> String {
        let request = self.conversation.model.requests().pop().unwrap();
        let messages = ["messages", "input", "contents"].iter().find_map(|name| request[name].as_array());
        json!(messages.unwrap().iter().rev().take(2).collect::<Vec<_>>()).to_string()
    }

    /// A call of the agent's own shell.
    pub fn shell(&self, command: &str) -> Reply {
        match self.conversation.subject.provider.id {
            "claude-code" => own_tool("Bash", json!({"command": command})),
            "codex" => {
                own_tool("exec_command", json!({"cmd": command, "login": false, "yield_time_ms": 30000}))
            }
            _ => own_tool("run_shell_command", json!({"command": command})),
        }
    }
}

pub fn own_tool(name: &str, input: serde_json::Value) -> Reply {
    Reply { is_native: true, input, ..call(name) }
}

/// Gemini CLI stands for an agent that we know nothing of. A process cannot safely change its own
/// environment, so the test runs again in another, and in this one gets `None`.
pub fn another_agent() -> Option<Subject> {
    const ARGUMENTS: &str = "--acp --skip-trust";
    if env::var("AGENTWORKS_ACP_ARGS").as_deref() == Ok(ARGUMENTS) {
        return Some(Subject { model: Some("pro"), ..Subject::new("acp", Service::Google) });
    }
    let program = env::var_os("AGENTWORKS_GEMINI").unwrap_or_else(|| "gemini".into());
    let mut test = Command::new(env::current_exe().unwrap());
    test.args(["--exact", std::thread::current().name().unwrap()]);
    let output = test.env("AGENTWORKS_ACP", program).env("AGENTWORKS_ACP_ARGS", ARGUMENTS).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
    None
}
