//! Keeps one connector connected, and its catalog up to date.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;
use venia_gate::{Connector, Registry};
use venia_store::{Endpoint, Id};

use crate::connection::Connection;
use crate::handshake::{self, Abilities};
use crate::link::Link;
use crate::secrets::Secrets;
use crate::{Fault, FaultKind};

/// Long enough for a package manager to download the program first.
const TIME_TO_START: Duration = Duration::from_secs(120);
const TIME_TO_LIST: Duration = Duration::from_secs(30);

/// Not every server says when its tools change.
const RELIST_EVERY: Duration = Duration::from_secs(5 * 60);

/// However often a server says that its tools changed, it is asked no faster than this.
const RELIST_GAP: Duration = Duration::from_millis(50);

const SHORTEST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub(crate) enum Phase {
    Starting,
    /// `notices` is how many of the server's change notices the catalog reflects.
    Ready {
        link: Arc<Link>,
        notices: u64,
    },
    Failed(Fault),
}

#[derive(Clone)]
struct Status {
    attempt: u64,
    phase: Phase,
}

pub(crate) struct Supervisor {
    connector: Id,
    pub(crate) endpoint: Option<Endpoint>,
    pub(crate) stop: CancellationToken,
    registry: Arc<Registry>,
    status: watch::Sender<Status>,
    /// Each change asks for a fresh connection.
    restarts: watch::Sender<()>,
    /// A call is waiting, so a failed connector should be tried again soon.
    wanted: Notify,
}

impl Supervisor {
    pub(crate) fn new(connector: &Connector, registry: Arc<Registry>, stop: CancellationToken) -> Arc<Self> {
        let status = watch::Sender::new(Status { attempt: 0, phase: Phase::Starting });
        let (endpoint, (restarts, wanted)) = (connector.endpoint.clone(), Default::default());
        Arc::new(Self { connector: connector.record.id, endpoint, stop, registry, status, restarts, wanted })
    }

    pub(crate) fn phase(&self) -> Phase {
        self.status.borrow().phase.clone()
    }

    /// The link, if it is open and the catalog is up to date.
    pub(crate) fn usable_link(&self) -> Option<Arc<Link>> {
        let Phase::Ready { link, notices } = self.phase() else { return None };
        (!link.closed.initialized() && notices == *link.tool_notices.borrow()).then_some(link)
    }

    /// Waits until the catalog reflects all that was heard so far, trying a failed connector once more.
    pub(crate) async fn ready(&self) -> Result<(), Fault> {
        let Status { attempt, phase } = self.status.borrow().clone();
        match phase {
            Phase::Starting => self.settled(attempt, 0).await,
            Phase::Ready { link, .. } if !link.closed.initialized() => {
                let notices = *link.tool_notices.borrow();
                self.settled(attempt, notices).await
            }
            _ => {
                self.wanted.notify_one();
                self.settled(attempt + 1, 0).await
            }
        }
    }

    pub(crate) async fn reconnect(&self) -> Result<(), Fault> {
        let attempt = self.status.borrow().attempt;
        self.restarts.send_replace(());
        self.settled(attempt + 1, 0).await
    }

    /// How `attempt`, or a later one, turns out.
    pub(crate) async fn settled(&self, attempt: u64, notices_heard: u64) -> Result<(), Fault> {
        let has_settled = |status: &Status| match &status.phase {
            Phase::Starting => false,
            Phase::Ready { notices, .. } => (status.attempt, *notices) >= (attempt, notices_heard),
            Phase::Failed(_) => status.attempt >= attempt,
        };
        let mut statuses = self.status.subscribe();
        let settled = self.stop.run_until_cancelled(statuses.wait_for(has_settled)).await;
        match settled.and_then(Result::ok).map(|status| status.phase.clone()) {
            Some(Phase::Failed(fault)) => Err(fault),
            Some(_) => Ok(()),
            None => Err(Fault::stopped()),
        }
    }

