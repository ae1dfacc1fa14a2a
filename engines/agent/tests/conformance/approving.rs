//! The user's say in what an agent's own tools do.

use agentworks_agent::{Approvals, Permission, Security, Service};
use serde_json::json;

use crate::{
    harness::{Subject, eventually, say},
    scene::{Scene, own_tool},
};

pub async fn a_refusal_holds_and_a_stop_withdraws_the_question(subject: Subject) {
    let scene = Scene::new(subject, Approvals::Ask, Security::Verified).await;
    let conversation = &scene.conversation;
    let mut agent = conversation.start_with(scene.launch()).await;
    *scene.verdict.lock().unwrap() = Some(false);
    conversation.model.queue([scene.shell("touch refused")]);
    conversation.exchange(&mut agent, "Make a file.", "As you wish.").await;

    *scene.verdict.lock().unwrap() = None;
    conversation.model.queue([scene.shell("touch stopped")]);
    agent.session.send("m2", "Make another.");
    agent.until("question", |_| scene.has_open_question()).await;
    agent.session.interrupt();
    eventually("the question's withdrawal", || !scene.has_open_question()).await;
    assert_eq!(agent.finish().await, Ok(()));

    *scene.verdict.lock().unwrap() = Some(true);
    conversation.model.queue([scene.shell("touch allowed")]);
    conversation.exchange(&mut agent, "Once more.", "Made.").await;
    let (names, asked) = (["refused", "stopped", "allowed"], scene.asked());
    assert_eq!(names.map(|name| scene.path("project").join(name).exists()), [false, false, true]);
    assert_eq!(asked.len(), 3, "{asked:?}");
    for (Permission { title, detail }, name) in asked.iter().zip(names) {
        assert!(title == "Run a command" && detail.contains(&format!("touch {name}")), "{asked:?}");
    }
}

#[tokio::test]
async fn a_change_to_a_file_is_asked_for_by_its_path() {
    for (id, service) in [("claude-code", Service::Anthropic), ("codex", Service::OpenAi)] {
        let scene = Scene::new(Subject::new(id, service), Approvals::Ask, Security::Verified).await;
        let conversation = &scene.conversation;
        let change = match id {
            "codex" => scene.shell(
                "apply_patch <<'END'\n*** Begin Patch\n*** Add File: log.txt\n+Fog.\n*** End Patch\nEND",
            ),
            _ => own_tool("Write", json!({"file_path": "/project/log.txt", "content": "Fog.\n"})),
        };
        conversation.model.queue([change, say("Logged.")]);
        let mut agent = conversation.start_with(scene.launch()).await;
        agent.session.send("m1", "Keep the log.");
        assert_eq!(agent.finish().await, Ok(()));
        assert_eq!(
            scene.asked(),
            [Permission { title: "Change a file".into(), detail: "/project/log.txt".into() }]
        );
        assert!(scene.path("project/log.txt").is_file(), "{}", scene.last_messages());
    }
}
