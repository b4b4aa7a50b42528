//! Keeps one connector connected, and its catalog up to date.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;
use venia_gate::Notice;

use crate::connection::{Connection, Plan};
use crate::link::Link;
use crate::{Fault, FaultKind, handshake};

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
    pub(crate) plan: Plan,
    pub(crate) stop: CancellationToken,
    status: watch::Sender<Status>,
    /// Each change asks for a fresh connection.
    restarts: watch::Sender<()>,
    /// A call is waiting, so a failed connector should be tried again soon.
    wanted: Notify,
}

impl Supervisor {
    pub(crate) fn new(plan: Plan, stop: CancellationToken) -> Arc<Self> {
        let status = watch::Sender::new(Status { attempt: 0, phase: Phase::Starting });
        let (restarts, wanted) = Default::default();
        Arc::new(Self { plan, stop, status, restarts, wanted })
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

    /// Begins anew at once. The future tells how that turns out.
    pub(crate) fn reconnect(&self) -> impl Future<Output = Result<(), Fault>> {
        let attempt = self.status.borrow().attempt;
        self.restarts.send_replace(());
        self.status.send_modify(|status| status.phase = Phase::Starting);
        self.settled(attempt + 1, 0)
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
            let mut connection = Connection::default();
            let fault = tokio::select! {
                Err(fault) = self.serve(&mut connection) => Some(fault),
                _ = restarts.changed() => None,
                () = self.stop.cancelled() => None,
            };
            match &fault {
                Some(fault) => self.enter(Phase::Failed(connection.explain(fault))),
                None => self.begin_attempt(),
            }
            connection.close().await;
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
    async fn serve(&self, connection: &mut Connection) -> Result<Infallible, Fault> {
        let opened = timeout(TIME_TO_START, connection.open(&self.plan)).await;
        let link = opened.map_err(|_| too_slow("its greeting", TIME_TO_START))??;
        let mut notices = link.tool_notices.subscribe();
        loop {
            let heard = *notices.borrow_and_update();
            self.report_tools(&link).await?;
            self.enter(Phase::Ready { link: link.clone(), notices: heard });
            tokio::select! {
                fault = link.closed.wait() => return Err(fault.clone()),
                _ = async { tokio::join!(notices.changed(), sleep(RELIST_GAP)) } => {}
                () = sleep(RELIST_EVERY) => {}
            }
        }
    }

    /// A server that is busy with a long call gets more time: giving up on it would end that call.
    async fn report_tools(&self, link: &Arc<Link>) -> Result<(), Fault> {
        let mut listing = std::pin::pin!(handshake::list_tools(link));
        let tools = loop {
            match timeout(TIME_TO_LIST, &mut listing).await {
                Ok(tools) => break tools?,
                Err(_) if link.is_busy() => {}
                Err(_) => return Err(too_slow("tools/list", TIME_TO_LIST)),
            }
        };
        let reported = link.seat.registry.report_tools(link.seat.instance, &tools).await;
        reported.map_err(|error| FaultKind::Storage.because(format!("its tools could not be saved: {error}")))
    }

    fn begin_attempt(&self) {
        self.status
            .send_modify(|status| *status = Status { attempt: status.attempt + 1, phase: Phase::Starting });
        self.plan.seat.registry.announce();
    }

    fn enter(&self, phase: Phase) {
        let is_news = std::mem::discriminant(&phase) != std::mem::discriminant(&self.phase());
        if is_news && let Phase::Ready { link, .. } = &phase {
            let offered = [("prompts", Notice::Prompts), ("resources", Notice::Resources)].into_iter();
            let offered = offered.filter(|(list, _)| link.capability(list).is_some());
            offered.for_each(|(_, notice)| link.seat.registry.notify(link.seat.instance, notice));
        }
        self.status.send_modify(|status| status.phase = phase);
        if is_news {
            self.plan.seat.registry.announce();
        }
    }
}

fn too_slow(what: &str, limit: Duration) -> Fault {
    FaultKind::Timeout.because(format!("it did not answer {what} in {} s", limit.as_secs()))
}
