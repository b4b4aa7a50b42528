//! One live connection to a server, and the requests that go out on it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use hyper::HeaderMap;
use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore, SetOnce, mpsc, oneshot, watch};
use venia_gate::{Backchannel, Instance, Registry};
use venia_mcp::http::HttpPeer;
use venia_mcp::http::mirror::{self, Mark};
use venia_mcp::{Capabilities, Json, Listing, Object, Reply, Revision, Wire, stateless};
use venia_store::Id;

use crate::borrowed::Loan;
use crate::fault::Undelivered;
use crate::last_words::LastWords;
use crate::secrets::Secrets;
use crate::{Fault, FaultKind, service};

const CALLS_IN_FLIGHT: usize = 4096;
const QUESTIONS_IN_FLIGHT: usize = 64;
pub(crate) const QUEUED_MESSAGES: usize = 64;

/// How long a server may go on with a call that it was told to stop.
pub(crate) const AFTERLIFE: Duration = Duration::from_secs(2 * 60);

/// How long a message that expects no reply may take to leave.
const TIME_TO_TELL: Duration = Duration::from_secs(10);

/// Except over `Http`, what comes back is fed to [`Link::receive`] by the transport's own task.
pub(crate) enum Transport {
    Stdio(mpsc::Sender<Bytes>),
    WebSocket(mpsc::Sender<Bytes>),
    Http(Box<HttpPeer>),
    Sse(Box<HttpPeer>),
    Borrowed(Loan),
}

/// What outlasts a link: whose it is, and what a new one must take up again.
pub(crate) struct Seat {
    pub(crate) instance: Instance,
    pub(crate) registry: Arc<Registry>,
    /// The folder of the project that this copy serves.
    pub(crate) folder: Option<PathBuf>,
    /// Its arguments name the folders that it may use. Some servers let roots replace those.
    pub(crate) has_own_folders: bool,
    pub(crate) listings: Mutex<HashMap<Listing, Arc<[Object]>>>,
    pub(crate) subscriptions: watch::Sender<BTreeSet<String>>,
}

impl Seat {
    pub(crate) fn root(&self) -> Option<&Path> {
        self.folder.as_deref().filter(|_| !self.has_own_folders)
    }
}

/// The call that a request is made for.
#[derive(Clone, Copy)]
pub(crate) struct Errand<'a> {
    pub(crate) back: &'a Backchannel,
    pub(crate) marks: &'a [Mark],
}

pub(crate) struct Pending {
    reply: oneshot::Sender<Result<Reply, Fault>>,
    pub(crate) back: Option<Backchannel>,
}

pub(crate) struct Link {
    pub(crate) seat: Arc<Seat>,
    pub(crate) transport: Transport,
    pub(crate) secrets: Secrets,
    /// The revision and the server's capabilities, once it has been greeted.
    pub(crate) terms: OnceLock<(Revision, Object)>,
    /// Counts the times that the server said its tools changed.
    pub(crate) tool_notices: watch::Sender<u64>,
    /// The stream of notices is open, or never will be.
    pub(crate) listening: Notify,
    pub(crate) last_words: LastWords,
    pub(crate) closed: SetOnce<Fault>,
    pub(crate) pending: Mutex<HashMap<u64, Pending>>,
    /// Calls that were given up and never answered: whose they were, and since when.
    pub(crate) abandoned: Mutex<HashMap<u64, (Id, Instant)>>,
    pub(crate) questions: Arc<Semaphore>,
    last_id: AtomicU64,
}

impl Link {
    pub(crate) fn new(seat: &Arc<Seat>, transport: Transport, secrets: &Secrets) -> Arc<Self> {
        let (terms, tool_notices, listening, last_words, closed, pending, abandoned, last_id) =
            Default::default();
        let (seat, secrets, questions) =
            (seat.clone(), secrets.clone(), Arc::new(Semaphore::new(QUESTIONS_IN_FLIGHT)));
        Arc::new(Self {
            seat,
            transport,
            secrets,
            terms,
            tool_notices,
            listening,
            last_words,
            closed,
            pending,
            abandoned,
            questions,
            last_id,
        })
    }

    pub(crate) fn is_stateless(&self) -> bool {
        self.terms.get().is_some_and(|(revision, _)| *revision == Revision::STATELESS)
    }

    /// What the server declared under `name`, if it did.
    pub(crate) fn capability(&self, name: &str) -> Option<Object> {
        self.terms.get()?.1.get(name)?.to_object().ok()
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.pending.lock().values().any(|pending| pending.back.is_some())
    }

