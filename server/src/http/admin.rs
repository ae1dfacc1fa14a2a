//! The JSON routes for administrators.

use agentworks_app::{Platform, Result, UserId, accounts::Actor, admin::AdminData};
use axum::{
    Json, Router,
    extract::{Path, State},
    routing::{get, put},
};
use serde::Deserialize;

type App = State<Platform>;

pub fn router() -> Router<Platform> {
    Router::new()
        .route("/api/admin", get(overview))
        .route("/api/admin/users/{id}/products", put(grant))
        .route("/api/admin/allowed-hosts", put(allow_hosts))
}

async fn overview(app: App, actor: Actor) -> Result<Json<AdminData>> {
    app.admin.overview(&actor).await.map(Json)
}

#[derive(Deserialize)]
struct Grant {
    /// It must be given, for null grants everything.
    #[serde(deserialize_with = "Option::deserialize")]
    products: Option<Vec<String>>,
}

async fn grant(
    app: App,
    actor: Actor,
    id: Path<UserId>,
    Json(grant): Json<Grant>,
) -> Result<Json<AdminData>> {
    app.admin.grant(&actor, &id, grant.products).await?;
    overview(app, actor).await
}

#[derive(Deserialize)]
struct Hosts {
    hosts: Vec<String>,
}

async fn allow_hosts(app: App, actor: Actor, Json(allowed): Json<Hosts>) -> Result<Json<AdminData>> {
    app.admin.allow_hosts(&actor, &allowed.hosts).await?;
    overview(app, actor).await
}
