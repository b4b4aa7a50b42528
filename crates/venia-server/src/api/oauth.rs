//! Signing in to a connector's service.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, RawQuery};
use axum::response::Redirect;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_connectors::SignIn;
use venia_gate::Connector;
use venia_oauth::Revocation;
use venia_store::Endpoint;

use super::connectors::{ConnectorDetail, detail};
use super::{ApiError, App, Code, Link, Person, Result, Routes, State, json};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(begin_sign_in, end_sign_in)).routes(routes!(finish_sign_in))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = ConnectorSignIn)]
pub struct SignInView {
    pub signed_in: bool,
    /// The service has asked for more access than it was given.
    pub wants_more: bool,
    #[schema(required)]
    pub issuer: Option<String>,
    pub scopes: Vec<String>,
    #[schema(required)]
    pub client_id: Option<String>,
    /// The address to register with a service that wants a client ID.
    pub callback_url: String,
    /// An attempt was begun, and has not ended.
    pub under_way: bool,
    /// Why the last attempt failed.
    #[schema(required)]
    pub error: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Returned {
    /// The whole address that the browser ended on.
    address: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SignedOut {
    pub revocation: Revoked,
}

/// What became of the access at the service. Venia has forgotten it in any case.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Revocation)]
pub enum Revoked {
    Revoked,
    NotSupported,
    Failed,
}

#[derive(Deserialize)]
pub(super) struct Attempt {
    #[serde(default)]
    state: String,
}

impl SignInView {
    pub(super) async fn of(app: &App, connector: &Connector) -> Option<Self> {
        let (sign_in, Some(Endpoint::Service(service))) =
            (app.connectors.sign_in(connector)?, &connector.endpoint)
        else {
            return None;
        };
        let venia_oauth::Status { signed_in, wants_more, issuer, scopes } = sign_in.status().await;
        let (client_id, error) = (service.client_id.clone(), sign_in.last_error());
        Some(Self {
            signed_in,
            wants_more,
            issuer,
            scopes,
            client_id,
            callback_url: callback_url(app),
            under_way: sign_in.is_under_way(),
            error,
        })
    }
}

fn callback_url(app: &App) -> String {
    format!("{}/api/oauth/callback", app.about.url)
}

fn sign_in_of(app: &App, connector: &Connector) -> Result<Arc<SignIn>> {
    let why = "only a service with no Authorization header of its own can be signed in to";
    app.connectors.sign_in(connector).ok_or_else(|| ApiError::new(Code::SignInFailed, why).with_detail(why))
}

/// Begin to sign in, at the address that this returns
#[utoipa::path(post, path = "/api/connectors/{name}/sign-in", responses((status = OK, body = Link)))]
async fn begin_sign_in(app: State, person: Person, Path(name): Path<String>) -> Result<Json<Link>> {
    json(Link { url: sign_in_of(&app, &*person.connector(&name).await?)?.begin(&callback_url(&app)).await? })
}

/// Finish signing in with the address that a browser elsewhere ended on
#[utoipa::path(post, path = "/api/connectors/{name}/sign-in/finish", responses((status = OK, body = ConnectorDetail)))]
async fn finish_sign_in(
    app: State,
    person: Person,
    Path(name): Path<String>,
    Json(returned): Json<Returned>,
) -> Result<Json<ConnectorDetail>> {
    let connector = person.connector(&name).await?;
    sign_in_of(&app, &connector)?.finish(returned.address.trim()).await?;
    let _shown_as_its_state = app.connectors.reconnect(&connector).await;
    detail(&app, &person, person.connector(&name).await?).await
}

/// Sign out, and revoke the access at the service
#[utoipa::path(delete, path = "/api/connectors/{name}/sign-in", responses((status = OK, body = SignedOut)))]
async fn end_sign_in(app: State, person: Person, Path(name): Path<String>) -> Result<Json<SignedOut>> {
    let connector = person.connector(&name).await?;
    let revocation = match sign_in_of(&app, &connector)?.sign_out().await? {
        Revocation::Revoked => Revoked::Revoked,
        Revocation::NotSupported => Revoked::NotSupported,
        Revocation::Failed(_) => Revoked::Failed,
    };
    let _shown_as_its_state = app.connectors.reconnect(&connector).await;
    json(SignedOut { revocation })
}

/// Where a service sends the browser back to
///
/// Its single-use `state`, which only the owner could obtain, is the credential.
#[utoipa::path(get, path = "/api/oauth/callback", params(("state" = String, Query)), responses((status = SEE_OTHER)))]
pub(super) async fn oauth_callback(
    app: State,
    attempt: Query<Attempt>,
    RawQuery(query): RawQuery,
) -> Redirect {
    let Some((connector, sign_in)) = app.connectors.expecting(&attempt.state) else {
        return Redirect::to("/#/connectors");
    };
    let page = format!("/#/connectors/{}", utf8_percent_encode(&connector.record.name, NON_ALPHANUMERIC));
    let returned = format!("{}?{}", callback_url(&app), query.unwrap_or_default());
    // In its own task, because the code is spent even if the browser does not wait.
    let finished = tokio::spawn(async move {
        if sign_in.finish(&returned).await.is_ok() {
            let _shown_as_its_state = app.connectors.reconnect(&connector).await;
        }
    });
    let _ = tokio::time::timeout(std::time::Duration::from_secs(15), finished).await;
    Redirect::to(&page)
}
