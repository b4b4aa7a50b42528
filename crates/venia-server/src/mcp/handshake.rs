//! Clients of the revisions that open with `initialize`.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use hyper::StatusCode;
use serde_json::json;
use venia_gate::{Client, Questions};
use venia_mcp::http::SESSION_ID;
use venia_mcp::{
    Capabilities, ClientRequest, Json, Message, Object, Revision, RpcError, Wire, sse, stateless,
};

use super::call::{Happening, Manner, RunningCall, Step, severity};
use super::responses::{Rejection, event_stream, one_message};
use super::sessions::Session;
use super::{Endpoint, INSTRUCTIONS, Visit, capabilities, notices, patience};

/// What one message from a client leads to.
enum Answer {
    Nothing,
    Now(Wire),
    Later(InSession),
}

impl Endpoint {
    pub(super) async fn answer_in_session(
        &self,
        visit: &Visit<'_>,
        message: Message,
    ) -> Result<Response, Rejection> {
        if let Message::Request { id, method, params } = &message
            && method == "initialize"
        {
            return Box::pin(self.initialize(visit, id, params)).await;
        }
        Ok(match self.answer(visit, &self.session_or_run(visit).await?, message)? {
            Answer::Nothing => StatusCode::ACCEPTED.into_response(),
            Answer::Now(reply) => one_message(reply),
            Answer::Later(call) => call.respond(visit.accepts_events()).await,
        })
    }

    pub(super) async fn answer_batch(
        &self,
        visit: &Visit<'_>,
        messages: Vec<Message>,
    ) -> Result<Response, Rejection> {
        let session = self.session_or_run(visit).await?;
        let at_once = |reply: Wire| Some(stream::iter([sse::event(&reply)]).boxed());
        let streams =
            messages.into_iter().filter_map(|message| match self.answer(visit, &session, message) {
                Ok(Answer::Nothing) => None,
                Ok(Answer::Now(reply)) => at_once(reply),
                Ok(Answer::Later(call)) => Some(call.into_events().boxed()),
                Err(rejection) => at_once(rejection.into_wire()),
            });
        let streams = stream::select_all(streams);
        Ok(if streams.is_empty() { StatusCode::ACCEPTED.into_response() } else { event_stream(streams) })
    }

    fn answer(
        &self,
        visit: &Visit<'_>,
        (session, client): &(Arc<Session>, Arc<Client>),
        message: Message,
    ) -> Result<Answer, Rejection> {
        let (id, method, params) = match message {
            Message::Request { id, method, params } => (id.detached(), method, params),
            Message::Response { id, reply } => {
                session.hear(&id, reply);
                return Ok(Answer::Nothing);
            }
            Message::Notification { method, params } => {
                match (&*method, params.get("requestId")) {
                    ("notifications/cancelled", Some(id)) => session.cancel(id),
                    ("notifications/roots/list_changed", _) => session.roots_changed(),
                    _ => {}
                }
                return Ok(Answer::Nothing);
            }
        };
        let progress_token = params.object("_meta").take("progressToken");
        let level = (method == "logging/setLevel").then(|| params.read::<String>("level")).flatten();
        let request = ClientRequest::parse(&method, params)
            .map_err(|problem| Rejection::malformed(problem, id.clone()))?;
        let reply = match (request, &*method) {
            (Some(request), _) => {
                let patience = patience::in_session(&visit.agent, client, progress_token.is_some());
                let seat = session.seat_call(Some(id.clone())).map_err(|busy| busy.answering(&id))?;
                let mut call = self.start(request, seat, client.clone(), patience);
                call.answer_to(id, progress_token, client.log_level.as_deref().map_or(Some(0), severity));
                return Ok(Answer::Later(InSession { call, session: session.clone() }));
            }
            (None, "ping") => Ok(Json::EMPTY_OBJECT),
            (None, "logging/setLevel") => match level.filter(|level| severity(level).is_some()) {
                Some(level) => {
                    session.set_log_level(level);
                    Ok(Json::EMPTY_OBJECT)
                }
                None => Err(RpcError::new(RpcError::INVALID_PARAMS, "there is no such log level").into()),
            },
            (None, other) => Err(RpcError::method_not_found(other).into()),
        };
        Ok(Answer::Now(Wire::response(&id, reply)))
    }