    pub(crate) async fn run(self: Arc<Self>) {
        let mut restarts = self.restarts.subscribe();
        let mut retry = Duration::ZERO;
        while !self.stop.is_cancelled() {
            let began = Instant::now();
            let mut connection = None;
            let fault = tokio::select! {
                Err(fault) = self.serve(&mut connection) => Some(fault),
                _ = restarts.changed() => None,
                () = self.stop.cancelled() => None,
            };
            match &fault {
                Some(fault) => self.enter(Phase::Failed(self.without_secrets(fault))),
                None => self.begin_attempt(),
            }
            if let Some(connection) = connection {
                connection.close().await;
            }
            if fault.is_some() {
                // Counted from the start of the attempt, so a connection that lasted is renewed at once.
                retry = if began.elapsed() > LONGEST_RETRY { Duration::ZERO } else { 2 * retry };
                retry = retry.clamp(SHORTEST_RETRY, LONGEST_RETRY);
                tokio::select! {
                    () = sleep_until(began + retry) => {}
                    _ = async { tokio::join!(self.wanted.notified(), sleep_until(began + SHORTEST_RETRY)) } => {}
                    _ = restarts.changed() => {}
                    () = self.stop.cancelled() => {}
                }
                self.begin_attempt();
            }
        }
    }

    /// Connects, and keeps the catalog fresh until something fails.
    async fn serve(&self, connection: &mut Option<Connection>) -> Result<Infallible, Fault> {
        let connection = connection.insert(Connection::open(self.endpoint.as_ref())?);
        let link = connection.link.clone();
        let mut notices = link.tool_notices.subscribe();
        let abilities = match within(TIME_TO_START, "initialize", &link, handshake::greet(&link)).await {
            Ok(abilities) => abilities,
            Err(fault) => return Err(connection.explain(fault).await),
        };
        connection.listen().await;
        loop {
            let heard = *notices.borrow_and_update();
            self.report_tools(&link, &abilities).await?;
            self.enter(Phase::Ready { link: link.clone(), notices: heard });
            tokio::select! {
                fault = link.closed.wait() => return Err(fault.clone()),
                _ = async { tokio::join!(notices.changed(), sleep(RELIST_GAP)) } => {}
                () = sleep(RELIST_EVERY) => {}
            }
        }
    }

    async fn report_tools(&self, link: &Arc<Link>, abilities: &Abilities) -> Result<(), Fault> {
        let tools = within(TIME_TO_LIST, "tools/list", link, handshake::list_tools(link, abilities)).await?;
        let reported = self.registry.report_tools(self.connector, &tools).await;
        reported.map_err(|error| FaultKind::Storage.because(format!("its tools could not be saved: {error}")))
    }

    fn without_secrets(&self, fault: &Fault) -> Fault {
        let hide = |endpoint| fault.code.because(Secrets::of(endpoint).hide(&fault.detail));
        self.endpoint.as_ref().map_or_else(|| fault.clone(), hide)
    }

    fn begin_attempt(&self) {
        self.status
            .send_modify(|status| *status = Status { attempt: status.attempt + 1, phase: Phase::Starting });
        self.registry.announce();
    }

    fn enter(&self, phase: Phase) {
        let is_news = std::mem::discriminant(&phase) != std::mem::discriminant(&self.phase());
        self.status.send_modify(|status| status.phase = phase);
        if is_news {
            self.registry.announce();
        }
    }
}

/// A server that is busy with a long call gets more time: giving up on it would end that call.
async fn within<T>(
    limit: Duration,
    method: &str,
    link: &Link,
    step: impl Future<Output = Result<T, Fault>>,
) -> Result<T, Fault> {
    let mut step = std::pin::pin!(step);
    loop {
        match timeout(limit, &mut step).await {
            Ok(result) => return result,
            Err(_) if link.requests_in_flight() > 1 => {}
            Err(_) => {
                return Err(FaultKind::Timeout.because(format!("it did not answer {method} in {limit:?}")));
            }
        }
    }
}
