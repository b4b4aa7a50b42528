//! Clients' sessions, and the calls under way in each.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, stream};
use hyper::StatusCode;
use hyper::header::HeaderValue;
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use venia_gate::{Change, Client, Request};
use venia_mcp::{Json, Object, Reply};
use venia_store::{Id, random_secret};

use super::notices;
use super::responses::Rejection;

/// Many clients never end a session. Past this number, the one least recently used makes way.
const SESSIONS_PER_AGENT: usize = 1024;

const CALLS_PER_SESSION: usize = 2048;

pub(super) struct Session {
    pub(super) id: HeaderValue,
    pub(super) request: Arc<Request>,
    client: Mutex<Arc<Client>>,
    closed: CancellationToken,
    roots_changes: watch::Sender<()>,
    activity: Mutex<Activity>,
}

struct Activity {
    last_used: Instant,
    last_number: u64,
    /// By a number of our own: with no session, two clients may well use the same id.
    calls: HashMap<u64, (Option<Json>, CancellationToken)>,
    /// Our requests to the client, by id.
    questions: HashMap<Json, oneshot::Sender<Reply>>,
    listener: Option<CancellationToken>,
}

/// A call's place in its session, given up when this is dropped.
pub(super) struct Seat {
    session: Arc<Session>,
    number: u64,
    pub(super) cancel: CancellationToken,
}

impl Seat {
    pub(super) fn request(&self) -> Arc<Request> {
        self.session.request.clone()
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.session.activity.lock().calls.remove(&self.number);
    }
}

impl Session {
    fn new(request: Arc<Request>, client: Client, closed: CancellationToken) -> Arc<Self> {
        let id = HeaderValue::try_from(&random_secret()[..32]).expect("hex digits make a header");
        let (last_number, calls, questions, listener, roots_changes) = Default::default();
        let activity = Activity { last_used: Instant::now(), last_number, calls, questions, listener };
        Arc::new(Self {
            id,
            request,
            client: Mutex::new(Arc::new(client)),
            closed,
            roots_changes,
            activity: Mutex::new(activity),
        })
    }

    /// A call with no `id` cannot be cancelled by a notification.
    pub(super) fn seat_call(self: &Arc<Self>, id: Option<Json>) -> Result<Seat, Rejection> {
        let mut activity = self.activity.lock();
        if activity.calls.len() >= CALLS_PER_SESSION {
            return Err(Rejection::new(
                StatusCode::TOO_MANY_REQUESTS,
                "too many calls are under way in this session",
            ));
        }
        activity.last_number += 1;
        let (number, cancel) = (activity.last_number, self.closed.child_token());
        activity.calls.insert(number, (id, cancel.clone()));
        Ok(Seat { session: self.clone(), number, cancel })
    }

    pub(super) fn cancel(&self, id: &Json) {
        let activity = self.activity.lock();
        activity
            .calls
            .values()
            .filter(|(call, _)| call.as_ref() == Some(id))
            .for_each(|(_, cancel)| cancel.cancel());
    }

    /// An id for a request to the client, and where its reply will arrive.
    pub(super) fn expect_reply(&self) -> (Json, oneshot::Receiver<Reply>) {
        let mut activity = self.activity.lock();
        activity.questions.retain(|_, question| !question.is_closed());
        activity.last_number += 1;
        let (id, (sender, reply)) =
            (Json::of(&format!("venia-{}", activity.last_number)), oneshot::channel());
        activity.questions.insert(id.clone(), sender);
        (id, reply)
    }

    pub(super) fn hear(&self, id: &Json, reply: Reply) {
        let _nobody_asked = self.activity.lock().questions.remove(id).map(|question| question.send(reply));
    }

    pub(super) fn client(&self) -> Arc<Client> {
        self.client.lock().clone()
    }

    pub(super) fn set_log_level(&self, level: String) {
        Arc::make_mut(&mut self.client.lock()).log_level = Some(level);
    }

    pub(super) fn roots_changed(&self) {
        self.request.forget_roots();
        self.roots_changes.send_replace(());
    }

    /// Other roots may mean another project, and so other tools.
    pub(super) fn own_notices(&self) -> impl Stream<Item = Bytes> + use<> {
        stream::unfold(self.roots_changes.subscribe(), |mut changes| async move {
            changes.changed().await.ok()?;
            let lists = [Change::Tools, Change::Prompts, Change::Resources];
            Some((lists.map(|list| notices::frame(list, Object::default())).concat().into(), changes))
        })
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
    pub(super) fn open(&self, agent: Id, client: Client) -> (Arc<Session>, Option<Arc<Session>>) {
        let session = Session::new(Arc::new(Request::in_session(agent)), client, self.stop.child_token());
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
        run.get_or_insert_with(|| Session::new(request, Client::default(), self.stop.child_token())).clone()
    }

    /// Cancels its calls too.
    pub(super) fn close(&self, session: &Session) {
        if let Some(sessions) = self.by_agent.lock().get_mut(&session.request.agent()) {
            sessions.by_id.remove(&session.id);
        }
        session.closed.cancel();
    }
}
