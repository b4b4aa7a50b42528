//! Cards and their answers.

use axum::Json;
use axum::extract::Path;
use utoipa_axum::routes;
use venia_gate::{Allow, CardView, Deny};
use venia_store::Id;

use super::{Person, Result, Routes, json};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(cards)).routes(routes!(card)).routes(routes!(allow)).routes(routes!(deny))
}

/// The open cards, oldest first
#[utoipa::path(get, path = "/api/cards", responses((status = OK, body = [CardView])))]
async fn cards(person: Person) -> Json<Vec<CardView>> {
    Json(person.cards())
}

/// One card, open or not
#[utoipa::path(get, path = "/api/cards/{id}", params(("id" = Id, Path)), responses((status = OK, body = CardView)))]
async fn card(person: Person, Path(id): Path<Id>) -> Result<Json<CardView>> {
    json(person.card(id).await?)
}

/// Allow a card's call
#[utoipa::path(post, path = "/api/cards/{id}/allow", params(("id" = Id, Path)), responses((status = OK, body = CardView)))]
async fn allow(person: Person, Path(id): Path<Id>, Json(answer): Json<Allow>) -> Result<Json<CardView>> {
    json(person.allow(id, answer).await?)
}

/// Deny a card's call
#[utoipa::path(post, path = "/api/cards/{id}/deny", params(("id" = Id, Path)), responses((status = OK, body = CardView)))]
async fn deny(person: Person, Path(id): Path<Id>, Json(answer): Json<Deny>) -> Result<Json<CardView>> {
    json(person.deny(id, answer).await?)
}
