//! Agents, their grants and their tokens.

use std::sync::Arc;

use axum::Json;
use axum::extract::Path;
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_gate::{Agent, AgentChange};
use venia_policy::{Effect, Secret};
use venia_store::Asks;

use super::{Person, Result, Routes, json, no_content};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(agents, add_agent))
        .routes(routes!(change_agent, remove_agent))
        .routes(routes!(change_grants))
        .routes(routes!(issue_token, revoke_tokens))
        .routes(routes!(agent_tools))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Agent)]
pub struct AgentView {
    pub name: String,
    /// Those it was granted.
    pub connectors: Vec<String>,
    pub asks: Asks,
    pub own_names: bool,
    #[schema(required)]
    pub wait_seconds: Option<u32>,
    /// How many it has.
    pub tokens: usize,
    pub tool_count: usize,
}

impl From<Arc<Agent>> for AgentView {
    fn from(agent: Arc<Agent>) -> Self {
        Self {
            name: agent.record.name.clone(),
            connectors: agent.toolset.connectors().iter().map(|it| it.record.name.clone()).collect(),
            asks: agent.record.asks,
            own_names: agent.record.own_names,
            wait_seconds: agent.record.wait_seconds,
            tokens: agent.token_count,
            tool_count: agent.toolset.offered().len(),
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OfferedTool {
    pub connector: String,
    pub tool: String,
    /// What a model or client calls it.
    pub name: String,
    pub effect: Effect,
    pub secret: Secret,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAgent {
    name: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct GrantChange {
    #[serde(default)]
    grant: Vec<String>,
    #[serde(default)]
    revoke: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub token: String,
}

/// The agents
#[utoipa::path(get, path = "/api/agents", responses((status = OK, body = [AgentView])))]
async fn agents(person: Person) -> Result<Json<Vec<AgentView>>> {
    json(person.agents().await?.into_iter().map(Into::into).collect())
}

/// Add an agent, with no connectors
#[utoipa::path(post, path = "/api/agents", responses((status = OK, body = AgentView)))]
async fn add_agent(person: Person, Json(new): Json<NewAgent>) -> Result<Json<AgentView>> {
    json(person.add_agent(&new.name).await?.into())
}

/// Change an agent's settings
#[utoipa::path(patch, path = "/api/agents/{name}", responses((status = OK, body = AgentView)))]
async fn change_agent(
    person: Person,
    Path(name): Path<String>,
    Json(change): Json<AgentChange>,
) -> Result<Json<AgentView>> {
    json(person.change_agent(&name, change).await?.into())
}

/// Remove an agent, with its tokens and rules
#[utoipa::path(delete, path = "/api/agents/{name}", responses((status = NO_CONTENT)))]
async fn remove_agent(person: Person, Path(name): Path<String>) -> Result<StatusCode> {
    no_content(person.remove_agent(&name).await?)
}

/// Grant and revoke connectors
#[utoipa::path(post, path = "/api/agents/{name}/grants", responses((status = OK, body = AgentView)))]
async fn change_grants(
    person: Person,
    Path(name): Path<String>,
    Json(change): Json<GrantChange>,
) -> Result<Json<AgentView>> {
    json(person.change_grants(&name, &change.grant, &change.revoke).await?.into())
}

/// Make a token for the MCP endpoint, which is shown this once
#[utoipa::path(post, path = "/api/agents/{name}/tokens", responses((status = OK, body = Token)))]
async fn issue_token(person: Person, Path(name): Path<String>) -> Result<Json<Token>> {
    json(Token { token: person.issue_token(&name).await? })
}

/// Revoke all of an agent's tokens
#[utoipa::path(delete, path = "/api/agents/{name}/tokens", responses((status = NO_CONTENT)))]
async fn revoke_tokens(person: Person, Path(name): Path<String>) -> Result<StatusCode> {
    no_content(person.revoke_tokens(&name).await?)
}

/// The tools that an agent can call
#[utoipa::path(get, path = "/api/agents/{name}/tools", responses((status = OK, body = [OfferedTool])))]
async fn agent_tools(person: Person, Path(name): Path<String>) -> Result<Json<Vec<OfferedTool>>> {
    let agent = person.agent(&name).await?;
    let tools = agent.toolset.offered().into_iter().map(|(name, connector, tool)| OfferedTool {
        connector: connector.record.name.clone(),
        tool: tool.record.name.clone(),
        name: name.into(),
        effect: tool.effect(),
        secret: tool.secret(),
    });
    json(tools.collect())
}
