//! The HTTP server: the MCP endpoint for agents, and the API and app for people.

pub mod api;
mod app;
mod guard;
mod mcp;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::Response;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use venia_connectors::Connectors;
use venia_gate::{Desk, Gate};
use venia_store::{Store, Vault};

pub use crate::mcp::{AGENT_HEADER, FOLDER_HEADER};

pub const MCP_PATH: &str = "/mcp";

/// Longer than clients keep an idle connection, so that it is they who close it.
const IDLE_TIME: Duration = Duration::from_secs(10 * 60);

/// How long calls, and then responses, get to finish once the server is stopping.
const TIME_TO_STOP: Duration = Duration::from_secs(3);

/// What the server is made of.
pub struct Parts {
    pub gate: Gate,
    pub desk: Desk,
    pub store: Store,
    pub vault: Arc<Vault>,
    pub connectors: Arc<Connectors>,
    pub about: api::About,
    /// Proves that a program can read the data folder: enough to look, and never to answer.
    pub local_key: String,
    pub owner_token: Option<String>,
    pub stop: CancellationToken,
}

struct Server {
    mcp: mcp::Endpoint,
    pages: TowerToHyperService<Router>,
    stop: CancellationToken,
}

/// Serves until `parts.stop` is cancelled.
pub async fn serve(listener: TcpListener, parts: Parts) {
    let (connections, stop, desk) = (TaskTracker::new(), parts.stop.clone(), parts.desk.clone());
    // The endpoint is given the gate alone: nothing that an agent can reach holds the desk.
    let mcp = mcp::Endpoint::new(parts.gate.clone(), &parts.local_key);
    let pages = TowerToHyperService::new(api::router(parts).fallback(app::asset));
    let server = Arc::new(Server { mcp, pages, stop: stop.clone() });

    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, _)) => drop(connections.spawn(server.clone().converse(stream))),
            Err(error) => {
                tracing::warn!("a connection could not be accepted: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    desk.end_cards().await;
    server.mcp.close(TIME_TO_STOP).await;
    connections.close();
    let _ = tokio::time::timeout(TIME_TO_STOP, connections.wait()).await;
}

impl Server {
    async fn converse(self: Arc<Self>, stream: TcpStream) {
        let _ = stream.set_nodelay(true);
        let service = service_fn(|request| self.respond(request));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIME);
        let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
        if self.stop.child_token().run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }

    async fn respond(&self, request: Request<Incoming>) -> Result<Response, Infallible> {
        if let Err(refusal) = guard::check(request.headers()) {
            return Ok(axum::response::IntoResponse::into_response(refusal));
        }
        if request.uri().path() == MCP_PATH {
            return Ok(self.mcp.respond(request).await);
        }
        self.pages.call(request).await.map(guard::harden)
    }
}

/// The credential in an `Authorization: Bearer` header.
fn bearer(headers: &hyper::HeaderMap) -> Option<&str> {
    let (scheme, credential) = headers.get(hyper::header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| credential.trim())
}
