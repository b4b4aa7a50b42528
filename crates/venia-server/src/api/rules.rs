//! Rules.

use axum::Json;
use axum::extract::{Path, Query};
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_gate::{NewRule, RuleView};
use venia_store::Id;

use super::{Person, Result, Routes, json, no_content};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(rules, add_rule, revoke_rules)).routes(routes!(revoke_rule))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Whose {
    agent: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Revoked {
    pub revoked: usize,
}

/// The rules in force, oldest first
#[utoipa::path(get, path = "/api/rules", responses((status = OK, body = [RuleView])))]
async fn rules(person: Person) -> Result<Json<Vec<RuleView>>> {
    json(person.rules().await?)
}

/// Make a rule
#[utoipa::path(post, path = "/api/rules", responses((status = OK, body = RuleView)))]
async fn add_rule(person: Person, Json(rule): Json<NewRule>) -> Result<Json<RuleView>> {
    json(person.add_rule(rule).await?)
}

/// Revoke every rule, or all of one agent's
#[utoipa::path(delete, path = "/api/rules", params(("agent" = Option<String>, Query)), responses((status = OK, body = Revoked)))]
async fn revoke_rules(person: Person, whose: Query<Whose>) -> Result<Json<Revoked>> {
    json(Revoked { revoked: person.revoke_rules(whose.agent.as_deref()).await? })
}

/// Revoke one rule
#[utoipa::path(delete, path = "/api/rules/{id}", params(("id" = Id, Path)), responses((status = NO_CONTENT)))]
async fn revoke_rule(person: Person, Path(id): Path<Id>) -> Result<StatusCode> {
    no_content(person.revoke_rule(id).await?)
}
