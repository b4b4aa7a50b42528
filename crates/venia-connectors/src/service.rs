//! Connectors reached over Streamable HTTP.

use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use venia_mcp::http::{BodyError, HttpError, HttpPeer, Incoming};
use venia_mcp::{Json, Message, Object, Reply, Wire};
use venia_store::Service;

use crate::fault::Undelivered;
use crate::link::{Link, Transport};
use crate::secrets::Secrets;
use crate::{Fault, FaultKind, check_service};

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(crate) fn connect(service: &Service, secrets: Secrets) -> Result<Arc<Link>, Fault> {
    let (address, headers) =
        check_service(service).map_err(|problem| FaultKind::Unreachable.because(problem))?;
    Ok(Link::new(Transport::Http(Box::new(HttpPeer::new(address, headers).map_err(fault)?)), secrets))
}

/// Posts a request and reads the response up to its reply.
pub(crate) async fn exchange(
    link: &Link,
    peer: &HttpPeer,
    request: Wire,
    id: &Json,
    opens_session: bool,
) -> Result<Reply, Undelivered> {
    let posted = if opens_session { Box::pin(peer.open(request)).await } else { peer.post(request).await };
    let mut incoming = match posted {
        Ok(incoming) => incoming,
        Err(error) => return Box::pin(refusal(link, peer, error)).await,
    };
    loop {
        let end = match incoming.next().await {
            Ok(Some(Message::Response { id: answered, reply })) if answered == *id => {
                incoming.release();
                return Ok(reply);
            }
            Ok(Some(other)) => {
                Box::pin(link.receive(other)).await;
                continue;
            }
            Ok(None) => FaultKind::Protocol.because("the service ended its response with no reply"),
            Err(error @ HttpError::Body(BodyError::Broken(_))) => fault(error),
            Err(error) => return Err(Undelivered::Unanswered(fault(error))),
        };
        incoming = Box::pin(resume(peer, &incoming)).await.ok_or(Undelivered::Unanswered(end))?;
    }
}

/// Picks a stream up where it broke. This only listens: the request is never sent again.
async fn resume(peer: &HttpPeer, broken: &Incoming) -> Option<Incoming> {
    let (last_event, pause) = broken.resume_point()?;
    tokio::time::sleep(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE)).await;
    peer.listen(Some(&last_event)).await.ok()
}

async fn refusal(link: &Link, peer: &HttpPeer, error: HttpError) -> Result<Reply, Undelivered> {
    let lose_link = |fault: Fault| {
        link.close(fault.clone());
        Err(Undelivered::LinkLost(fault))
    };
    let (status, body) = match &error {
        HttpError::Status { status, body } => (*status, body.clone()),
        HttpError::Unreachable(_) => return lose_link(fault(error)),
        _ => return Err(Undelivered::Unanswered(fault(error))),
    };
    if is_denial(status) {
        return Err(Undelivered::NotSent(fault(error)));
    }
    if has_forgotten_us(peer, status).await {
        return lose_link(FaultKind::Unreachable.because("the service ended its session"));
    }
    if status.is_server_error() {
        return Err(Undelivered::Unanswered(fault(error)));
    }
    match Message::parse(body).ok().and_then(|mut messages| messages.pop()) {
        Some(Message::Response { reply: Err(error), .. }) => Ok(Err(error)),
        _ => Err(Undelivered::NotSent(fault(error))),
    }
}

/// The specification says 404, but many servers say 400. A ping tells that from a bad request.
async fn has_forgotten_us(peer: &HttpPeer, status: StatusCode) -> bool {
    match status {
        _ if !peer.has_session() => false,
        StatusCode::NOT_FOUND => true,
        StatusCode::BAD_REQUEST => {
            let ping = Wire::request(&Json::of("venia-ping"), "ping", &Object::default());
            matches!(peer.post(ping).await, Err(HttpError::Status { status, .. }) if status.is_client_error())
        }
        _ => false,
    }
}

/// Hears what the server says of its own accord, for as long as it offers a stream for that.
pub(crate) async fn listen(link: &Link, peer: &HttpPeer, mut opened: Result<Incoming, HttpError>) {
    let mut pause = Duration::from_secs(1);
    loop {
        match opened {
            Ok(mut incoming) => {
                while let Ok(Some(message)) = incoming.next().await {
                    link.receive(message).await;
                }
            }
            Err(HttpError::Status { status, .. })
                if !status.is_server_error() && status != StatusCode::CONFLICT =>
            {
                return;
            }
            Err(error @ HttpError::Unreachable(_)) => return link.close(fault(error)),
            Err(_) => {}
        }
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(2 * pause);
        opened = peer.listen(None).await;
        // A notice may have been missed while nobody listened.
        link.tool_notices.send_modify(|count| *count += 1);
    }
}

fn is_denial(status: StatusCode) -> bool {
    matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
}

pub(crate) fn fault(error: HttpError) -> Fault {
    let kind = match &error {
        HttpError::Status { status, .. } if is_denial(*status) => FaultKind::Unauthorized,
        HttpError::Unreachable(_) | HttpError::Body(BodyError::Broken(_)) => FaultKind::Unreachable,
        _ => FaultKind::Protocol,
    };
    kind.because(error)
}
