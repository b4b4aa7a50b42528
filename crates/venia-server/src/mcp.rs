//! The MCP endpoint: Streamable HTTP for agents. It can ask the gate for calls, and nothing more.

mod call;
mod patience;
mod responses;
mod sessions;

use std::sync::Arc;
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::header::{ACCEPT, ALLOW, HeaderName};
use hyper::{HeaderMap, Method, Request, StatusCode};
use percent_encoding::percent_decode;
use serde_json::json;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use venia_gate::{Agent, Gate};
use venia_mcp::http::{BodyError, PROTOCOL_VERSION, SESSION_ID, read_body};
use venia_mcp::{Json, Malformed, Message, Object, Revision, RpcError, ToolCall, Wire, limits, sse};
use venia_store::{Digest, digest};

use self::call::RunningCall;
use self::responses::{Rejection, event_stream, one_message};
use self::sessions::{Session, Sessions};

/// With the local key in place of a token, names the agent. This is how `venia mcp` signs in.
pub const AGENT_HEADER: HeaderName = HeaderName::from_static("venia-agent");

const TIME_TO_SEND: Duration = Duration::from_secs(60);

const INSTRUCTIONS: &str = "A call that would send, change or delete something may wait for the owner's OK. \
    If it is denied, say so, and do not look for another way to the same effect.";

pub(crate) struct Endpoint {
    gate: Gate,
    local_key: Digest,
    sessions: Sessions,
    stop: CancellationToken,
    tasks: TaskTracker,
}

/// What one message from a client leads to.
enum Answer {
    Nothing,
    Now(Wire),
    Later(RunningCall),
}

impl Endpoint {
    pub(crate) fn new(gate: Gate, local_key: &str) -> Self {
        let (stop, tasks) = (CancellationToken::new(), TaskTracker::new());
        Self { gate, local_key: digest(local_key), sessions: Sessions::new(stop.clone()), stop, tasks }
    }

    /// Lets the calls under way finish within `grace`, then cancels the rest and ends every session.
    pub(crate) async fn close(&self, grace: Duration) {
        self.tasks.close();
        let _ = timeout(grace, self.tasks.wait()).await;
        self.stop.cancel();
        let _ = timeout(grace, self.tasks.wait()).await;
    }