    async fn initialize(&self, visit: &Visit<'_>, id: &Json, params: &Object) -> Result<Response, Rejection> {
        let params =
            params.to_json().to_value().map_err(|problem| Rejection::malformed(problem, id.clone()))?;
        let revision = params["protocolVersion"].as_str().and_then(Revision::with_handshake);
        let client = Client {
            name: params["clientInfo"]["name"].as_str().map(|name| format!("{name:.64}")),
            capabilities: Capabilities::new(&params["capabilities"]),
            folder: self.folder_of(visit).await?,
            ..Client::default()
        };
        let (session, evicted) = self.sessions.open(visit.agent.record.id, client);
        evicted.into_iter().for_each(|session| self.end_session(session));
        let welcome = json!({
            "protocolVersion": revision.unwrap_or(Revision::LAST_HANDSHAKE).as_str(),
            "capabilities": capabilities(),
            "serverInfo": stateless::venia(),
            "instructions": INSTRUCTIONS,
        });
        Ok(([(SESSION_ID, session.id.clone())], one_message(Wire::response(id, Ok(Json::of(&welcome)))))
            .into_response())
    }

    /// The stream on which a client hears that something changed.
    pub(super) fn listen(&self, visit: &Visit<'_>) -> Result<Response, Rejection> {
        let session = self.required_session(visit)?;
        let changes = notices::frames(self.gate.watch(session.request.clone()), |_| Some(Object::default()));
        let frames = stream::select(changes, session.own_notices());
        Ok(event_stream(
            stream::iter([sse::COMMENT])
                .chain(frames)
                .take_until(session.begin_listening().cancelled_owned()),
        ))
    }

    pub(super) fn leave(&self, visit: &Visit<'_>) -> Result<Response, Rejection> {
        self.end_session(self.required_session(visit)?);
        Ok(StatusCode::OK.into_response())
    }

    fn session(&self, visit: &Visit<'_>) -> Result<Option<Arc<Session>>, Rejection> {
        let Some(id) = visit.head.headers.get(SESSION_ID) else { return Ok(None) };
        let ended = || Rejection::new(StatusCode::NOT_FOUND, "this session has ended: initialize again");
        self.sessions.find(visit.agent.record.id, id).ok_or_else(ended).map(Some)
    }

    fn required_session(&self, visit: &Visit<'_>) -> Result<Arc<Session>, Rejection> {
        self.session(visit)?
            .ok_or_else(|| Rejection::new(StatusCode::METHOD_NOT_ALLOWED, "this needs a session"))
    }

    async fn session_or_run(&self, visit: &Visit<'_>) -> Result<(Arc<Session>, Arc<Client>), Rejection> {
        Ok(match self.session(visit)? {
            Some(session) => (session.clone(), session.client()),
            None => {
                let client = Client { folder: self.folder_of(visit).await?, ..Client::default() };
                (self.sessions.for_run(self.gate.run_of(visit.agent.record.id).await), Arc::new(client))
            }
        })
    }

    fn end_session(&self, session: Arc<Session>) {
        self.sessions.close(&session);
        let gate = self.gate.clone();
        // Should this fail, the session's rules match nothing any more, and soon expire.
        self.calls.spawn(async move { gate.end(&session.request).await });
    }
}

/// A call whose questions are put to the client as requests on the call's own stream.
struct InSession {
    call: RunningCall,
    session: Arc<Session>,
}

impl Manner for InSession {
    async fn step(mut self) -> Step<Self> {
        let frame = match self.call.next().await {
            Happening::Frame(frame) | Happening::Waiting(_, frame) => frame,
            Happening::Questions(questions) => self.ask(questions),
            Happening::End(reply) => return Step::End(reply.map(|reply| (self.call.id, reply))),
        };
        Step::More(frame, self)
    }
}

impl InSession {
    fn ask(&self, Questions { asked, mut answer }: Questions) -> Bytes {
        let (mut frames, mut expected) = (Vec::new(), Vec::new());
        for (key, question) in asked.iter() {
            let question = question.to_object().unwrap_or_default();
            let (id, reply) = self.session.expect_reply();
            let mut params = question.object("params");
            // The stateless revision dropped this id, and older clients require it.
            if params.get("url").is_some() && params.get("elicitationId").is_none() {
                params.set("elicitationId", id.clone());
            }
            frames.push(sse::event(&Wire::request(
                &id,
                &question.read::<String>("method").unwrap_or_default(),
                &params,
            )));
            expected.push((key.to_owned(), reply));
        }
        let collect = async move {
            let mut answers = Object::default();
            for (key, reply) in expected {
                match reply.await.ok()? {
                    Ok(result) => answers.push(&key, result),
                    Err(error) => return Some(Err(error)),
                }
            }
            Some(Ok(answers))
        };
        tokio::spawn(async move {
            tokio::select! {
                () = answer.closed() => {}
                collected = collect => drop(collected.map(|collected| answer.send(collected))),
            }
        });
        frames.concat().into()
    }
}
