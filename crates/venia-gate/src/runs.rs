//! Calls that come with no session.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use venia_store::{Id, Ownership, Store};

use crate::Request;

/// They belong to one request until this long passes without any.
const RUN_GAP: Duration = Duration::from_secs(10 * 60);

fn in_run(agent: Id, revealed: bool) -> Request {
    Request { has_session: false, revealed: revealed.into(), ..Request::in_session(agent) }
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
        let present = paused.map(|agent| (agent, (Arc::new(in_run(agent, true)), Instant::now())));
        Ok(Self { present: Mutex::new(present.collect()), store })
    }

    pub(crate) async fn join(&self, agent: Id) -> Arc<Request> {
        let now = Instant::now();
        let (request, ended) = {
            let mut present = self.present.lock();
            let (request, ended) = match present.remove(&agent) {
                Some((request, last_call)) if now - last_call < RUN_GAP => (request, None),
                ended => (Arc::new(in_run(agent, false)), ended),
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
