//! The MCP endpoint: Streamable HTTP for agents. It can ask the gate for calls, and nothing more.

mod call;
mod handshake;
mod notices;
mod patience;
mod responses;
mod rounds;
mod sessions;
mod stateless;
mod tasks;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::header::{ACCEPT, ALLOW, HeaderName};
use hyper::http::request::Parts;
use hyper::{HeaderMap, Method, Request, StatusCode};
use percent_encoding::percent_decode;
use serde_json::{Value, json};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use venia_gate::{Agent, Gate};
use venia_mcp::http::{BodyError, PROTOCOL_VERSION, read_body};
use venia_mcp::{Message, Object, Revision, limits, sse};
use venia_store::{Digest, digest};

use self::responses::Rejection;
use self::rounds::Parking;
use self::sessions::Sessions;
use self::tasks::Tasks;

/// With the local key in place of a token, names the agent. This is how `venia mcp` signs in.
pub const AGENT_HEADER: HeaderName = HeaderName::from_static("venia-agent");

/// The folder that `venia mcp` was started in, percent-encoded.
pub const FOLDER_HEADER: HeaderName = HeaderName::from_static("venia-folder");

const TIME_TO_SEND: Duration = Duration::from_secs(60);

const INSTRUCTIONS: &str = "A call that would send, change or delete something may wait for the owner's OK. \
    If it is denied, say so, and do not look for another way to the same effect.";

/// Connectors come and go while a client is connected, so all that any of them might offer is declared.
fn capabilities() -> Value {
    json!({
        "tools": {"listChanged": true},
        "prompts": {"listChanged": true},
        "resources": {"listChanged": true, "subscribe": true},
        "completions": {},
        "logging": {},
    })
}

pub(crate) struct Endpoint {
    gate: Gate,
    local_key: Digest,
    sessions: Sessions,
    parking: Arc<Parking>,
    tasks: Arc<Tasks>,
    stop: CancellationToken,
    calls: TaskTracker,
}

/// One HTTP request from a known agent.
struct Visit<'a> {
    agent: Arc<Agent>,
    head: &'a Parts,
}

impl Endpoint {
    pub(crate) fn new(gate: Gate, local_key: &str) -> Self {
        let (parking, tasks, calls) = Default::default();
        let stop = CancellationToken::new();
        Self {
            gate,
            local_key: digest(local_key),
            sessions: Sessions::new(stop.clone()),
            parking,
            tasks,
            stop,
            calls,
        }
    }

    /// Lets the calls under way finish within `grace`, then cancels the rest and ends every session.
    pub(crate) async fn close(&self, grace: Duration) {
        self.calls.close();
        let _ = timeout(grace, self.calls.wait()).await;
        self.stop.cancel();
        let _ = timeout(grace, self.calls.wait()).await;
    }

    pub(crate) async fn respond(&self, request: Request<Incoming>) -> Response {
        let (head, body) = request.into_parts();
        let handled = async {
            let visit = Visit { agent: self.authenticate(&head.headers).await?, head: &head };
            match head.method {
                Method::POST => self.post(&visit, body).await,
                Method::GET => self.listen(&visit),
                Method::DELETE => self.leave(&visit),
                _ => Ok((StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, "GET, POST, DELETE")]).into_response()),
            }
        };
        handled.await.unwrap_or_else(Rejection::into_response)
    }

    async fn authenticate(&self, headers: &HeaderMap) -> Result<Arc<Agent>, Rejection> {
        let unknown = |text: &str| Rejection::new(StatusCode::UNAUTHORIZED, text);
        let credential = crate::bearer(headers).unwrap_or_default();
        match headers.get(AGENT_HEADER).filter(|_| digest(credential) == self.local_key) {
            Some(name) => {
                let name = decoded(name.as_bytes());
                self.gate
                    .agent_named(&name)
                    .await?
                    .ok_or_else(|| unknown(&format!("there is no agent {name:?}")))
            }
            None => self
                .gate
                .agent_with_token(credential)
                .await?
                .ok_or_else(|| unknown("an agent's token is needed")),
        }
    }

    async fn post(&self, visit: &Visit<'_>, body: Incoming) -> Result<Response, Rejection> {
        let bytes = read_message(body).await?;
        let parsed = Message::parse(bytes.clone());
        let mut messages = parsed.map_err(|problem| Rejection::malformed(problem, Message::id_in(&bytes)))?;
        if bytes.trim_ascii_start().starts_with(b"[") {
            return Box::pin(self.answer_batch(visit, messages)).await;
        }
        match messages.remove(0) {
            Message::Request { id, method, params } if visit.is_stateless(&method, &params) => {
                Box::pin(self.answer_stateless(visit, id.detached(), &method, params)).await
            }
            message => self.answer_in_session(visit, message).await,
        }
    }

    /// Where the client works, if its address or `venia mcp` says so.
    async fn folder_of(&self, visit: &Visit<'_>) -> Result<Option<PathBuf>, Rejection> {
        let query = visit.head.uri.query().unwrap_or_default();
        let Some(project) = query.split('&').find_map(|pair| pair.strip_prefix("project=")) else {
            return Ok(visit.head.headers.get(FOLDER_HEADER).map(|folder| decoded(folder.as_bytes()).into()));
        };
        let project = decoded(project.replace('+', " ").as_bytes());
        let unknown = || Rejection::new(StatusCode::BAD_REQUEST, format!("there is no project {project:?}"));
        self.gate.folder_of_project(&project).await?.ok_or_else(unknown).map(Some)
    }
}

impl Visit<'_> {
    fn is_stateless(&self, method: &str, params: &Object) -> bool {
        let has_handshake = |version: &str| Revision::with_handshake(version).is_some();
        let in_header =
            self.head.headers.get(PROTOCOL_VERSION).map(|version| version.to_str().unwrap_or_default());
        venia_mcp::stateless::version_of(params).is_some_and(|version| !has_handshake(&version))
            || (method != "initialize" && in_header.is_some_and(|version| !has_handshake(version)))
    }

    fn accepts_events(&self) -> bool {
        let mut accepted = self.head.headers.get_all(ACCEPT).iter().filter_map(|types| types.to_str().ok());
        accepted.any(|types| types.contains(sse::MEDIA_TYPE))
    }
}

fn decoded(text: &[u8]) -> String {
    percent_decode(text).decode_utf8_lossy().into_owned()
}

async fn read_message(mut body: Incoming) -> Result<Bytes, Rejection> {
    match timeout(TIME_TO_SEND, read_body(&mut body, limits::CLIENT_MESSAGE)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(error @ BodyError::TooLarge(_))) => {
            // Most clients read no response until they have sent all, so the rest is let run off.
            let run_off = async move { while let Some(Ok(_)) = body.frame().await {} };
            tokio::spawn(timeout(Duration::from_secs(5), run_off));
            Err(Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, error))
        }
        Ok(Err(error)) => Err(Rejection::new(StatusCode::BAD_REQUEST, error)),
        Err(_) => Err(Rejection::new(StatusCode::REQUEST_TIMEOUT, "the message took too long to arrive")),
    }
}
