//! Finding what was said.

use agentworks_app::paths::escape;

use crate::support::{Client, Project, Server, say};

async fn found(user: &Client, query: &str) -> Vec<String> {
    let hits = user.get(&format!("/api/search?q={}", escape(query))).await.ok();
    hits.as_array().unwrap().iter().map(|hit| hit["excerpt"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn search_finds_any_script_in_any_case_in_the_users_own_conversations() {
    let (server, first) = Server::on("api", "video-studio", &[]).await;
    let second = Project::create(&first.owner, &server.model).await;
    first.turn("A teaser for the Café Отчёт", [say("東京の夜景です")]).await;
    second
        .turn("Say \"100%\" OR NOT", [say(&format!("{}a teaser{}", "x ".repeat(99), " y".repeat(99)))])
        .await;

    for query in ["CAFE teas", "отчёт", "a café"] {
        assert_eq!(found(&first.owner, query).await, ["A teaser for the Café Отчёт"], "{query}");
    }
    for query in ["東京", "の夜景"] {
        assert_eq!(found(&first.owner, query).await, ["東京の夜景です"], "{query}");
    }
    for query in ["\"100%\"", "%", "OR NOT"] {
        assert_eq!(found(&first.owner, query).await, ["Say \"100%\" OR NOT"], "{query}");
    }
    let both = found(&first.owner, "teaser").await;
    assert!(both.len() == 2 && both[0].starts_with('…') && both[0].contains("x a teaser y"), "{both:?}");
    for query in ["", "text:*", "_", "a\0b (c"] {
        assert_eq!(found(&first.owner, query).await, [""; 0], "{query}");
    }
    assert_eq!(found(&server.user("other", true), "teaser").await, [""; 0]);
}
