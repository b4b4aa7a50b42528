//! Connectors and their tools.

use std::sync::Arc;

use axum::Json;
use axum::extract::Path;
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_connectors::{BadEndpoint, Fault, NewProgram, check_service, shown_address};
use venia_gate::{Agent, Connector, ConnectorChange, Tool, ToolChange};
use venia_policy::{Effect, Secret};
use venia_store::{ConnectorKind, Endpoint, Service};

use super::{ApiError, App, Code, Person, Result, Routes, State, json, no_content};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(connectors, add_connector))
        .routes(routes!(connector, change_connector, remove_connector))
        .routes(routes!(reconnect))
        .routes(routes!(accept_update))
        .routes(routes!(change_tool))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Connector)]
pub struct ConnectorView {
    pub name: String,
    pub kind: ConnectorKind,
    /// Its address or command line, without keys.
    pub address: String,
    pub enabled: bool,
    pub timeout_seconds: u32,
    pub state: venia_connectors::State,
    #[schema(required)]
    pub failure: Option<Fault>,
    pub tool_count: usize,
    /// New and changed tools that the owner has not accepted.
    pub changed_count: usize,
    /// Those it was granted to.
    pub agents: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ConnectorDetail {
    #[serde(flatten)]
    pub connector: ConnectorView,
    /// Names the changes shown here, for accepting them.
    #[schema(required)]
    pub update: Option<String>,
    pub tools: Vec<ToolView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Tool)]
pub struct ToolView {
    pub name: String,
    #[schema(required)]
    pub title: Option<String>,
    #[schema(required)]
    pub description: Option<String>,
    pub enabled: bool,
    pub effect: Effect,
    /// Its effect before the owner's correction.
    pub judged_effect: Effect,
    pub corrected: bool,
    pub secret: Secret,
    #[schema(required)]
    pub change: Option<DefinitionChange>,
}

/// Both definitions are indented JSON with sorted keys, ready to compare by line.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct DefinitionChange {
    /// Null for a new tool.
    #[schema(required)]
    pub before: Option<String>,
    pub after: String,
}

/// Exactly one of `service` and `program`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewConnector {
    name: String,
    timeout_seconds: Option<u32>,
    service: Option<Service>,
    program: Option<NewProgram>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    update: String,
}

impl ConnectorView {
    fn new(app: &App, connector: &Connector, agents: &[Arc<Agent>]) -> Self {
        let (state, failure) = app.connectors.state(connector);
        let granted = agents.iter().filter(|agent| agent.connector(connector.record.id).is_some());
        Self {
            name: connector.record.name.clone(),
            kind: connector.goes_to().kind,
            address: connector.endpoint.as_ref().map(shown_address).unwrap_or_default(),
            enabled: connector.record.enabled,
            timeout_seconds: connector.record.timeout_seconds,
            state,
            failure,
            tool_count: connector.tools().count(),
            changed_count: connector.unaccepted().count(),
            agents: granted.map(|agent| agent.record.name.clone()).collect(),
        }
    }
}

impl ToolView {
    fn new(tool: &Tool) -> Self {
        let record = &tool.record;
        let indented = |definition: &str| {
            let mut definition: Value = serde_json::from_str(definition).unwrap_or_default();
            definition.sort_all_objects();
            format!("{definition:#}")
        };
        let change = (record.is_new || tool.has_changed()).then(|| DefinitionChange {
            before: record.trusted_definition.as_deref().map(indented),
            after: indented(&record.definition),
        });
        Self {
            name: record.name.clone(),
            title: tool.title().map(Into::into),
            description: tool.description().map(Into::into),
            enabled: record.enabled,
            effect: tool.effect(),
            judged_effect: tool.judged_effect(),
            corrected: record.corrected_effect.is_some(),
            secret: tool.secret(),
            change,
        }
    }
}

type Detail = Result<Json<ConnectorDetail>>;

