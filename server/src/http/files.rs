//! A project's files and snapshots, and a product's library, as raw bytes.

use agentworks_app::{
    AppError, Platform, ProjectId, Result, Sha256,
    accounts::Actor,
    blocking,
    projects::{MAX_FILE_BYTES, Project, StoredFile, Writer, file_too_large},
};
use agentworks_sandbox::{PendingFile, ProjectPath};
use axum::{
    Json, Router,
    body::{Body, HttpBody},
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    response::Response,
    routing::{get, post},
};
use futures::StreamExt;
use tokio::io::{AsyncWriteExt, BufWriter};

use super::download::{Freshness, download};

type App = State<Platform>;
type InProject = Path<(ProjectId, ProjectPath)>;

pub fn router() -> Router<Platform> {
    Router::new()
        .route("/api/projects/{id}/files/{*path}", get(read).put(replace).delete(remove))
        .route("/api/projects/{id}/uploads/{*name}", post(upload))
        .route("/api/projects/{id}/snapshots/{hash}/{name}", get(snapshot))
        .route("/api/products/{id}/library/{*path}", get(library))
}

async fn read(
    State(platform): App,
    actor: Actor,
    Path((id, path)): InProject,
    headers: HeaderMap,
) -> Result<Response> {
    let file = platform.projects.open(&actor, &id).await?.open_file(&path).await?;
    download(file, path.file_name(), Freshness::MayChange, &headers)
}

async fn snapshot(
    State(platform): App,
    actor: Actor,
    Path((id, hash, name)): Path<(ProjectId, Sha256, String)>,
    headers: HeaderMap,
) -> Result<Response> {
    let file = platform.projects.open(&actor, &id).await?.open_snapshot(&hash).await?;
    download(file, &name, Freshness::Immutable, &headers)
}

async fn library(
    State(platform): App,
    actor: Actor,
    Path((id, path)): Path<(String, ProjectPath)>,
    headers: HeaderMap,
) -> Result<Response> {
    let file = platform.profiles.product(&actor, &id)?.open_library_file(&path)?;
    download(file, path.file_name(), Freshness::MayChange, &headers)
}

async fn replace(
    State(platform): App,
    actor: Actor,
    Path((id, path)): InProject,
    body: Body,
) -> Result<Json<StoredFile>> {
    let (file, size) = receive(&platform.projects.open(&actor, &id).await?, &path, body).await?;
    blocking(move || Ok(file.replace()?)).await?;
    Ok(Json(StoredFile { path: path.to_string(), size }))
}

/// Adds a file to `uploads/`, under another name if this one is taken.
async fn upload(
    State(platform): App,
    actor: Actor,
    Path((id, name)): InProject,
    body: Body,
) -> Result<Json<StoredFile>> {
    let project = platform.projects.open(&actor, &id).await?;
    let (file, size) = receive(&project, &format!("uploads/{name}").parse()?, body).await?;
    let path = blocking(move || Ok(file.keep_both()?)).await?;
    Ok(Json(StoredFile { path: path.to_string(), size }))
}

async fn remove(State(platform): App, actor: Actor, Path((id, path)): InProject) -> Result<StatusCode> {
    platform.projects.open(&actor, &id).await?.remove(Writer::User, &path).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn receive(project: &Project, path: &ProjectPath, body: Body) -> Result<(PendingFile, u64)> {
    if body.size_hint().lower() > MAX_FILE_BYTES {
        return Err(file_too_large());
    }
    let pending = project.create_file(Writer::User, path).await?;
    let mut file = BufWriter::with_capacity(1 << 20, tokio::fs::File::from_std(pending.handle()?));
    let (mut chunks, mut size) = (body.into_data_stream(), 0);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| AppError::invalid("The upload was cut short. Nothing was stored."))?;
        size += chunk.len() as u64;
        if size > MAX_FILE_BYTES {
            return Err(file_too_large());
        }
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    Ok((pending, size))
}
