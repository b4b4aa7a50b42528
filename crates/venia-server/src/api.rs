//! The HTTP API that the app and the command line use, and its OpenAPI document.

mod access;
mod activity;
mod agents;
mod borrowing;
mod cards;
mod clients;
mod connectors;
mod error;
mod events;
mod imports;
mod oauth;
mod passphrase;
mod projects;
mod rules;
mod server;
mod sign_in;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request};
use axum::middleware::{Next, from_fn, from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use tokio_util::sync::CancellationToken;
use utoipa::OpenApi as _;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use venia_connectors::Connectors;
use venia_mcp::limits::CLIENT_MESSAGE;
use venia_store::Vault;

use self::access::Doorkeeper;
pub use self::agents::{AgentView, OfferedTool, Token};
pub use self::borrowing::HostView;
pub use self::clients::{CLIENTS, ClientView, SetupReport, SetupWish};
pub use self::connectors::{ConnectorDetail, ConnectorView, Tested, ToolView};
pub use self::error::{ApiError, Code};
pub use self::imports::{CandidateView, Imported, Preview};
pub use self::oauth::{Revoked as Revocation, SignedOut};
pub use self::projects::ProjectView;
pub use self::rules::Revoked;
pub use self::server::{About, KeySource};
pub use self::sign_in::{Key, Link, SessionState, SessionView};
use crate::Parts;

type Result<T> = std::result::Result<T, ApiError>;
type Routes = OpenApiRouter<Arc<App>>;
type State = axum::extract::State<Arc<App>>;

/// The signed-in person, put on the request by [`access`].
type Person = axum::Extension<venia_gate::Owner>;

struct App {
    doorkeeper: Doorkeeper,
    connectors: Arc<Connectors>,
    about: About,
    /// Seals what setup takes out of other programs' files.
    vault: Arc<Vault>,
    checking_hosts: tokio::sync::Mutex<()>,
    stop: CancellationToken,
}

fn open_to_anyone() -> Routes {
    Routes::new()
        .routes(routes!(server::health))
        .routes(routes!(server::describe))
        .routes(routes!(sign_in::session_state, sign_in::sign_in))
        .routes(routes!(sign_in::claim))
        .routes(routes!(oauth::oauth_callback))
}

/// What a program that can read the data folder may do besides looking. Neither widens anything.
fn open_to_local_programs() -> Routes {
    Routes::new().routes(routes!(server::stop)).routes(routes!(sign_in::setup_link))
}

/// The local key can read these. Any other method takes proof of the person.
fn for_the_owner() -> Routes {
    Routes::new()
        .routes(routes!(sign_in::sign_out))
        .routes(routes!(sign_in::change_passphrase))
        .routes(routes!(server::about))
        .routes(routes!(server::settings, server::save_settings))
        .routes(routes!(events::listen))
        .routes(routes!(activity::activity))
        .merge(cards::routes())
        .merge(connectors::routes())
        .merge(oauth::routes())
        .merge(borrowing::routes())
        .merge(imports::routes())
        .merge(projects::routes())
        .merge(clients::routes())
        .merge(agents::routes())
        .merge(rules::routes())
}

pub(crate) fn router(parts: Parts) -> Router {
    let Parts { desk, store, vault, connectors, about, local_key, owner_token, stop, .. } = parts;
    let doorkeeper = Doorkeeper::new(desk, store, &local_key, owner_token.as_deref(), about.port);
    let app = Arc::new(App { doorkeeper, connectors, about, vault, checking_hosts: ().into(), stop });
    tokio::spawn(borrowing::follow(app.clone()));
    let routes = open_to_anyone()
        .layer(DefaultBodyLimit::max(16 << 10))
        .merge(
            open_to_local_programs()
                .route_layer(from_fn_with_state(app.clone(), access::admit_local_programs)),
        )
        .merge(for_the_owner().route_layer(from_fn_with_state(app.clone(), access::admit_owner)));
    Router::from(routes.with_state(app))
        // An edit holds a whole call as a JSON string, in which every character may be escaped.
        .layer(DefaultBodyLimit::max(2 * CLIENT_MESSAGE))
        .layer(from_fn(see_through))
        .layer(map_response(error::in_our_words))
}

/// Finishes a change even if its sender hangs up, so that none is left half made.
async fn see_through(request: Request, next: Next) -> Response {
    if request.method().is_safe() {
        return next.run(request).await;
    }
    let finished = tokio::spawn(next.run(request)).await;
    finished.unwrap_or_else(|crash| ApiError::new(Code::Internal, crash).into_response())
}

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Venia", description = "Times are milliseconds since the epoch."),
    security(("bearer" = [])),
    components(schemas(ApiError))
)]
struct Document;

pub fn openapi() -> serde_json::Value {
    let routes = open_to_anyone().merge(open_to_local_programs()).merge(for_the_owner());
    let mut document: OpenApi = Routes::with_openapi(Document::openapi()).merge(routes).into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("bearer", bearer);

    let error = Content::new(Some(Ref::from_schema_name("Error")));
    let failure =
        ResponseBuilder::new().description("What went wrong").content("application/json", error).build();
    let open = open_to_anyone().into_openapi().paths.paths;
    let mut document = serde_json::json!(document);
    let open = serde_json::json!(open);
    for (path, operations) in document["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in operations.as_object_mut().into_iter().flatten() {
            operation["responses"]["default"] = serde_json::json!(failure);
            if open[path].get(method).is_some() {
                operation["security"] = serde_json::json!([]);
            }
        }
    }
    document
}

/// For work on files, which must not hold up calls.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|crash| ApiError::new(Code::Internal, crash))?
}

fn json<T>(value: T) -> Result<Json<T>> {
    Ok(Json(value))
}

fn no_content((): ()) -> Result<hyper::StatusCode> {
    Ok(hyper::StatusCode::NO_CONTENT)
}