async fn detail(app: &App, person: &Person, connector: Arc<Connector>) -> Detail {
    json(ConnectorDetail {
        connector: ConnectorView::new(app, &connector, &person.agents().await?),
        update: connector.update(),
        tools: connector.tools().map(|tool| ToolView::new(tool)).collect(),
    })
}

/// The connectors
#[utoipa::path(get, path = "/api/connectors", responses((status = OK, body = [ConnectorView])))]
async fn connectors(app: State, person: Person) -> Result<Json<Vec<ConnectorView>>> {
    let agents = person.agents().await?;
    json(
        person
            .connectors()
            .await?
            .iter()
            .map(|connector| ConnectorView::new(&app, connector, &agents))
            .collect(),
    )
}

/// Add a connector
///
/// Answers once its tools are listed. One that does not start is not kept.
#[utoipa::path(post, path = "/api/connectors", responses((status = OK, body = ConnectorDetail)))]
async fn add_connector(app: State, person: Person, Json(new): Json<NewConnector>) -> Detail {
    let endpoint = match (new.service, new.program) {
        (Some(service), None) => {
            check_service(&service)?;
            if venia_policy::names_address(&service.url.as_str().into(), app.about.port, &[]) {
                return Err(BadEndpoint::Address("it is Venia's own".into()).into());
            }
            Endpoint::Service(service)
        }
        (None, Some(program)) => Endpoint::Program(program.check()?),
        _ => return Err(ApiError::new(Code::BadRequest, "give either a service or a program")),
    };
    let added = person.add_connector(&new.name, &endpoint, new.timeout_seconds).await?;
    if let Err(fault) = app.connectors.started(&added).await {
        person.remove_connector(&added.record.name).await?;
        return Err(fault.into());
    }
    detail(&app, &person, person.connector(&added.record.name).await?).await
}

/// One connector, with its tools
#[utoipa::path(get, path = "/api/connectors/{name}", responses((status = OK, body = ConnectorDetail)))]
async fn connector(app: State, person: Person, Path(name): Path<String>) -> Detail {
    detail(&app, &person, person.connector(&name).await?).await
}

/// Change a connector's settings
#[utoipa::path(patch, path = "/api/connectors/{name}", responses((status = OK, body = ConnectorDetail)))]
async fn change_connector(
    app: State,
    person: Person,
    Path(name): Path<String>,
    Json(change): Json<ConnectorChange>,
) -> Detail {
    detail(&app, &person, person.change_connector(&name, change).await?).await
}

/// Remove a connector, with its grants and rules
#[utoipa::path(delete, path = "/api/connectors/{name}", responses((status = NO_CONTENT)))]
async fn remove_connector(person: Person, Path(name): Path<String>) -> Result<StatusCode> {
    no_content(person.remove_connector(&name).await?)
}

/// Connect anew
///
/// Answers once it is ready or has failed: its state says which.
#[utoipa::path(post, path = "/api/connectors/{name}/reconnect", responses((status = OK, body = ConnectorDetail)))]
async fn reconnect(app: State, person: Person, Path(name): Path<String>) -> Detail {
    let _shown_as_its_state = app.connectors.reconnect(&*person.connector(&name).await?).await;
    detail(&app, &person, person.connector(&name).await?).await
}

/// Accept new and changed tools
#[utoipa::path(post, path = "/api/connectors/{name}/accept", responses((status = OK, body = ConnectorDetail)))]
async fn accept_update(
    app: State,
    person: Person,
    Path(name): Path<String>,
    Json(seen): Json<Acceptance>,
) -> Detail {
    detail(&app, &person, person.accept_update(&name, &seen.update).await?).await
}

/// Switch a tool on or off, or correct its effect
#[utoipa::path(patch, path = "/api/connectors/{name}/tools", responses((status = OK, body = ConnectorDetail)))]
async fn change_tool(
    app: State,
    person: Person,
    Path(name): Path<String>,
    Json(change): Json<ToolChange>,
) -> Detail {
    detail(&app, &person, person.change_tool(&name, change).await?).await
}
