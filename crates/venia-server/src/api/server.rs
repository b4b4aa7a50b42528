//! The server itself.

use axum::Json;
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_store::{Settings, now};

use super::{Person, Result, State, json, no_content};

/// Where the key that protects connectors' settings is kept.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    /// The system's credential store.
    Keychain,
    File,
    Variable,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct About {
    pub version: String,
    pub url: String,
    pub port: u16,
    pub mcp_url: String,
    /// The path of the `venia` program.
    pub program: String,
    pub data_folder: String,
    pub key_source: KeySource,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Server)]
pub(super) struct ServerView {
    #[serde(flatten)]
    about: About,
    /// It was started with `VENIA_OWNER_TOKEN`.
    owner_token: bool,
    /// Its clock, against which cards expire.
    now: i64,
}

/// Answers once the server is ready
#[utoipa::path(get, path = "/healthz", responses((status = OK, body = str)))]
pub(super) async fn health() -> &'static str {
    "ok"
}

/// This document
#[utoipa::path(get, path = "/api/openapi.json", responses((status = OK, body = Object)))]
pub(super) async fn describe() -> Json<serde_json::Value> {
    Json(super::openapi())
}

/// About this server
#[utoipa::path(get, path = "/api/server", responses((status = OK, body = ServerView)))]
pub(super) async fn about(app: State) -> Json<ServerView> {
    Json(ServerView { about: app.about.clone(), owner_token: app.doorkeeper.has_owner_token(), now: now() })
}

/// Stop the server
#[utoipa::path(post, path = "/api/server/stop", responses((status = NO_CONTENT)))]
pub(super) async fn stop(app: State) -> Result<StatusCode> {
    app.stop.cancel();
    no_content(())
}

/// The settings
#[utoipa::path(get, path = "/api/settings", responses((status = OK, body = Settings)))]
pub(super) async fn settings(person: Person) -> Result<Json<Settings>> {
    json(person.settings().await?)
}

/// Change the settings
#[utoipa::path(put, path = "/api/settings", responses((status = OK, body = Settings)))]
pub(super) async fn save_settings(person: Person, Json(settings): Json<Settings>) -> Result<Json<Settings>> {
    person.save_settings(settings).await?;
    json(settings)
}
