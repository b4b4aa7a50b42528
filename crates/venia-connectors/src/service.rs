//! One request over HTTP, and what its response means.

use std::sync::Arc;
use std::time::Duration;

use hyper::{HeaderMap, StatusCode};
use venia_gate::Backchannel;
use venia_mcp::http::{BodyError, HttpError, HttpPeer, Incoming};
use venia_mcp::{Json, Message, Object, Reply, Wire};

use crate::fault::Undelivered;
use crate::link::{Link, Transport};
use crate::{Fault, FaultKind};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The statuses that turn a request away unread. After any other, it may have been acted on.
const TURNED_AWAY: [u16; 12] = [400, 401, 403, 405, 406, 411, 413, 414, 415, 421, 429, 431];

pub(crate) struct Exchange<'a> {
    pub(crate) link: &'a Arc<Link>,
    pub(crate) peer: &'a HttpPeer,
    pub(crate) id: &'a Json,
    pub(crate) back: Option<&'a Backchannel>,
}

impl Exchange<'_> {
    /// `None` if the request was taken, and its reply will come on the link's own stream.
    pub(crate) async fn run(
        self,
        method: &str,
        request: Wire,
        headers: HeaderMap,
    ) -> Option<Result<Reply, Undelivered>> {
        let posted = match method {
            "initialize" => Box::pin(self.peer.open(request)).await,
            _ => self.peer.post(request, headers).await,
        };
        match posted {
            Ok(incoming) if matches!(self.link.transport, Transport::Sse(_)) => {
                incoming.release();
                None
            }
            Ok(incoming) => Some(self.read_reply(incoming).await),
            Err(error) => Some(Box::pin(self.refusal(error)).await),
        }
    }

    async fn read_reply(&self, mut incoming: Incoming) -> Result<Reply, Undelivered> {
        loop {
            let end = match incoming.next().await {
                Ok(Some(Message::Response { id, reply })) if id == *self.id || id == Json::NULL => {
                    incoming.release();
                    return Ok(reply);
                }
                Ok(Some(other)) => {
                    self.link.receive(other, self.back);
                    continue;
                }
                Ok(None) => FaultKind::Protocol.because("the service ended its response with no reply"),
                Err(error @ HttpError::Body(BodyError::Broken(_))) => fault(error),
                Err(error) => return Err(Undelivered::Unanswered(fault(error))),
            };
            incoming = Box::pin(self.resume(&incoming)).await.ok_or(Undelivered::Unanswered(end))?;
        }
    }

    /// Picks a stream up where it broke. This only listens: the request is never sent again.
    async fn resume(&self, broken: &Incoming) -> Option<Incoming> {
        let (last_event, pause) = broken.resume_point().filter(|_| !self.link.is_stateless())?;
        tokio::time::sleep(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE)).await;
        self.peer.listen(Some(&last_event)).await.ok()
    }

    async fn refusal(&self, error: HttpError) -> Result<Reply, Undelivered> {
        let lose_link = |fault: Fault| {
            self.link.close(fault.clone());
            Err(Undelivered::LinkLost(fault))
        };
        let (status, body) = match &error {
            HttpError::Status { status, body } if !is_denial(*status) => (*status, body.clone()),
            HttpError::Status { .. } | HttpError::Access(_) => {
                let fault = fault(error);
                // Listing its tools again shows whether this one call is refused, or the whole key.
                if fault.code == FaultKind::Unauthorized && self.back.is_some() {
                    self.link.tool_notices.send_modify(|count| *count += 1);
                }
                return Err(Undelivered::NotSent(fault));
            }
            HttpError::Unreachable(_) => return lose_link(fault(error)),
            _ => return Err(Undelivered::Unanswered(fault(error))),
        };
        if is_about_session(status) && self.has_forgotten_us().await {
            return lose_link(FaultKind::Unreachable.because("the service ended its session"));
        }
        match Message::parse(body).ok().and_then(|mut messages| messages.pop()) {
            Some(Message::Response { reply: Err(error), .. }) if status.is_client_error() => Ok(Err(error)),
            _ if TURNED_AWAY.contains(&status.as_u16()) => Err(Undelivered::NotSent(fault(error))),
            _ => Err(Undelivered::Unanswered(fault(error))),
        }
    }

    /// Only a ping that fails the same way tells a lost session from an answer to this very request.
    async fn has_forgotten_us(&self) -> bool {
        let ping = Wire::request(&Json::of("venia-ping"), "ping", &Object::default());
        self.peer.has_session()
            && matches!(self.peer.post(ping, HeaderMap::new()).await, Err(HttpError::Status { status, .. }) if is_about_session(status))
    }
}

/// The specification says 404, but many servers say 400.
fn is_about_session(status: StatusCode) -> bool {
    matches!(status, StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST)
}

fn is_denial(status: StatusCode) -> bool {
    matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
}

pub(crate) fn fault(error: HttpError) -> Fault {
    let kind = match &error {
        HttpError::Access(refusal) => {
            return refusal.downcast_ref().cloned().unwrap_or(FaultKind::Unauthorized.because(error));
        }
        HttpError::Status { status, .. } if is_denial(*status) => {
            return FaultKind::Unauthorized.because(format!("the service does not accept its key: {error}"));
        }
        HttpError::Unreachable(_) | HttpError::Body(BodyError::Broken(_)) => FaultKind::Unreachable,
        _ => FaultKind::Protocol,
    };
    kind.because(error)
}
