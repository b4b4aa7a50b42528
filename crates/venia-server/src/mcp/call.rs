//! A request as its client sees it: a plain reply if it is quick, and a lively stream if it is not.

use std::sync::Arc;
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use hyper::StatusCode;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use venia_gate::{Caller, Client, Questions, Update};
use venia_mcp::{ClientRequest, Json, Object, Reply, RpcError, Wire, sse};
use venia_store::Id;

use super::Endpoint;
use super::responses::{event_stream, one_message};
use super::sessions::Seat;

pub(super) const HEARTBEAT: Duration = Duration::from_secs(10);

const QUEUED_UPDATES: usize = 64;

pub(super) fn severity(level: &str) -> Option<usize> {
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]
        .iter()
        .position(|it| *it == level)
}

pub(super) struct RunningCall {
    pub(super) id: Json,
    progress_token: Option<Json>,
    /// Of the log messages that the client wants, if it wants any.
    least_severity: Option<usize>,
    /// Gives `None` if the client cancelled, and so expects no reply.
    reply: JoinHandle<Option<Reply>>,
    updates: mpsc::Receiver<Update>,
    pub(super) is_waiting: bool,
    /// How many progress reports were ours. Progress must rise, so the connector's own start above them.
    heartbeats: u32,
}

pub(super) enum Happening {
    Frame(Bytes),
    /// It has begun to wait on this card, and the frame says so.
    Waiting(Id, Bytes),
    Questions(Questions),
    End(Option<Reply>),
}

pub(super) enum Step<M> {
    More(Bytes, M),
    /// The request's id and its reply, unless none is due.
    End(Option<(Json, Reply)>),
}

/// How a revision presents what happens to a call.
pub(super) trait Manner: Sized + Send + 'static {
    fn step(self) -> impl Future<Output = Step<Self>> + Send;

    fn status_of(_error: &Json) -> StatusCode {
        StatusCode::OK
    }

    async fn respond(mut self, may_stream: bool) -> Response {
        loop {
            self = match self.step().await {
                Step::End(None) => return StatusCode::ACCEPTED.into_response(),
                Step::End(Some((id, reply))) => {
                    let status = reply.as_ref().err().map_or(StatusCode::OK, Self::status_of);
                    return (status, one_message(Wire::response(&id, reply))).into_response();
                }
                Step::More(first, rest) if may_stream => {
                    return event_stream(stream::iter([first]).chain(rest.into_events()));
                }
                Step::More(_, rest) => rest,
            };
        }
    }

    fn into_events(self) -> impl Stream<Item = Bytes> + Send {
        stream::unfold(Some(self), |rest| async move {
            match rest?.step().await {
                Step::More(frame, rest) => Some((frame, Some(rest))),
                Step::End(end) => end.map(|(id, reply)| (sse::event(&Wire::response(&id, reply)), None)),
            }
        })
    }
}

impl Endpoint {
    /// The call runs in its own task: a client that drops its connection must not cut a change in half.
    pub(super) fn start(
        &self,
        request: ClientRequest,
        seat: Seat,
        client: Arc<Client>,
        patience: Option<Duration>,
    ) -> RunningCall {
        let (sender, updates) = mpsc::channel(QUEUED_UPDATES);
        let patient_until = patience.map(|patience| Instant::now() + patience);
        let caller = Caller {
            request: seat.request(),
            client,
            patient_until,
            cancel: seat.cancel.clone(),
            updates: sender,
        };
        let (gate, stop) = (self.gate.clone(), self.stop.clone());
        let reply = self.calls.spawn(async move {
            let reply = gate.serve(request, &caller).await;
            drop(seat);
            (!caller.cancel.is_cancelled() || stop.is_cancelled()).then_some(reply)
        });
        RunningCall {
            id: Json::NULL,
            progress_token: None,
            least_severity: None,
            reply,
            updates,
            is_waiting: false,
            heartbeats: 0,
        }
    }
}

impl RunningCall {
    /// Names the request that is listening now. A stateless call is taken up by one after another.
    pub(super) fn answer_to(
        &mut self,
        id: Json,
        progress_token: Option<Json>,
        least_severity: Option<usize>,
    ) {
        (self.id, self.progress_token, self.least_severity) = (id, progress_token, least_severity);
    }

    pub(super) async fn next(&mut self) -> Happening {
        loop {
            let update = tokio::select! {
                biased;
                Some(update) = self.updates.recv() => update,
                reply = &mut self.reply => {
                    let crashed = RpcError::new(RpcError::INTERNAL, "Venia failed: the outcome is unknown");
                    return Happening::End(reply.unwrap_or_else(|_| Some(Err(crashed.into()))));
                }
                () = sleep(HEARTBEAT) => return Happening::Frame(self.heartbeat()),
            };
            return match update {
                Update::Waiting(card) => {
                    self.is_waiting = true;
                    Happening::Waiting(card, self.heartbeat())
                }
                Update::Allowed => {
                    self.is_waiting = false;
                    continue;
                }
                Update::Progress(report) => Happening::Frame(self.progress(report)),
                Update::Log(message) if self.wants(&message) => {
                    Happening::Frame(sse::event(&Wire::notification("notifications/message", &message)))
                }
                Update::Log(_) => continue,
                Update::Questions(questions) => Happening::Questions(questions),
            };
        }
    }

    fn wants(&self, message: &Object) -> bool {
        self.least_severity.is_some()
            && message.read::<String>("level").as_deref().and_then(severity) >= self.least_severity
    }

    /// Only a wait for the owner is reported as progress: a silent connector should look silent.
    fn heartbeat(&mut self) -> Bytes {
        if !self.is_waiting {
            return sse::COMMENT;
        }
        let report = Object::default().with("message", Json::of("Waiting for the owner's OK"));
        let frame = self.notify(report.with("progress", Json::of(&self.heartbeats)));
        self.heartbeats += 1;
        frame
    }

    fn progress(&self, mut report: Object) -> Bytes {
        for key in ["progress", "total"] {
            if let Some(value) = report.read::<f64>(key).filter(|_| self.heartbeats > 0) {
                report.set(key, Json::of(&(value + f64::from(self.heartbeats))));
            }
        }
        self.notify(report)
    }

    fn notify(&self, report: Object) -> Bytes {
        let Some(token) = self.progress_token.clone() else { return sse::COMMENT };
        sse::event(&Wire::notification("notifications/progress", &report.with("progressToken", token)))
    }
}
