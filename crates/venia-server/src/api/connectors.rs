//! Connectors and their tools.

mod views;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query};
use futures_util::future::join_all;
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_connectors::{BadEndpoint, FaultKind, NewProgram, check_service};
use venia_gate::{Connector, ConnectorChange, Owner, ToolChange};
use venia_store::{Borrowed, Endpoint, Service};

pub use self::views::{ConnectorDetail, ConnectorView, ToolView};
use super::{ApiError, App, Code, Person, Result, Routes, State, borrowing, json};

const TIME_TO_PROBE: Duration = Duration::from_secs(5);

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(connectors, add_connector))
        .routes(routes!(connector, change_connector, remove_connector))
        .routes(routes!(reconnect))
        .routes(routes!(test_connector))
        .routes(routes!(accept_update))
        .routes(routes!(change_tool))
}

#[derive(Deserialize)]
struct Probe {
    #[serde(default)]
    probe: bool,
}

/// Exactly one of `service`, `program` and `borrowed`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewConnector {
    name: String,
    timeout_seconds: Option<u32>,
    service: Option<Service>,
    program: Option<NewProgram>,
    borrowed: Option<Borrowed>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ConnectorEdit {
    #[serde(flatten)]
    settings: ConnectorChange,
    /// Headers or variables to set. An empty value removes one.
    #[serde(default)]
    keys: BTreeMap<String, String>,
    /// Empty removes it.
    client_id: Option<String>,
    client_secret: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Acceptance {
    update: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Tested {
    pub tool_count: usize,
}

impl ConnectorEdit {
    fn applied_to(&self, mut endpoint: Endpoint) -> Endpoint {
        let given = |text: &String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let keys = match &mut endpoint {
            Endpoint::Service(service) => {
                service.client_id = self.client_id.as_ref().map_or(service.client_id.take(), given);
                let kept_secret = service.client_secret.take().filter(|_| self.client_id.is_none());
                service.client_secret = self.client_secret.as_ref().map_or(kept_secret, given);
                service.headers.retain(|name, _| self.keys.keys().all(|new| !new.eq_ignore_ascii_case(name)));
                &mut service.headers
            }
            Endpoint::Program(program) => &mut program.env,
            Endpoint::Borrowed(_) => return endpoint,
        };
        keys.retain(|name, _| !self.keys.contains_key(name));
        keys.extend(self.keys.iter().filter_map(|(name, value)| Some((name.clone(), given(value)?))));
        endpoint
    }
}

type Detail = Result<Json<ConnectorDetail>>;

pub(super) async fn detail(app: &App, owner: &Owner, connector: Arc<Connector>) -> Detail {
    json(ConnectorDetail {
        connector: ConnectorView::new(app, owner, &connector).await?,
        update: connector.update(),
        tools: connector.tools().map(|tool| ToolView::new(tool)).collect(),
    })
}

fn check(app: &App, endpoint: &Endpoint) -> Result<()> {
    let Endpoint::Service(service) = endpoint else { return Ok(()) };
    if venia_policy::names_address(&service.url.as_str().into(), app.about.port, &[]) {
        return Err(BadEndpoint::Address("it is Venia's own".into()).into());
    }
    Ok(check_service(service)?)
}

/// Returns once its tools are listed. One that does not start is not kept, unless it only wants a sign-in.
pub(super) async fn add_and_start(
    app: &App,
    owner: &Owner,
    name: &str,
    endpoint: &Endpoint,
    settings: ConnectorChange,
) -> Result<Arc<Connector>> {
    check(app, endpoint)?;
    let added = owner.add_connector(name, endpoint, settings).await?;
    if added.record.enabled
        && let Err(fault) = app.connectors.started(&added).await
        && !matches!(fault.code, FaultKind::SignIn | FaultKind::HostSignIn)
    {
        owner.remove_connector(&added.record.name).await?;
        return Err(fault.into());
    }
    Ok(owner.connector(&added.record.name).await?)
}

pub(super) async fn remove(app: &App, owner: &Owner, connector: &Connector) -> Result<()> {
    if let Some(sign_in) = app.connectors.sign_in(connector) {
        let _forgotten_in_any_case = sign_in.sign_out().await;
    }
    Ok(owner.remove_connector(&connector.record.name).await?)
}

/// The connectors
#[utoipa::path(get, path = "/api/connectors", params(("probe" = Option<bool>, Query, description = "First ask each ready one for its tools")), responses((status = OK, body = [ConnectorView])))]
async fn connectors(app: State, person: Person, probe: Query<Probe>) -> Result<Json<Vec<ConnectorView>>> {
    if probe.probe {
        let mut ready = person.connectors().await?;
        ready.retain(|connector| app.connectors.health(connector).state == venia_connectors::State::Ready);
        let _ = tokio::time::timeout(TIME_TO_PROBE, join_all(ready.iter().map(|it| app.connectors.test(it))))
            .await;
    }
    let mut views = Vec::new();
    for connector in person.connectors().await? {
        views.push(ConnectorView::new(&app, &person, &connector).await?);
    }
    json(views)
}

/// Add a connector
///
/// Answers once its tools are listed. One that does not start is not kept, unless it only wants a sign-in.
#[utoipa::path(post, path = "/api/connectors", responses((status = OK, body = ConnectorDetail)))]
async fn add_connector(app: State, person: Person, Json(new): Json<NewConnector>) -> Detail {
    let endpoint = match (new.service, new.program, new.borrowed) {
        (Some(service), None, None) => {
            Endpoint::Service(Service { url: service.url.trim().into(), ..service })
        }
        (None, Some(program), None) => Endpoint::Program(program.check()?),
        (None, None, Some(borrowed)) => Endpoint::Borrowed(borrowed),
        _ => {
            return Err(ApiError::new(
                Code::BadRequest,
                "give one of a service, a program and a borrowed connector",
            ));
        }
    };
    let settings = ConnectorChange { timeout_seconds: new.timeout_seconds, ..ConnectorChange::default() };
    detail(&app, &person, add_and_start(&app, &person, &new.name, &endpoint, settings).await?).await
}

/// One connector, with its tools
#[utoipa::path(get, path = "/api/connectors/{name}", responses((status = OK, body = ConnectorDetail)))]
async fn connector(app: State, person: Person, Path(name): Path<String>) -> Detail {
    detail(&app, &person, person.connector(&name).await?).await
}

/// Change a connector's settings or keys
///
/// After a change of keys, answers once it has connected with them or failed to.
#[utoipa::path(patch, path = "/api/connectors/{name}", responses((status = OK, body = ConnectorDetail)))]
async fn change_connector(
    app: State,
    person: Person,
    Path(name): Path<String>,
    Json(edit): Json<ConnectorEdit>,
) -> Detail {
    let present = person.connector(&name).await?.endpoint.clone();
    let endpoint =
        present.clone().map(|it| edit.applied_to(it)).filter(|edited| Some(edited) != present.as_ref());
    endpoint.iter().try_for_each(|endpoint| check(&app, endpoint))?;
    let changed = person.change_connector(&name, edit.settings, endpoint.as_ref()).await?;
    if endpoint.is_some() {
        let _shown_as_its_state = app.connectors.started(&changed).await;
    }
    detail(&app, &person, person.connector(&name).await?).await
}

/// Remove a connector, with its grants and rules, and revoke its sign-in
#[utoipa::path(delete, path = "/api/connectors/{name}", responses((status = NO_CONTENT)))]
async fn remove_connector(app: State, person: Person, Path(name): Path<String>) -> Result<StatusCode> {
    remove(&app, &person, &*person.connector(&name).await?).await.map(|()| StatusCode::NO_CONTENT)
}

/// Connect anew
///
/// Answers once it is ready or has failed: its state says which.
#[utoipa::path(post, path = "/api/connectors/{name}/reconnect", responses((status = OK, body = ConnectorDetail)))]
async fn reconnect(app: State, person: Person, Path(name): Path<String>) -> Detail {
    let connector = person.connector(&name).await?;
    match connector.endpoint {
        Some(Endpoint::Borrowed(_)) => drop(borrowing::check(&app, &person).await?),
        _ => drop(app.connectors.reconnect(&connector).await),
    }
    detail(&app, &person, person.connector(&name).await?).await
}

/// Ask it for its tools now
#[utoipa::path(post, path = "/api/connectors/{name}/test", responses((status = OK, body = Tested)))]
async fn test_connector(app: State, person: Person, Path(name): Path<String>) -> Result<Json<Tested>> {
    json(Tested { tool_count: app.connectors.test(&*person.connector(&name).await?).await? })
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
