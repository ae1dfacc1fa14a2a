//! The JSON routes for outside programs. Each finds the actor and calls a service.

use agentworks_app::{
    Platform, ProjectId, Result,
    accounts::{Actor, User},
    projects::ProjectInfo,
    providers::{KeyForm, ProviderStatus},
    request::Visitor,
};
use axum::{
    Json, Router,
    extract::{Path, Query, State},
    response::IntoResponse,
    routing::{get, post, put},
};
use serde::Deserialize;
use serde_json::{Value, json};

type App = State<Platform>;

pub fn router() -> Router<Platform> {
    Router::new()
        .route(
            "/api/health",
            get(async || Json(json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")}))),
        )
        .route("/api/auth/login", post(login))
        .route(
            "/api/auth/logout",
            post(async |visitor: Visitor| visitor.sign_out().await.map(|()| Json(json!({})))),
        )
        .route("/api/auth/me", get(async |actor: Actor| Json(actor.user().clone())))
        .route("/api/providers", get(providers))
        .route("/api/providers/{id}", put(save_key).delete(disconnect))
        .route("/api/products", get(products))
        .route("/api/projects", get(projects).post(create_project))
        .route("/api/projects/{id}", get(project).patch(change_project))
        .route("/api/projects/{id}/db/query", post(query_database))
}

#[derive(Deserialize)]
struct Login {
    username: String,
    password: String,
}

async fn login(State(platform): App, visitor: Visitor, Json(login): Json<Login>) -> Result<Json<User>> {
    let actor = platform.accounts.verify(&login.username, login.password, visitor.address).await?;
    visitor.sign_in(&actor).await?;
    Ok(Json(actor.user().clone()))
}

async fn providers(State(platform): App, actor: Actor) -> Result<Json<Vec<ProviderStatus>>> {
    platform.providers.list(&actor).await.map(Json)
}

async fn save_key(
    State(platform): App,
    actor: Actor,
    Path(id): Path<String>,
    Json(form): Json<KeyForm>,
) -> Result<Json<ProviderStatus>> {
    platform.providers.save_key(&actor, &id, form).await.map(Json)
}

async fn disconnect(
    State(platform): App,
    actor: Actor,
    Path(id): Path<String>,
) -> Result<Json<ProviderStatus>> {
    platform.providers.disconnect(&actor, &id).await.map(Json)
}

async fn products(State(platform): App, actor: Actor) -> Json<Vec<Value>> {
    Json(
        platform
            .profiles
            .products(&actor)
            .iter()
            .map(|one| json!({"id": one.id, "name": one.name}))
            .collect(),
    )
}

#[derive(Deserialize)]
struct Filter {
    product: Option<String>,
}

async fn projects(
    State(platform): App,
    actor: Actor,
    Query(filter): Query<Filter>,
) -> Result<Json<Vec<ProjectInfo>>> {
    platform.projects.list(&actor, filter.product.as_deref()).await.map(Json)
}

#[derive(Deserialize)]
struct NewProject {
    product: String,
    title: String,
}

async fn create_project(
    State(platform): App,
    actor: Actor,
    Json(new): Json<NewProject>,
) -> Result<Json<ProjectInfo>> {
    platform.projects.create(&actor, &new.product, &new.title).await.map(Json)
}

async fn project(State(platform): App, actor: Actor, Path(id): Path<ProjectId>) -> Result<Json<ProjectInfo>> {
    Ok(Json(platform.projects.open(&actor, &id).await?.info))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    title: Option<String>,
    archived: Option<bool>,
}

async fn change_project(
    app: App,
    actor: Actor,
    id: Path<ProjectId>,
    Json(change): Json<Change>,
) -> Result<Json<ProjectInfo>> {
    if let Some(title) = change.title {
        app.projects.rename(&actor, &id, &title).await?;
    }
    if let Some(archived) = change.archived {
        app.sessions.set_archived(&actor, &id, archived).await?;
    }
    project(app, actor, id).await
}

#[derive(Deserialize)]
struct Sql {
    sql: String,
    #[serde(default)]
    params: Vec<Value>,
}

async fn query_database(
    State(platform): App,
    actor: Actor,
    Path(id): Path<ProjectId>,
    Json(body): Json<Sql>,
) -> Result<impl IntoResponse> {
    platform.projects.open(&actor, &id).await?.query(body.sql, body.params).await.map(Json)
}
