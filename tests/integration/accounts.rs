//! The first account, signing in, and tokens.

use serde_json::json;

use crate::support::{Client, PASSWORD, Reply, Server};

async fn login(client: &Client, name: &str, password: &str) -> Reply {
    client.post("/api/auth/login", json!({"username": name, "password": password})).await
}

#[tokio::test]
async fn the_printed_link_makes_one_administrator_and_then_stops_working() {
    let server = Server::start().await;
    let create = async |token: &str, name: &str| {
        let account = json!({"token": token, "username": name, "password": PASSWORD});
        server.visitor().post("/api/ui/create_first_account", account).await
    };
    let token = server.setup_token.as_deref().unwrap();

    assert_eq!(create("guess", "first").await.status, 403);
    let created = create(token, "first").await;
    assert_eq!(server.visitor().with_cookie_of(&created).get("/api/auth/me").await.ok()["is_admin"], true);
    assert_eq!(create(token, "second").await.status, 403);
    assert_eq!(server.run(&["user", "list"], "").stdout, b"first\tadmin\tactive\n");
}

#[tokio::test]
async fn a_login_ignores_the_case_of_the_name_and_ends_with_logout() {
    let server = Server::start().await;
    server.user("Éditeur", false);
    let visitor = server.visitor();

    let wrong = "401 unauthorized: That name and password do not match.";
    assert_eq!(login(&visitor, "Éditeur", "wrong password").await.refusal(), wrong);
    assert_eq!(login(&visitor, "nobody", PASSWORD).await.refusal(), wrong);

    let reply = login(&visitor, " éDITEUR ", PASSWORD).await;
    assert!(reply.header("set-cookie").contains("HttpOnly; SameSite=Lax"), "{:?}", reply.headers);
    let browser = visitor.with_cookie_of(&reply);
    assert_eq!(browser.get("/api/auth/me").await.ok()["username"], "Éditeur");
    browser.post("/api/auth/logout", json!({})).await.ok();
    assert_eq!(browser.get("/api/auth/me").await.status, 401);
}

#[tokio::test]
async fn guessing_is_limited_for_that_name_only() {
    let server = Server::start().await;
    server.user("one", false);
    server.user("two", false);
    for _ in 0..10 {
        assert_eq!(login(&server.visitor(), "one", "a wrong guess").await.status, 401);
    }
    assert!(login(&server.visitor(), "ONE", PASSWORD).await.refusal().starts_with("429 rate_limited"));
    login(&server.visitor(), "two", PASSWORD).await.ok();
}

#[tokio::test]
async fn a_new_password_ends_logins_and_disabling_ends_tokens_too() {
    let server = Server::start().await;
    let program = server.user("one", false);
    let browser = server.visitor().with_cookie_of(&login(&server.visitor(), "one", PASSWORD).await);

    assert!(server.run(&["user", "passwd", "one", "--password-stdin"], "another password").status.success());
    assert_eq!(
        [browser.get("/api/auth/me").await.status, program.get("/api/auth/me").await.status],
        [401, 200]
    );

    assert!(server.run(&["user", "disable", "one"], "").status.success());
    assert_eq!(program.get("/api/auth/me").await.status, 401);
    assert_eq!(login(&server.visitor(), "one", "another password").await.status, 401);
}

#[tokio::test]
async fn another_site_cannot_act_with_the_login_cookie() {
    let server = Server::start().await;
    server.user("one", false);
    let browser = server.visitor().with_cookie_of(&login(&server.visitor(), "one", PASSWORD).await);
    let project = json!({"product": "video-studio", "title": "Launch"});

    for path in ["/api/projects", "/api/ui/create_project"] {
        for (name, value) in
            [("origin", "https://other.example"), ("origin", "null"), ("sec-fetch-site", "same-site")]
        {
            let reply = browser.with(name, value).post(path, project.clone()).await;
            assert_eq!(reply.refusal(), "403 forbidden: Requests from other sites are refused.");
        }
    }
    assert_eq!(browser.get("/api/projects").await.ok(), json!([]));
    browser.with("origin", &server.url).post("/api/projects", project).await.ok();
}