    /// Dropping the future tells the server to stop.
    pub(crate) async fn request(
        self: &Arc<Self>,
        method: &str,
        mut params: Object,
        errand: Option<Errand<'_>>,
    ) -> Result<Reply, Undelivered> {
        // Callers share this link, so their ids and progress tokens give way to ours.
        let number = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let id = Json::of(&number);
        replace_progress_token(&mut params, &id);
        let is_stateless = self.is_stateless() || method == "server/discover";
        let headers =
            if is_stateless { self.introduce(method, &mut params, errand) } else { HeaderMap::new() };
        let back = errand.map(|errand| errand.back);
        let reply = self.expect_reply(number, back.cloned())?;
        let hanging_up_cancels = is_stateless && matches!(self.transport, Transport::Http(_));
        let _abandonment =
            Abandonment { link: self, number, tells: self.terms.get().is_some() && !hanging_up_cancels };

        let request = Wire::request(&id, method, &params);
        let reply =
            async { reply.await.unwrap_or_else(|_| Err(self.why_closed())).map_err(Undelivered::Unanswered) };
        let reply = match &self.transport {
            Transport::Stdio(output) | Transport::WebSocket(output) => {
                output.send(request.to_line()).await.map_err(|_| Undelivered::LinkLost(self.why_closed()))?;
                reply.await
            }
            Transport::Http(peer) | Transport::Sse(peer) => {
                let exchange = service::Exchange { link: self, peer, id: &id, back };
                tokio::select! {
                    biased;
                    Some(exchanged) = exchange.run(method, request, headers) => exchanged,
                    reply = reply => reply,
                }
            }
            Transport::Borrowed(loan) => Box::pin(loan.request(method, &params, back)).await,
        };
        if !matches!(reply, Err(Undelivered::Unanswered(_))) {
            self.pending.lock().remove(&number);
        }
        self.without_secrets(reply?)
    }

    /// Says who is asking, in the stateless revision's way, and returns the headers that go with that.
    fn introduce(&self, method: &str, params: &mut Object, errand: Option<Errand<'_>>) -> HeaderMap {
        let client = errand.map(|errand| errand.back.client());
        let capabilities = client.map(|client| client.capabilities).unwrap_or_default();
        let capabilities =
            Capabilities { roots: capabilities.roots || self.seat.root().is_some(), ..capabilities };
        stateless::introduce(params, &capabilities, client.and_then(|client| client.log_level.as_deref()));
        mirror::headers(
            Revision::STATELESS.as_str(),
            method,
            params,
            errand.map_or(&[], |errand| errand.marks),
        )
    }

    fn expect_reply(
        &self,
        number: u64,
        back: Option<Backchannel>,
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
        pending.insert(number, Pending { reply, back });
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
        let sent = async {
            match &self.transport {
                Transport::Stdio(output) | Transport::WebSocket(output) => {
                    output.send(message.to_line()).await.map_err(|_| self.why_closed())
                }
                Transport::Http(peer) | Transport::Sse(peer) => peer
                    .post(message, HeaderMap::new())
                    .await
                    .map(|reply| reply.release())
                    .map_err(service::fault),
                Transport::Borrowed(_) => Ok(()),
            }
        };
        let too_slow = |_| FaultKind::Timeout.because("it does not take messages");
        tokio::time::timeout(TIME_TO_TELL, sent).await.map_err(too_slow)?
    }

    pub(crate) fn settle(&self, id: &Json, reply: Result<Reply, Fault>) {
        let Ok(number) = id.read() else { return };
        match self.pending.lock().remove(&number) {
            Some(pending) => drop(pending.reply.send(reply)),
            None => drop(self.abandoned.lock().remove(&number)),
        }
    }

    /// Takes no more requests. Those that have a connection of their own may yet be answered.
    pub(crate) fn close(&self, fault: Fault) {
        let mut pending = self.pending.lock();
        let _already_closed = self.closed.set(fault);
        if !matches!(self.transport, Transport::Http(_)) {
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

fn replace_progress_token(params: &mut Object, token: &Json) {
    let meta = params.object("_meta");
    if meta.get("progressToken").is_some() {
        params.set("_meta", meta.with("progressToken", token.clone()).to_json());
    }
}

/// Cancels a request that is dropped while it is still pending.
struct Abandonment<'a> {
    link: &'a Arc<Link>,
    number: u64,
    tells: bool,
}

impl Drop for Abandonment<'_> {
    fn drop(&mut self) {
        let Some(pending) = self.link.pending.lock().remove(&self.number) else { return };
        if let Some(back) = pending.back {
            let mut abandoned = self.link.abandoned.lock();
            abandoned.retain(|_, (_, since)| since.elapsed() < AFTERLIFE);
            abandoned.insert(self.number, (back.origin(), Instant::now()));
        }
        if self.tells {
            let (link, params) =
                (self.link.clone(), Object::default().with("requestId", Json::of(&self.number)));
            tokio::spawn(
                async move { link.tell(Wire::notification("notifications/cancelled", &params)).await },
            );
        }
    }
}
