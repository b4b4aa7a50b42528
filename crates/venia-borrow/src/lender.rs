//! One program's connectors, and when that program runs.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, mpsc, watch};
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;
use venia_mcp::Json;

use crate::catalog::Catalog;
use crate::session::Session;
use crate::{CallError, Error, Host, Inventory, Launcher, Question, arguments};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether it was Venia that switched Codex's apps off, to stop calls that skip the gate. Only then
    /// are they switched on for Venia's own run of Codex.
    pub codex_apps_blocked_by_venia: bool,
}

/// The run that new calls join. Without its keeper, a run lasts only as long as its calls.
struct Current {
    session: Weak<Session>,
    options: Options,
    _keeper: AbortOnDropHandle<()>,
}

struct Look {
    finished: Instant,
    options: Options,
    found: Result<Arc<Inventory>, Error>,
    _follower: Option<AbortOnDropHandle<()>>,
}

/// Starts its program when needed, and lets it go after five idle minutes.
pub struct Lender {
    catalog: Arc<Catalog>,
    options: parking_lot::Mutex<Options>,
    current: Mutex<Option<Current>>,
    last_look: Mutex<Option<Look>>,
}

impl Lender {
    pub fn new(host: Host, launcher: Arc<dyn Launcher>) -> Arc<Self> {
        Arc::new(Self {
            catalog: Arc::new(Catalog::new(host, launcher)),
            options: parking_lot::Mutex::default(),
            current: Mutex::default(),
            last_look: Mutex::default(),
        })
    }

    /// Supplies the tools of an earlier inventory, which spares asking Claude Code for their schemas.
    pub fn remember(&self, tools_by_key: HashMap<String, Vec<Json>>) {
        self.catalog.remember(tools_by_key);
    }

    /// Sets the options for calls, as `discover` also does.
    pub fn configure(&self, options: Options) {
        *self.options.lock() = options;
    }

    pub fn inventory(&self) -> Option<Arc<Inventory>> {
        self.catalog.inventory.borrow().clone()
    }

    /// Each new inventory, including those that follow a look when slow connectors have started.
    pub fn updates(&self) -> watch::Receiver<Option<Arc<Inventory>>> {
        self.catalog.inventory.subscribe()
    }

    /// Looks with a new run of the program, since it reads its settings only once. Calls under way
    /// finish in the old run, and callers that come during a look share it.
    pub async fn discover(&self, options: Options) -> Result<Arc<Inventory>, Error> {
        let asked = Instant::now();
        let mut last = self.last_look.lock().await;
        if let Some(look) = last.as_ref().filter(|look| look.finished > asked && look.options == options) {
            return look.found.clone();
        }
        *last = None;
        self.configure(options);
        *self.current.lock().await = None;
        let (found, follower) = match async { self.catalog.look(self.session().await?).await }.await {
            Ok((inventory, following)) => {
                (Ok(inventory), Some(AbortOnDropHandle::new(tokio::spawn(following))))
            }
            Err(error) => (Err(error), None),
        };
        *last = Some(Look { finished: Instant::now(), options, found: found.clone(), _follower: follower });
        found
    }

    /// Calls a tool once, for its MCP result. Dropping the future cancels the call in Claude Code;
    /// Codex has no way to.
    pub async fn call(
        &self,
        key: &str,
        tool: &str,
        arguments: &Json,
        questions: mpsc::Sender<Question>,
    ) -> Result<Json, CallError> {
        let host = self.catalog.host;
        let not_sent = |error: Error| CallError::NotSent(error.to_string());
        let tree = arguments::check(host, arguments).map_err(CallError::NotSent)?;
        let session = self.session().await.map_err(not_sent)?;
        let Some(lent) = session.find(key).await.map_err(not_sent)? else {
            return Err(CallError::NotSent(format!("{host} does not offer this connector now.")));
        };
        if let Some(remedy) = lent.remedy(host) {
            self.retire(&session).await;
            return Err(CallError::NotSent(format!("{} is not ready. {remedy}", lent.name)));
        }
        if !lent.tool_names().any(|name| name == tool) {
            return Err(CallError::NotSent(format!("{host} does not offer this tool of {} now.", lent.name)));
        }
        session.call(&lent, tool, (arguments, tree), questions).await
    }

    async fn session(&self) -> Result<Arc<Session>, Error> {
        let mut current = self.current.lock().await;
        let options = *self.options.lock();
        let running = current.as_ref().filter(|it| it.options == options).and_then(|it| it.session.upgrade());
        if let Some(session) = running.filter(|session| !session.ended().is_cancelled()) {
            return Ok(session);
        }
        *current = None;
        let session = Arc::new(Session::start(self.catalog.host, &*self.catalog.launcher, options).await?);
        let keeper = AbortOnDropHandle::new(tokio::spawn(session.clone().keep()));
        *current = Some(Current { session: Arc::downgrade(&session), options, _keeper: keeper });
        Ok(session)
    }

    /// A run does not try a failed connector again, so the next call gets a new one.
    async fn retire(&self, session: &Arc<Session>) {
        self.current.lock().await.take_if(|current| current.session.as_ptr() == Arc::as_ptr(session));
    }
}
