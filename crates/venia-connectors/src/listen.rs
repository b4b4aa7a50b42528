//! Keeps open the stream on which a server says that something changed.

use std::sync::Arc;
use std::time::Duration;

use hyper::StatusCode;
use serde_json::json;
use tokio::time::sleep;
use venia_mcp::http::{HttpError, HttpPeer};
use venia_mcp::{Json, LookupKind, Object};

use crate::link::{Link, Transport};
use crate::service;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(crate) async fn listen(link: Arc<Link>) {
    if link.is_stateless() {
        return subscribe(&link).await;
    }
    let stream = async {
        if let Transport::Http(peer) = &link.transport {
            follow_stream(&link, peer).await;
        }
        link.listening.notify_waiters();
    };
    let renew_subscriptions = async {
        let followed = link.seat.subscriptions.borrow().clone();
        for uri in followed {
            let _ = link
                .request(
                    LookupKind::Subscription.method(),
                    Object::default().with("uri", Json::of(&uri)),
                    None,
                )
                .await;
        }
    };
    tokio::join!(stream, renew_subscriptions);
}

async fn follow_stream(link: &Arc<Link>, peer: &HttpPeer) {
    let mut pause = FIRST_PAUSE;
    loop {
        match peer.listen(None).await {
            Ok(mut incoming) if incoming.is_stream() => {
                link.listening.notify_waiters();
                if pause > FIRST_PAUSE {
                    note_gap(link);
                }
                while let Ok(Some(message)) = incoming.next().await {
                    link.receive(message, None);
                }
            }
            Err(error @ HttpError::Unreachable(_)) => return link.close(service::fault(error)),
            Err(HttpError::Status { status, .. })
                if status.is_server_error() || status == StatusCode::CONFLICT => {}
            Err(HttpError::Body(_)) => {}
            _ if pause > FIRST_PAUSE => return note_gap(link),
            _ => return,
        }
        sleep(pause).await;
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

async fn subscribe(link: &Arc<Link>) {
    let mut subscriptions = link.seat.subscriptions.subscribe();
    let tells = |list| link.capability(list).is_some_and(|it| it.read("listChanged") == Some(true));
    let [tools, prompts, resources] = ["tools", "prompts", "resources"].map(tells);
    let mut pause = FIRST_PAUSE;
    loop {
        let followed = subscriptions.borrow_and_update().clone();
        let wanted = json!({
            "toolsListChanged": tools,
            "promptsListChanged": prompts,
            "resourcesListChanged": resources,
            "resourceSubscriptions": followed,
        });
        let stream = async {
            if tools || prompts || resources || !followed.is_empty() {
                let params = Object::default().with("notifications", Json::of(&wanted));
                if !matches!(link.request("subscriptions/listen", params, None).await, Ok(Err(_refused))) {
                    return sleep(pause).await;
                }
            }
            link.listening.notify_waiters();
            std::future::pending().await
        };
        tokio::select! {
            () = stream => pause = LONGEST_PAUSE.min(2 * pause),
            _ = subscriptions.changed() => {}
        }
        note_gap(link);
    }
}

/// A notice may have been missed while nobody listened.
fn note_gap(link: &Link) {
    link.tool_notices.send_modify(|count| *count += 1);
}
