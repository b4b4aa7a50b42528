//! One run of either program.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use venia_mcp::Json;

use crate::claude::Claude;
use crate::codex::Codex;
use crate::inventory::any_pending;
use crate::{CallError, Error, Host, Launcher, Lent, Options, Question, State};

/// How long a program may take to start, or to list its connectors.
pub(crate) const ANSWER: Duration = Duration::from_secs(45);

/// How long after its start a program may still learn of connectors, which it fetches from an account.
const ARRIVALS: Duration = Duration::from_secs(10);

/// How long a connector may take to start.
pub(crate) const STARTUP: Duration = Duration::from_secs(90);

pub(crate) const POLL: Duration = Duration::from_millis(250);

const IDLE: Duration = Duration::from_secs(5 * 60);

enum Driver {
    Claude(Claude),
    Codex(Codex),
}

pub(crate) struct Session {
    driver: Driver,
    pub started: Instant,
    listed: Mutex<Arc<Vec<Lent>>>,
    used: Notify,
}

impl Session {
    pub async fn start(host: Host, launcher: &dyn Launcher, options: Options) -> Result<Self, Error> {
        let starting = async {
            match host {
                Host::Claude => Claude::start(launcher, &[], &[]).await.map(Driver::Claude),
                Host::Codex => Codex::start(launcher, options).await.map(Driver::Codex),
            }
        };
        let driver = timeout(ANSWER, starting).await.map_err(|_| Error::Timeout)??;
        Ok(Self { driver, started: Instant::now(), listed: Mutex::default(), used: Notify::new() })
    }

    pub fn version(&self) -> &str {
        match &self.driver {
            Driver::Claude(claude) => &claude.version,
            Driver::Codex(codex) => &codex.version,
        }
    }

    pub fn ended(&self) -> &CancellationToken {
        match &self.driver {
            Driver::Claude(claude) => &claude.program.exchange.ended,
            Driver::Codex(codex) => &codex.program.exchange.ended,
        }
    }

    /// Keeps the program running until it has been idle for long enough.
    pub async fn keep(self: Arc<Self>) {
        let in_use = async {
            while timeout(IDLE, self.used.notified()).await.is_ok() || Arc::strong_count(&self) > 1 {}
        };
        self.ended().run_until_cancelled(in_use).await;
    }

    /// The connectors as they are now, without waiting for any that is starting.
    pub async fn list(&self) -> Result<Arc<Vec<Lent>>, Error> {
        let listing = async {
            match &self.driver {
                Driver::Claude(claude) => claude.list().await,
                Driver::Codex(codex) => codex.list().await,
            }
        };
        let mut connectors = timeout(ANSWER, listing).await.map_err(|_| Error::Timeout)??;
        connectors.sort_by(|a, b| a.key.cmp(&b.key));
        let connectors = Arc::new(connectors);
        *self.listed.lock() = connectors.clone();
        Ok(connectors)
    }

    pub fn may_change(&self, connectors: &[Lent]) -> bool {
        self.started.elapsed() < if any_pending(connectors) { STARTUP } else { ARRIVALS }
    }

    /// The connector `key`, once it has started or failed to.
    pub async fn find(&self, key: &str) -> Result<Option<Lent>, Error> {
        let mut connectors = self.listed.lock().clone();
        if !connectors.iter().any(|lent| lent.key == key && lent.state == State::Ready) {
            connectors = self.list().await?;
        }
        loop {
            let found = connectors.iter().find(|lent| lent.key == key);
            let awaited = match found {
                Some(lent) => lent.state == State::Pending,
                None => {
                    self.started.elapsed() < ARRIVALS
                        || connectors.iter().any(|lent| lent.account && lent.state == State::Pending)
                }
            };
            if !awaited || !self.may_change(&connectors) {
                return Ok(found.cloned());
            }
            sleep(POLL).await;
            connectors = self.list().await?;
        }
    }

    pub async fn call(
        &self,
        lent: &Lent,
        tool: &str,
        arguments: (&Json, Value),
        questions: mpsc::Sender<Question>,
    ) -> Result<Json, CallError> {
        self.used.notify_one();
        let outcome = match &self.driver {
            Driver::Claude(claude) => claude.call(lent, tool, arguments, questions).await,
            Driver::Codex(codex) => codex.call(lent, tool, arguments, questions).await,
        };
        self.used.notify_one();
        if outcome.is_err() {
            // The connector may have gone down, so the next call asks how it is.
            std::mem::take(&mut *self.listed.lock());
        }
        outcome
    }
}
