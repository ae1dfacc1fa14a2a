//! The JSON routes for agent profiles.

use agentworks_app::{
    Platform, ProjectId, Result,
    accounts::Actor,
    profiles::{ChangedLine, ProfileForm, ProfileView},
    projects::ProjectInfo,
};
use axum::{
    Json, Router,
    extract::{Path, Query, State},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};

type App = State<Platform>;
type Id = Path<String>;

pub fn router() -> Router<Platform> {
    Router::new()
        .route(
            "/api/agent-profiles",
            get(async |app: App, actor: Actor| app.profiles.list(&actor).await.map(Json)).post(create),
        )
        .route("/api/agent-profiles/validate", post(validate))
        .route("/api/agent-profiles/{id}", get(view).put(update).delete(delete))
        .route("/api/agent-profiles/{id}/compare", get(compare))
        .route("/api/agent-profiles/{id}/instantiate", post(instantiate))
        .route("/api/projects/{id}/upgrade", post(upgrade))
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Version {
    version: Option<u32>,
}

async fn view(app: App, actor: Actor, id: Id, Query(wanted): Query<Version>) -> Result<Json<ProfileView>> {
    app.profiles.view(&actor, &id, wanted.version).await.map(Json)
}

async fn create(app: App, actor: Actor, Json(form): Json<ProfileForm>) -> Result<Json<ProfileView>> {
    app.profiles.save(&actor, None, form).await.map(Json)
}

async fn update(app: App, actor: Actor, id: Id, Json(form): Json<ProfileForm>) -> Result<Json<ProfileView>> {
    app.profiles.save(&actor, Some(&id), form).await.map(Json)
}

async fn delete(app: App, actor: Actor, id: Id) -> Result<Json<Value>> {
    app.profiles.delete(&actor, &id).await.map(|()| Json(json!({})))
}

async fn validate(app: App, actor: Actor, Json(form): Json<ProfileForm>) -> Result<Json<Value>> {
    let problems = app.profiles.validate(&actor, form).await?;
    Ok(Json(json!({"valid": problems.is_empty(), "problems": problems})))
}

#[derive(Deserialize)]
struct Span {
    from: u32,
    to: u32,
}

async fn compare(app: App, actor: Actor, id: Id, Query(span): Query<Span>) -> Result<Json<Vec<ChangedLine>>> {
    app.profiles.compare(&actor, &id, span.from, span.to).await.map(Json)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Instance {
    title: String,
}

async fn instantiate(app: App, actor: Actor, id: Id, Json(new): Json<Instance>) -> Result<Json<ProjectInfo>> {
    app.projects.instantiate(&actor, &id, &new.title).await.map(Json)
}

async fn upgrade(
    app: App,
    actor: Actor,
    id: Path<ProjectId>,
    wanted: Option<Json<Version>>,
) -> Result<Json<ProjectInfo>> {
    app.sessions.upgrade(&actor, &id, wanted.unwrap_or_default().version).await.map(Json)
}
