//! A tool call as its client sees it: a plain reply if it is quick, and a lively stream if it is not.

use std::sync::Arc;
use std::time::Duration;

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use hyper::StatusCode;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use venia_gate::{Agent, Caller, Update};
use venia_mcp::{Json, Object, Reply, RpcError, ToolCall, Wire, sse};

use super::responses::{event_stream, one_message};
use super::sessions::Session;
use super::{Answer, Endpoint, patience};

pub(super) const HEARTBEAT: Duration = Duration::from_secs(10);

const QUEUED_UPDATES: usize = 64;

pub(super) struct RunningCall {
    id: Json,
    progress_token: Option<Json>,
    /// Gives `None` if the client cancelled, and so expects no reply.
    reply: JoinHandle<Option<Reply>>,
    updates: mpsc::Receiver<Update>,
    is_waiting: bool,
    /// How many progress reports were ours. Progress must rise, so the connector's own start above them.
    heartbeats: u32,
}

enum Step {
    Frame(Bytes),
    End(Option<Wire>),
}

impl Endpoint {
    /// The call runs in its own task: a client that drops its connection must not cut a change in half.
    pub(super) fn start_call(
        &self,
        agent: &Agent,
        session: &Arc<Session>,
        id: Json,
        call: ToolCall,
    ) -> Answer {
        let Some(seat) = session.seat_call(id.clone()) else {
            let busy = RpcError::new(RpcError::INTERNAL, "too many calls are under way in this session");
            return Answer::Now(Wire::response(&id, Err(busy.into())));
        };
        let progress_token = call.progress_token();
        let patience = patience::of(agent, session.request.client(), progress_token.is_some());
        let (sender, updates) = mpsc::channel(QUEUED_UPDATES);
        let caller = Caller {
            request: session.request.clone(),
            patient_until: patience.map(|patience| Instant::now() + patience),
            cancel: seat.cancel.clone(),
            updates: sender,
        };
        let (gate, stop) = (self.gate.clone(), self.stop.clone());
        let reply = self.tasks.spawn(async move {
            let reply = gate.call(call, caller).await;
            (!seat.cancel.is_cancelled() || stop.is_cancelled()).then_some(reply)
        });
        Answer::Later(RunningCall { id, progress_token, reply, updates, is_waiting: false, heartbeats: 0 })
    }
}

impl RunningCall {
    pub(super) async fn respond(mut self, may_stream: bool) -> Response {
        loop {
            match self.step().await {
                Step::End(Some(reply)) => return one_message(reply),
                Step::End(None) => return StatusCode::ACCEPTED.into_response(),
                Step::Frame(first) if may_stream => {
                    return event_stream(stream::iter([first]).chain(self.into_events()));
                }
                Step::Frame(_) => {}
            }
        }
    }

    pub(super) fn into_events(self) -> impl Stream<Item = Bytes> + Send {
        stream::unfold(Some(self), |call| async move {
            let mut call = call?;
            match call.step().await {
                Step::Frame(frame) => Some((frame, Some(call))),
                Step::End(reply) => Some((sse::event(&reply?), None)),
            }
        })
    }

    async fn step(&mut self) -> Step {
        tokio::select! {
            biased;
            Some(update) = self.updates.recv() => Step::Frame(match update {
                Update::Progress(report) => self.progress(report),
                Update::Waiting | Update::Allowed => {
                    self.is_waiting = matches!(update, Update::Waiting);
                    self.heartbeat()
                }
            }),
            reply = &mut self.reply => {
                let crashed = |_| Some(Err(RpcError::new(RpcError::INTERNAL, "Venia failed: the outcome is unknown").into()));
                Step::End(reply.unwrap_or_else(crashed).map(|reply| Wire::response(&self.id, reply)))
            }
            () = sleep(HEARTBEAT) => Step::Frame(self.heartbeat()),
        }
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
