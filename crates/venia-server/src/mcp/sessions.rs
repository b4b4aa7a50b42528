//! Clients' sessions, and the calls under way in each.

use std::collections::HashMap;
use std::sync::Arc;

use hyper::header::HeaderValue;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use venia_gate::Request;
use venia_mcp::Json;
use venia_store::{Id, random_secret};

/// Many clients never end a session. Past this number, the one least recently used makes way.
const SESSIONS_PER_AGENT: usize = 1024;

const CALLS_PER_SESSION: usize = 2048;

pub(super) struct Session {
    pub(super) id: HeaderValue,
    pub(super) request: Arc<Request>,
    closed: CancellationToken,
    activity: Mutex<Activity>,
}

struct Activity {
    last_used: Instant,
    last_call: u64,
    /// By a number of our own: with no session, two clients may well use the same id.
    calls: HashMap<u64, (Json, CancellationToken)>,
    listener: Option<CancellationToken>,
}

/// A call's place in its session, given up when this is dropped.
pub(super) struct Seat {
    session: Arc<Session>,
    number: u64,
    pub(super) cancel: CancellationToken,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.session.activity.lock().calls.remove(&self.number);
    }
}

impl Session {
    fn new(request: Arc<Request>, closed: CancellationToken) -> Arc<Self> {
        let id = HeaderValue::try_from(&random_secret()[..32]).expect("hex digits make a header");
        let activity =
            Activity { last_used: Instant::now(), last_call: 0, calls: HashMap::new(), listener: None };
        Arc::new(Self { id, request, closed, activity: Mutex::new(activity) })
    }

    /// `None` if the session has too many calls under way.
    pub(super) fn seat_call(self: &Arc<Self>, id: Json) -> Option<Seat> {
        let mut activity = self.activity.lock();
        if activity.calls.len() >= CALLS_PER_SESSION {
            return None;
        }
        activity.last_call += 1;
        let (number, cancel) = (activity.last_call, self.closed.child_token());
        activity.calls.insert(number, (id, cancel.clone()));
        Some(Seat { session: self.clone(), number, cancel })
    }

    pub(super) fn cancel(&self, id: &Json) {
        self.activity
            .lock()
            .calls
            .values()
            .filter(|(call, _)| call == id)
            .for_each(|(_, cancel)| cancel.cancel());
    }

    /// A session has one stream of notices. The token tells when this one is replaced or ended.
    pub(super) fn begin_listening(&self) -> CancellationToken {
        let listener = self.closed.child_token();
        self.activity.lock().listener.replace(listener.clone()).inspect(|earlier| earlier.cancel());
        listener
    }

    /// The least of these is the first to make way.
    fn claim_to_stay(&self) -> (bool, Instant) {
        let activity = self.activity.lock();
        (!activity.calls.is_empty(), activity.last_used)
    }
}

#[derive(Default)]
struct AgentSessions {
    by_id: HashMap<HeaderValue, Arc<Session>>,
    /// Stands in for a session when calls come without one.
    run: Option<Arc<Session>>,
}

pub(super) struct Sessions {
    by_agent: Mutex<HashMap<Id, AgentSessions>>,
    stop: CancellationToken,
}

impl Sessions {
    pub(super) fn new(stop: CancellationToken) -> Self {
        Self { by_agent: Mutex::default(), stop }
    }

    /// The new session, and the one that must end to make room for it.
    pub(super) fn open(&self, agent: Id, client: Option<String>) -> (Arc<Session>, Option<Arc<Session>>) {
        let session = Session::new(Arc::new(Request::in_session(agent, client)), self.stop.child_token());
        let mut by_agent = self.by_agent.lock();
        let sessions = &mut by_agent.entry(agent).or_default().by_id;
        let is_full = sessions.len() >= SESSIONS_PER_AGENT;
        let evicted =
            is_full.then(|| sessions.values().min_by_key(|it| it.claim_to_stay()).cloned()).flatten();
        sessions.insert(session.id.clone(), session.clone());
        (session, evicted)
    }

    pub(super) fn find(&self, agent: Id, id: &HeaderValue) -> Option<Arc<Session>> {
        let session = self.by_agent.lock().get(&agent)?.by_id.get(id)?.clone();
        session.activity.lock().last_used = Instant::now();
        Some(session)
    }

    pub(super) fn for_run(&self, request: Arc<Request>) -> Arc<Session> {
        let mut by_agent = self.by_agent.lock();
        let run = &mut by_agent.entry(request.agent()).or_default().run;
        run.take_if(|run| !Arc::ptr_eq(&run.request, &request));
        run.get_or_insert_with(|| Session::new(request, self.stop.child_token())).clone()
    }

    /// Cancels its calls too.
    pub(super) fn close(&self, session: &Session) {
        if let Some(sessions) = self.by_agent.lock().get_mut(&session.request.agent()) {
            sessions.by_id.remove(&session.id);
        }
        session.closed.cancel();
    }
}
