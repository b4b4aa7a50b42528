//! One live connection to a server: requests out, and whatever comes back.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{SetOnce, mpsc, oneshot, watch};
use venia_gate::Update;
use venia_mcp::http::HttpPeer;
use venia_mcp::{Json, Message, Object, Reply, RpcError, Wire};

use crate::fault::Undelivered;
use crate::secrets::Secrets;
use crate::{Fault, FaultKind, service};

const CALLS_IN_FLIGHT: usize = 4096;

/// How long a message that expects no reply may take to leave.
const TIME_TO_TELL: Duration = Duration::from_secs(10);

pub(crate) enum Transport {
    /// Lines for a program's input. Its output is fed to [`Link::receive`].
    Pipe(mpsc::Sender<Bytes>),
    Http(Box<HttpPeer>),
}

struct Pending {
    reply: oneshot::Sender<Result<Reply, Fault>>,
    progress: Option<mpsc::Sender<Update>>,
}

pub(crate) struct Link {
    pub(crate) transport: Transport,
    pub(crate) secrets: Secrets,
    /// Counts the times that the server said its tools changed.
    pub(crate) tool_notices: watch::Sender<u64>,
    pub(crate) closed: SetOnce<Fault>,
    last_id: AtomicU64,
    pending: Mutex<HashMap<u64, Pending>>,
}

impl Link {
    pub(crate) fn new(transport: Transport, secrets: Secrets) -> Arc<Self> {
        let (tool_notices, closed, last_id, pending) = Default::default();
        Arc::new(Self { transport, secrets, tool_notices, closed, last_id, pending })
    }

    /// Dropping the future tells the server to stop.
    pub(crate) async fn request(
        self: &Arc<Self>,
        method: &str,
        mut params: Object,
        updates: Option<&mpsc::Sender<Update>>,
    ) -> Result<Reply, Undelivered> {
        // Callers share this link, so their ids and progress tokens give way to ours.
        let number = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let id = Json::of(&number);
        let progress = replace_progress_token(&mut params, &id).and(updates).cloned();
        let reply = self.expect_reply(number, progress)?;
        let _abandonment = Abandonment { link: self, number, may_cancel: method != "initialize" };

        let request = Wire::request(&id, method, &params);
        let reply =
            async { reply.await.unwrap_or_else(|_| Err(self.why_closed())).map_err(Undelivered::Unanswered) };
        let reply = match &self.transport {
            Transport::Pipe(input) => {
                input.send(request.to_line()).await.map_err(|_| Undelivered::LinkLost(self.why_closed()))?;
                reply.await
            }
            Transport::Http(peer) => tokio::select! {
                biased;
                exchanged = service::exchange(self, peer, request, &id, method == "initialize") => exchanged,
                reply = reply => reply,
            },
        };
        if !matches!(reply, Err(Undelivered::Unanswered(_))) {
            self.pending.lock().remove(&number);
        }
        self.without_secrets(reply?)
    }

    pub(crate) fn requests_in_flight(&self) -> usize {
        self.pending.lock().len()
    }

    fn expect_reply(
        &self,
        number: u64,
        progress: Option<mpsc::Sender<Update>>,
    ) -> Result<oneshot::Receiver<Result<Reply, Fault>>, Undelivered> {
        let mut pending = self.pending.lock();
        if let Some(fault) = self.closed.get() {
            return Err(Undelivered::LinkLost(fault.clone()));
        }
        if pending.len() >= CALLS_IN_FLIGHT {
            return Err(Undelivered::NotSent(
                FaultKind::Timeout.because("too many calls are already under way"),
            ));
        }
        let (reply, receiver) = oneshot::channel();
        pending.insert(number, Pending { reply, progress });
        Ok(receiver)
    }

    fn without_secrets(&self, reply: Reply) -> Result<Reply, Undelivered> {
        let hidden = match reply {
            Ok(result) => self.secrets.hide_in(result).map(Ok),
            Err(error) => self.secrets.hide_in(error).map(Err),
        };
        hidden.map_err(|_| Undelivered::Unanswered(FaultKind::Protocol.because("its reply holds its key")))
    }

    /// Sends a message that expects no reply.
    pub(crate) async fn tell(&self, message: Wire) -> Result<(), Fault> {
        match &self.transport {
            Transport::Pipe(input) => input.send(message.to_line()).await.map_err(|_| self.why_closed()),
            Transport::Http(peer) => {
                peer.post(message).await.map(|reply| reply.release()).map_err(service::fault)
            }
        }
    }

    fn tell_later(self: &Arc<Self>, message: Wire) {
        let link = self.clone();
        tokio::spawn(async move { tokio::time::timeout(TIME_TO_TELL, link.tell(message)).await });
    }

    pub(crate) async fn receive(&self, message: Message) {
        match message {
            Message::Response { id, reply } => self.settle(&id, Ok(reply)),
            Message::Notification { method, params } => match &*method {
                "notifications/progress" => self.pass_on_progress(&params).unwrap_or(()),
                "notifications/tools/list_changed" => self.tool_notices.send_modify(|count| *count += 1),
                _ => {}
            },
            Message::Request { id, method, .. } => {
                let reply = match &*method {
                    "ping" => Ok(Json::EMPTY_OBJECT),
                    other => Err(RpcError::method_not_found(other).into()),
                };
                let _ = tokio::time::timeout(TIME_TO_TELL, self.tell(Wire::response(&id, reply))).await;
            }
        }
    }

    /// Progress that the caller is too slow for is dropped: the next report supersedes it.
    fn pass_on_progress(&self, params: &Object) -> Option<()> {
        let updates = self.pending.lock().get(&params.read("progressToken")?)?.progress.clone()?;
        let params = self.secrets.hide_in(params.to_json()).ok()?.to_object().ok()?;
        updates.try_send(Update::Progress(params)).ok()
    }

    pub(crate) fn settle(&self, id: &Json, reply: Result<Reply, Fault>) {
        if let Some(pending) = id.read().ok().and_then(|number| self.pending.lock().remove(&number)) {
            let _caller_is_gone = pending.reply.send(reply);
        }
    }

    /// Takes no more requests. Over HTTP, those under way have their own connections and may yet be answered.
    pub(crate) fn close(&self, fault: Fault) {
        let mut pending = self.pending.lock();
        let _already_closed = self.closed.set(fault);
        if matches!(self.transport, Transport::Pipe(_)) {
            pending.clear();
        }
    }

    fn why_closed(&self) -> Fault {
        self.closed
            .get()
            .cloned()
            .unwrap_or_else(|| FaultKind::Exited.because("it stopped reading its input"))
    }
}

fn replace_progress_token(params: &mut Object, token: &Json) -> Option<()> {
    let meta = params.get("_meta")?.to_object().ok()?;
    meta.get("progressToken")?;
    params.set("_meta", meta.with("progressToken", token.clone()).to_json());
    Some(())
}

/// Cancels a request that is dropped while it is still pending.
struct Abandonment<'a> {
    link: &'a Arc<Link>,
    number: u64,
    may_cancel: bool,
}

impl Drop for Abandonment<'_> {
    fn drop(&mut self) {
        let was_pending = self.link.pending.lock().remove(&self.number).is_some();
        if was_pending && self.may_cancel {
            let params = Object::default().with("requestId", Json::of(&self.number));
            self.link.tell_later(Wire::notification("notifications/cancelled", &params));
        }
    }
}
