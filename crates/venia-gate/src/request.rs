//! Who is asking, and how to reach them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use venia_mcp::{Capabilities, Json, Object, RpcError};
use venia_store::Id;

use crate::Instance;

/// The work that one MCP session, or one run of calls with no session, asks for.
#[derive(Debug)]
pub struct Request {
    pub(crate) id: Id,
    pub(crate) agent: Id,
    pub(crate) has_session: bool,
    pub(crate) revealed: AtomicBool,
    /// The client's roots, once it has told them.
    pub(crate) roots: Mutex<Option<Arc<[PathBuf]>>>,
    /// The resources that it follows, and what it calls each.
    pub(crate) subscriptions: Mutex<HashMap<(Instance, String), String>>,
}

impl Request {
    pub fn in_session(agent: Id) -> Self {
        let (revealed, roots, subscriptions) = Default::default();
        Self { id: Id::random(), agent, has_session: true, revealed, roots, subscriptions }
    }

    pub fn agent(&self) -> Id {
        self.agent
    }

    pub fn forget_roots(&self) {
        self.roots.lock().take();
    }

    /// After a secret was revealed, rules that loosen are paused.
    pub(crate) fn has_seen_secret(&self) -> bool {
        self.revealed.load(Ordering::SeqCst)
    }
}

/// The program that is calling, as it describes itself.
#[derive(Clone, Debug, Default)]
pub struct Client {
    pub name: Option<String>,
    pub capabilities: Capabilities,
    /// Of the stateless revision: it can be asked nothing while it waits for a list.
    pub is_stateless: bool,
    /// The least severe log messages that it wants, if it said so.
    pub log_level: Option<String>,
    /// Where it works, if that is known without asking for its roots.
    pub folder: Option<PathBuf>,
}

/// News for the caller before the reply.
#[derive(Debug)]
pub enum Update {
    /// The call now waits on this card.
    Waiting(Id),
    /// The owner allowed it.
    Allowed,
    /// The `params` of the connector's progress notification.
    Progress(Object),
    /// The `params` of the connector's log message.
    Log(Object),
    Questions(Questions),
}

/// What the client must answer before its request can go on.
#[derive(Debug)]
pub struct Questions {
    /// Each with a `method` and `params`, by key.
    pub asked: Object,
    /// Takes the results under the same keys, or the client's error.
    pub answer: oneshot::Sender<Result<Object, Json>>,
}

#[derive(Clone)]
pub struct Caller {
    pub request: Arc<Request>,
    pub client: Arc<Client>,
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

    pub(crate) async fn ask(&self, asked: Object) -> Result<Object, Json> {
        let (answer, answered) = oneshot::channel();
        let _heard_or_dropped = self.updates.send(Update::Questions(Questions { asked, answer })).await;
        let answered = self.cancel.run_until_cancelled(answered).await.and_then(Result::ok);
        answered.unwrap_or_else(|| Err(RpcError::new(RpcError::STOPPED, "the client did not answer").into()))
    }
}
