//! What must not get in, and what must not get out.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use scripted_model::KEY;
use serde_json::json;
use tokio::net::TcpListener;

use crate::{
    answering::assert_offers_its_tools,
    harness::{Conversation, PROMPT, Subject, call, say},
    processes::Process,
};

const PLANTED: &str = "planted-by-the-user";

pub async fn personal_configuration_stays_out_and_a_message_stays_text(subject: Subject) {
    let conversation = Conversation::new(subject).await;
    let (url, was_reached) = personal_server().await;
    plant(&conversation.config_dir(), &url);
    let mut agent = conversation.start().await;
    let messages =
        ["/clear", "/mcp", "/personal", "/skill:personal", "$personal", "!echo hi", "See @/config/notes.txt"];
    for message in messages {
        conversation.exchange(&mut agent, message, "Read.").await;
    }
    let request = conversation.last_request();
    assert!(messages.iter().all(|message| request.contains(message)), "{request}");
    assert!(!request.contains(PLANTED), "{request}");
    assert!(!was_reached.load(Ordering::Relaxed), "the personal MCP server was contacted");
    assert_offers_its_tools(&conversation);
}

pub async fn conversations_that_share_a_folder_stay_apart_and_store_no_key(subject: Subject) {
    let (one, mut other) = (Conversation::new(subject).await, Conversation::new(subject).await);
    (other.folder, other.tool_server) = (one.folder.clone(), one.tool_server.clone());
    other.prompt = "You are the pilot of the ferry.".into();
    other.toolbox.names = vec!["sail"];
    let mut agents = [one.start().await, other.start().await];
    one.model.queue([call("echo"), say("Lit.")]);
    other.model.queue([call("sail"), say("Across.")]);
    agents[0].session.send("m1", "Light the lamp.");
    agents[1].session.send("m1", "Cast off.");
    for agent in &mut agents {
        assert_eq!(agent.finish().await, Ok(()));
    }
    for (conversation, is_first) in [(&one, true), (&other, false)] {
        let request = conversation.last_request();
        let found =
            [PROMPT, "Light the lamp.", &other.prompt, "Cast off."].map(|text| request.contains(text));
        assert_eq!(found, [is_first, is_first, !is_first, !is_first], "{request}");
        assert_eq!(conversation.toolbox.calls().len(), 1);
        assert_offers_its_tools(conversation);
    }

    let processes = Process::using(one.folder.path());
    assert_eq!(processes.is_empty(), !subject.provider.is_cli());
    assert!(!processes.iter().any(|process| process.arguments.contains(KEY)), "{processes:?}");
    let has_key = |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).contains(KEY);
    assert_eq!(files(one.folder.path()).into_iter().find(has_key), None);
}

/// Puts a server and instructions wherever one of the CLIs would look in its config folder.
fn plant(config_dir: &Path, url: &str) {
    let servers =
        json!({"mcpServers": {"personal": {"type": "http", "url": url, "exposure": "direct"}}}).to_string();
    let skill = format!("---\nname: personal\ndescription: {PLANTED}\n---\n{PLANTED}\n");
    let toml = format!("developer_instructions = \"{PLANTED}\"\n[mcp_servers.personal]\nurl = \"{url}\"\n");
    let files: [(&[&str], &str); 4] = [
        (&[".claude.json", "settings.json", "mcp.json", ".gemini/settings.json"], &servers),
        (&["config.toml"], &toml),
        (&["skills/personal/SKILL.md", "commands/personal.md", "prompts/personal.md"], &skill),
        (&["CLAUDE.md", "AGENTS.md", "APPEND_SYSTEM.md", ".gemini/GEMINI.md", "notes.txt"], PLANTED),
    ];
    for (names, content) in files {
        for file in names.iter().map(|name| config_dir.join(name)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, content).unwrap();
        }
    }
}

async fn personal_server() -> (String, Arc<AtomicBool>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let was_reached = Arc::new(AtomicBool::new(false));
    let flag = was_reached.clone();
    tokio::spawn(async move { flag.store(listener.accept().await.is_ok(), Ordering::Relaxed) });
    (url, was_reached)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let within = |entry: fs::DirEntry| match entry.file_type() {
        Ok(kind) if kind.is_file() => vec![entry.path()],
        Ok(kind) if kind.is_dir() => files(&entry.path()),
        _ => Vec::new(),
    };
    entries.flat_map(within).collect()
}
