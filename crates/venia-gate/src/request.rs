//! Who is asking, and how to reach them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use venia_mcp::Object;
use venia_store::{Id, Ownership, Store};

/// Calls with no session belong to one request until this long passes without any.
const RUN_GAP: Duration = Duration::from_secs(10 * 60);

/// The work that one MCP session, or one run of calls with no session, asks for.
#[derive(Debug)]
pub struct Request {
    pub(crate) id: Id,
    pub(crate) agent: Id,
    pub(crate) client: Option<String>,
    has_session: bool,
    revealed: AtomicBool,
}

impl Request {
    /// `client` is the calling program's own name for itself.
    pub fn in_session(agent: Id, client: Option<String>) -> Self {
        Self { id: Id::random(), agent, client, has_session: true, revealed: false.into() }
    }

    fn in_run(agent: Id, revealed: bool) -> Self {
        Self { id: Id::random(), agent, client: None, has_session: false, revealed: revealed.into() }
    }

    pub fn agent(&self) -> Id {
        self.agent
    }

    pub fn client(&self) -> Option<&str> {
        self.client.as_deref()
    }

    /// After a secret was revealed, rules that loosen are paused.
    pub(crate) fn has_seen_secret(&self) -> bool {
        self.revealed.load(Ordering::SeqCst)
    }
}

/// News for the caller before the reply.
#[derive(Debug)]
pub enum Update {
    /// The call now waits on a card.
    Waiting,
    /// The owner allowed it.
    Allowed,
    /// The `params` of the connector's progress notification.
    Progress(Object),
}

pub struct Caller {
    pub request: Arc<Request>,
    /// When to tell the caller that the call is pending, if it still is, rather than let it give up.
    pub patient_until: Option<Instant>,
    pub cancel: CancellationToken,
    /// Dropping the receiver means that the caller is gone.
    pub updates: mpsc::Sender<Update>,
}

impl Caller {
    pub(crate) fn has_left(&self) -> bool {
        self.cancel.is_cancelled() || self.updates.is_closed()
    }

    pub(crate) async fn leaves(&self) {
        self.cancel.run_until_cancelled(self.updates.closed()).await;
    }
}

/// Each agent's present run of calls with no session.
pub(crate) struct Runs {
    store: Store,
    present: Mutex<HashMap<Id, (Arc<Request>, Instant)>>,
}

impl Runs {
    /// A session dies with the server, but a run goes on, and so must its pause.
    pub(crate) async fn resume(store: Store) -> venia_store::Result<Self> {
        let paused = store.paused_runs().await?.into_iter();
        let present = paused.map(|agent| (agent, (Arc::new(Request::in_run(agent, true)), Instant::now())));
        Ok(Self { present: Mutex::new(present.collect()), store })
    }

    pub(crate) async fn join(&self, agent: Id) -> Arc<Request> {
        let now = Instant::now();
        let (request, ended) = {
            let mut present = self.present.lock();
            let (request, ended) = match present.remove(&agent) {
                Some((request, last_call)) if now - last_call < RUN_GAP => (request, None),
                ended => (Arc::new(Request::in_run(agent, false)), ended),
            };
            present.insert(agent, (request.clone(), now));
            (request, ended)
        };
        if ended.is_some_and(|(request, _)| request.has_seen_secret()) {
            // A mark left behind only makes the next start stricter.
            let _ = self.store.end_paused_run(agent).await;
        }
        request
    }

    pub(crate) async fn note_secret(
        &self,
        request: &Request,
        ownership: Ownership,
    ) -> venia_store::Result<()> {
        request.revealed.store(true, Ordering::SeqCst);
        if request.has_session { Ok(()) } else { self.store.pause_run(ownership, request.agent).await }
    }
}
