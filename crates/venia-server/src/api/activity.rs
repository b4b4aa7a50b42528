//! The activity log.

use axum::Json;
use axum::extract::Query;
use venia_store::{LineFilter, Logged};

use super::{Person, Result, json};

/// A page of the activity log, newest first
#[utoipa::path(get, path = "/api/activity", params(LineFilter), responses((status = OK, body = [Logged])))]
pub(super) async fn activity(person: Person, Query(filter): Query<LineFilter>) -> Result<Json<Vec<Logged>>> {
    json(person.activity(&filter).await?)
}
