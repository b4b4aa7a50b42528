//! Services that answer everything on one long connection: HTTP+SSE and WebSocket.

use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use hyper::HeaderMap;
use hyper::header::{self, HeaderValue};
use hyper_util::rt::TokioIo;
use tokio::sync::mpsc;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Message as Frame, Role, WebSocketConfig};
use venia_mcp::http::HttpPeer;
use venia_mcp::limits::CONNECTOR_MESSAGE;

use crate::link::{Link, QUEUED_MESSAGES, Seat, Transport};
use crate::secrets::Secrets;
use crate::service::fault;
use crate::{Fault, FaultKind};

pub(crate) async fn event_stream(
    seat: &Arc<Seat>,
    peer: HttpPeer,
    secrets: &Secrets,
) -> Result<Arc<Link>, Fault> {
    let mut stream = peer.open_event_stream().await.map_err(fault)?;
    let link = Link::new(seat, Transport::Sse(Box::new(peer)), secrets);
    let reader = link.clone();
    Ok(served_by(link, async move {
        while let Some(message) = stream.next().await.map_err(fault)? {
            reader.receive(message, None);
        }
        Ok(())
    }))
}

pub(crate) async fn web_socket(
    seat: &Arc<Seat>,
    peer: HttpPeer,
    secrets: &Secrets,
) -> Result<Arc<Link>, Fault> {
    let broken = |error| FaultKind::Unreachable.because(format!("the connection broke: {error}"));
    let key = HeaderValue::try_from(generate_key()).expect("base64 makes a header");
    let fixed = [
        (header::CONNECTION, "Upgrade"),
        (header::UPGRADE, "websocket"),
        (header::SEC_WEBSOCKET_VERSION, "13"),
        (header::SEC_WEBSOCKET_PROTOCOL, "mcp"),
    ];
    let mut headers =
        HeaderMap::from_iter(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
    headers.insert(header::SEC_WEBSOCKET_KEY, key);
    let socket = TokioIo::new(peer.upgrade(headers).await.map_err(fault)?);
    let limits = WebSocketConfig::default()
        .max_message_size(Some(CONNECTOR_MESSAGE))
        .max_frame_size(Some(CONNECTOR_MESSAGE));
    let (mut sink, mut frames) =
        WebSocketStream::from_raw_socket(socket, Role::Client, Some(limits)).await.split();

    let (output, mut queue) = mpsc::channel(QUEUED_MESSAGES);
    let link = Link::new(seat, Transport::WebSocket(output), secrets);
    let reader = link.clone();
    let writing = async move {
        while let Some(line) = queue.recv().await {
            sink.send(Frame::text(String::from_utf8_lossy(line.trim_ascii_end()).into_owned())).await?;
        }
        Ok(())
    };
    let reading = async move {
        while let Some(frame) = frames.next().await.transpose()? {
            if frame.is_text() || frame.is_binary() {
                reader.receive_bytes(frame.into_data());
            }
        }
        Ok(())
    };
    Ok(served_by(link, async move {
        let ended: Result<(), tokio_tungstenite::tungstenite::Error> = tokio::select! {
            ended = writing => ended,
            ended = reading => ended,
        };
        ended.map_err(broken)
    }))
}

/// The link and its connection end together.
fn served_by(
    link: Arc<Link>,
    connection: impl Future<Output = Result<(), Fault>> + Send + 'static,
) -> Arc<Link> {
    let served = link.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = served.closed.wait() => {}
            ended = connection => served.close(ended.err().unwrap_or(FaultKind::Unreachable.because("the service closed the connection"))),
        }
    });
    link
}
