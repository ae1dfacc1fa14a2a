//! The JSON routes for a user's secrets and MCP servers.

use agentworks_app::{
    Platform, ProjectId, Result, accounts::Actor, connections::OwnServer, secrets::SecretInfo,
};
use axum::{
    Json, Router,
    extract::{Path, State},
    routing::{delete, get, put},
};
use serde::Deserialize;
use serde_json::{Value, json};

type App = State<Platform>;

pub fn router() -> Router<Platform> {
    Router::new()
        .route("/api/secrets", get(list))
        .route("/api/secrets/{name}", put(set).delete(remove))
        .route("/api/projects/{id}/secrets", get(list))
        .route("/api/projects/{id}/secrets/{name}", put(set).delete(remove))
        .route(
            "/api/mcp-servers",
            get(async |app: App, actor: Actor| app.connections.list(&actor).await.map(Json))
                .post(save_server),
        )
        .route("/api/mcp-servers/{id}", delete(remove_server))
}

#[derive(Deserialize)]
struct Place {
    id: Option<ProjectId>,
    #[serde(default)]
    name: String,
}

async fn list(app: App, actor: Actor, Path(place): Path<Place>) -> Result<Json<Vec<SecretInfo>>> {
    app.secrets.list(&actor, app.projects.open_any(&actor, place.id).await?.as_ref()).await.map(Json)
}

#[derive(Deserialize)]
struct Secret {
    value: String,
}

async fn set(
    app: App,
    actor: Actor,
    Path(place): Path<Place>,
    Json(secret): Json<Secret>,
) -> Result<Json<Value>> {
    change(app, actor, place, Some(secret.value)).await
}

async fn remove(app: App, actor: Actor, Path(place): Path<Place>) -> Result<Json<Value>> {
    change(app, actor, place, None).await
}

async fn change(app: App, actor: Actor, place: Place, value: Option<String>) -> Result<Json<Value>> {
    let project = app.projects.open_any(&actor, place.id).await?;
    app.secrets
        .set(&actor, project.as_ref(), &place.name, value.map(Into::into))
        .await
        .map(|()| Json(json!({})))
}

async fn save_server(app: App, actor: Actor, Json(server): Json<OwnServer>) -> Result<Json<OwnServer>> {
    app.connections.save(&actor, server.clone()).await.map(|()| Json(server))
}

async fn remove_server(app: App, actor: Actor, id: Path<String>) -> Result<Json<Value>> {
    app.connections.remove(&actor, &id).await.map(|()| Json(json!({})))
}