    pub(crate) async fn respond(&self, request: Request<Incoming>) -> Response {
        let (head, body) = request.into_parts();
        let handled = async {
            let agent = self.authenticate(&head.headers).await?;
            match head.method {
                Method::POST => self.post(&agent, &head.headers, body).await,
                Method::GET => self.listen(&agent, &head.headers),
                Method::DELETE => {
                    self.end_session(self.required_session(&agent, &head.headers)?);
                    Ok(StatusCode::OK.into_response())
                }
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
                let name = percent_decode(name.as_bytes()).decode_utf8_lossy();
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

    async fn post(&self, agent: &Agent, headers: &HeaderMap, body: Incoming) -> Result<Response, Rejection> {
        let bytes = read_message(body).await?;
        let malformed = |problem: Malformed| Rejection::malformed(problem, Message::id_in(&bytes));
        let mut messages = Message::parse(bytes.clone()).map_err(malformed)?;
        if let [Message::Request { id, method, params }] = &messages[..]
            && method == "initialize"
        {
            return self.initialize(agent, id, params).map_err(malformed);
        }
        check_revision(headers)?;
        let session = match self.session(agent, headers)? {
            Some(session) => session,
            None => self.sessions.for_run(self.gate.run_of(agent.record.id).await),
        };

        if !bytes.trim_ascii_start().starts_with(b"[") {
            return Ok(
                match self.answer(agent, &session, messages.remove(0)).map_err(|(_, it)| malformed(it))? {
                    Answer::Nothing => StatusCode::ACCEPTED.into_response(),
                    Answer::Now(reply) => one_message(reply),
                    Answer::Later(call) => call.respond(accepts_events(headers)).await,
                },
            );
        }
        let answers = messages.into_iter().map(|message| self.answer(agent, &session, message));
        let streams = answers.filter_map(|answer| match answer {
            Ok(Answer::Nothing) => None,
            Ok(Answer::Now(reply)) => Some(stream::iter([sse::event(&reply)]).boxed()),
            Ok(Answer::Later(call)) => Some(call.into_events().boxed()),
            Err((id, problem)) => {
                Some(stream::iter([sse::event(&Rejection::malformed(problem, id).into_wire())]).boxed())
            }
        });
        let streams = stream::select_all(streams);
        Ok(if streams.is_empty() { StatusCode::ACCEPTED.into_response() } else { event_stream(streams) })
    }

    fn answer(
        &self,
        agent: &Agent,
        session: &Arc<Session>,
        message: Message,
    ) -> Result<Answer, (Json, Malformed)> {
        let (id, method, params) = match message {
            Message::Request { id, method, params } => (id.detached(), method, params),
            Message::Notification { method, params } if method == "notifications/cancelled" => {
                params.get("requestId").inspect(|id| session.cancel(id));
                return Ok(Answer::Nothing);
            }
            _ => return Ok(Answer::Nothing),
        };
        let reply = match &*method {
            "tools/call" => {
                let call = ToolCall::parse(params).map_err(|problem| (id.clone(), problem))?;
                return Ok(self.start_call(agent, session, id, call));
            }
            "tools/list" => Ok(agent.toolset.listing().clone()),
            "ping" => Ok(Json::EMPTY_OBJECT),
            other => Err(RpcError::method_not_found(other).into()),
        };
        params.to_json().to_value().map_err(|problem| (id.clone(), problem))?;
        Ok(Answer::Now(Wire::response(&id, reply)))
    }

    fn initialize(&self, agent: &Agent, id: &Json, params: &Object) -> Result<Response, Malformed> {
        let params = params.to_json().to_value()?;
        let revision =
            params["protocolVersion"].as_str().and_then(Revision::named).unwrap_or(Revision::LATEST);
        let client = params["clientInfo"]["name"].as_str().map(|name| format!("{name:.64}"));
        let (session, evicted) = self.sessions.open(agent.record.id, client);
        evicted.into_iter().for_each(|session| self.end_session(session));
        let welcome = json!({
            "protocolVersion": revision.as_str(),
            "capabilities": {"tools": {"listChanged": true}},
            "serverInfo": {"name": "venia", "title": "Venia", "version": env!("CARGO_PKG_VERSION")},
            "instructions": INSTRUCTIONS,
        });
        Ok(([(SESSION_ID, session.id.clone())], one_message(Wire::response(id, Ok(Json::of(&welcome)))))
            .into_response())
    }

    /// The stream on which a client hears that its tools changed.
    fn listen(&self, agent: &Agent, headers: &HeaderMap) -> Result<Response, Rejection> {
        check_revision(headers)?;
        let replaced = self.required_session(agent, headers)?.begin_listening();
        let changes = stream::unfold(self.gate.watch_tools(agent), |mut tools| async move {
            let Ok(changed) = timeout(call::HEARTBEAT, tools.changed()).await else {
                return Some((sse::COMMENT, tools));
            };
            changed?;
            Some((
                sse::event(&Wire::notification("notifications/tools/list_changed", &Object::default())),
                tools,
            ))
        });
        Ok(event_stream(stream::iter([sse::COMMENT]).chain(changes).take_until(replaced.cancelled_owned())))
    }

    fn session(&self, agent: &Agent, headers: &HeaderMap) -> Result<Option<Arc<Session>>, Rejection> {
        let Some(id) = headers.get(SESSION_ID) else { return Ok(None) };
        let ended = || Rejection::new(StatusCode::NOT_FOUND, "this session has ended: initialize again");
        self.sessions.find(agent.record.id, id).ok_or_else(ended).map(Some)
    }

    fn required_session(&self, agent: &Agent, headers: &HeaderMap) -> Result<Arc<Session>, Rejection> {
        self.session(agent, headers)?
            .ok_or_else(|| Rejection::new(StatusCode::METHOD_NOT_ALLOWED, "this needs a session"))
    }

    fn end_session(&self, session: Arc<Session>) {
        self.sessions.close(&session);
        let gate = self.gate.clone();
        // Should this fail, the session's rules match nothing any more, and soon expire.
        self.tasks.spawn(async move { gate.end(&session.request).await });
    }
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

fn check_revision(headers: &HeaderMap) -> Result<(), Rejection> {
    match headers.get(PROTOCOL_VERSION).map(|name| name.to_str().ok().and_then(Revision::named)) {
        Some(None) => {
            let known = Revision::ALL.map(Revision::as_str).join(", ");
            Err(Rejection::new(
                StatusCode::BAD_REQUEST,
                format!("unsupported protocol version: Venia speaks {known}"),
            ))
        }
        _ => Ok(()),
    }
}

fn accepts_events(headers: &HeaderMap) -> bool {
    let mut accepted = headers.get_all(ACCEPT).iter().filter_map(|types| types.to_str().ok());
    accepted.any(|types| types.contains(sse::MEDIA_TYPE))
}
