//! All running connectors, kept in step with the owner's setup.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use utoipa::ToSchema;
use venia_gate::{Connector, Instance, Registry, Snapshot};
use venia_store::{Endpoint, Id};

use crate::connection::Plan;
use crate::link::{Link, Seat, Transport};
use crate::supervisor::{Phase, Supervisor};
use crate::{Fault, FaultKind, Lenders, SignIn};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ConnectorState)]
pub enum State {
    Starting,
    Ready,
    Failed,
    Off,
}

#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TransportInUse {
    Stdio,
    Http,
    Sse,
    WebSocket,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Health {
    pub state: State,
    #[schema(required)]
    pub failure: Option<Fault>,
    #[schema(required)]
    pub transport: Option<TransportInUse>,
    /// The MCP revision in use.
    #[schema(required)]
    pub revision: Option<String>,
}

pub struct Connectors {
    pub lenders: Arc<Lenders>,
    registry: Arc<Registry>,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    running: Mutex<HashMap<Instance, Arc<Supervisor>>>,
    sign_ins: Mutex<HashMap<Id, Arc<SignIn>>>,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Connectors {
    /// Starts every connector side by side, and follows the setup from then on.
    pub fn start(registry: Arc<Registry>) -> Arc<Self> {
        let (running, sign_ins, stop, tasks) = Default::default();
        let snapshots = registry.watch();
        let lenders = Arc::new(Lenders::new(registry.clone(), &snapshots.borrow()));
        let connectors = Arc::new(Self { lenders, registry, snapshots, running, sign_ins, stop, tasks });
        let follower = connectors.clone();
        tokio::spawn(connectors.stop.clone().run_until_cancelled_owned(async move {
            let mut snapshots = follower.snapshots.clone();
            snapshots.mark_changed();
            while snapshots.changed().await.is_ok() {
                follower.follow_setup(None);
            }
        }));
        connectors
    }

    /// That of its first copy, unless another has failed.
    pub fn health(&self, connector: &Connector) -> Health {
        let health = |state, failure| Health { state, failure, transport: None, revision: None };
        let copies = self.copies(connector);
        let failure = copies
            .iter()
            .find_map(|copy| if let Phase::Failed(fault) = copy.phase() { Some(fault) } else { None });
        let failure = failure.or_else(|| {
            self.sign_in(connector)?.is_needed().then(|| FaultKind::SignIn.because("sign-in is needed"))
        });
        match (copies.first().map(|copy| copy.phase()), failure) {
            (None, _) => health(State::Off, None),
            (Some(Phase::Ready { link, .. }), None) => {
                let revision = link.terms.get().map(|(revision, _)| revision.as_str().into());
                let transport = transport_of(&link);
                Health { transport, revision: transport.and(revision), ..health(State::Ready, None) }
            }
            (Some(Phase::Starting), _) => health(State::Starting, None),
            (_, failure) => health(State::Failed, failure),
        }
    }

    /// Waits for a connector that was just added or changed to list its tools.
    pub async fn started(&self, connector: &Connector) -> Result<(), Fault> {
        self.copies(connector).first().ok_or_else(Fault::stopped)?.settled(0, 0).await
    }

    pub async fn reconnect(&self, connector: &Connector) -> Result<(), Fault> {
        let copies = self.copies(connector);
        let attempts: Vec<_> = copies.iter().map(|copy| copy.reconnect()).collect();
        attempts.into_iter().next().ok_or_else(Fault::stopped)?.await
    }

    /// Asks it for its tools right now, and counts them.
    pub async fn test(&self, connector: &Connector) -> Result<usize, Fault> {
        let copy = self
            .copies(connector)
            .into_iter()
            .next()
            .ok_or(FaultKind::Exited.because("it is switched off"))?;
        if let Phase::Ready { link, .. } = copy.phase() {
            link.tool_notices.send_modify(|count| *count += 1);
        }
        copy.ready().await?;
        Ok(self.snapshots.borrow().connector(connector.record.id).map_or(0, |it| it.tools().count()))
    }

    /// Finds out afresh what Claude Code and Codex have, and lets the borrowed connectors follow.
    pub async fn look_at_lenders(&self, codex_apps_blocked_by_venia: bool) {
        self.stop.run_until_cancelled(self.lenders.look_again(codex_apps_blocked_by_venia)).await;
        self.renew_loans().await;
    }

    /// Yields each time that the borrowed connectors have followed a late change in their programs.
    pub fn follow_lenders(&self) -> impl Stream<Item = ()> {
        self.lenders.late_arrivals().then(|()| self.renew_loans())
    }

    async fn renew_loans(&self) {
        let mut borrowed: Vec<_> = self.running.lock().values().cloned().collect();
        borrowed.retain(|supervisor| matches!(supervisor.plan.endpoint, Some(Endpoint::Borrowed(_))));
        futures_util::future::join_all(borrowed.iter().map(|supervisor| supervisor.reconnect())).await;
    }

    /// `None` unless it is a service that can be signed in to.
    pub fn sign_in(&self, connector: &Connector) -> Option<Arc<SignIn>> {
        let Some(Endpoint::Service(service)) = &connector.endpoint else { return None };
        let mut sign_ins = self.sign_ins.lock();
        let known = sign_ins.remove(&connector.record.id).filter(|known| known.service == *service);
        let sign_in = known.or_else(|| SignIn::new(&self.registry, connector.record.id, service))?;
        sign_ins.insert(connector.record.id, sign_in.clone());
        Some(sign_in)
    }

    /// The connector whose sign-in is waiting to hear `state`.
    pub fn expecting(&self, state: &str) -> Option<(Arc<Connector>, Arc<SignIn>)> {
        let (id, sign_in) =
            self.sign_ins.lock().clone().into_iter().find(|(_, sign_in)| sign_in.expects(state))?;
        Some((self.snapshots.borrow().connector(id)?.clone(), sign_in))
    }

    /// Returns once no process of any connector is left.
    pub async fn stop(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// A project's copy starts when it is first wanted.
    pub(crate) fn supervisor(&self, instance: Instance) -> Option<Arc<Supervisor>> {
        let find = || self.running.lock().get(&instance).cloned();
        find().or_else(|| {
            self.follow_setup(Some(instance));
            find()
        })
    }

    fn copies(&self, connector: &Connector) -> Vec<Arc<Supervisor>> {
        self.follow_setup(None);
        let running = self.running.lock();
        let projects = [None].into_iter().chain(connector.record.projects.iter().copied().map(Some));
        let instances = projects.map(|project| Instance { project, ..connector.instance(None) });
        instances.filter_map(|instance| running.get(&instance).cloned()).collect()
    }

    fn follow_setup(&self, also_wanted: Option<Instance>) {
        let mut running = self.running.lock();
        let snapshot = self.snapshots.borrow().clone();
        let find = |instance: Instance| {
            let connector = snapshot.connector(instance.connector).filter(|it| it.record.enabled)?;
            let is_used =
                |project| connector.record.per_project && connector.record.projects.contains(&project);
            (instance == connector.first_instance() || instance.project.is_some_and(is_used))
                .then_some(connector)
        };
        running.retain(|instance, supervisor| {
            let is_current =
                find(*instance).is_some_and(|connector| connector.endpoint == supervisor.plan.endpoint);
            if !is_current {
                supervisor.stop.cancel();
            }
            is_current
        });
        self.sign_ins.lock().retain(|connector, _| snapshot.connector(*connector).is_some());
        for instance in snapshot.connectors().map(|connector| connector.first_instance()).chain(also_wanted) {
            if let Some(connector) = find(instance) {
                running.entry(instance).or_insert_with(|| self.supervise(instance, connector, &snapshot));
            }
        }
    }

    fn supervise(&self, instance: Instance, connector: &Connector, snapshot: &Snapshot) -> Arc<Supervisor> {
        let folder =
            instance.project.and_then(|id| snapshot.project(id)).map(|project| project.folder.clone());
        let has_own_folders = matches!(&connector.endpoint, Some(Endpoint::Program(program))
            if program.args.iter().any(|arg| program.folder.join(arg).is_dir()));
        let plan = Plan {
            seat: Arc::new(Seat {
                instance,
                registry: self.registry.clone(),
                folder,
                has_own_folders,
                listings: Mutex::default(),
                subscriptions: watch::Sender::default(),
            }),
            endpoint: connector.endpoint.clone(),
            sign_in: self.sign_in(connector),
            lenders: self.lenders.clone(),
            needs_handshake: false.into(),
        };
        let supervisor = Supervisor::new(plan, self.stop.child_token());
        self.tasks.spawn(supervisor.clone().run());
        supervisor
    }
}

fn transport_of(link: &Link) -> Option<TransportInUse> {
    match link.transport {
        Transport::Stdio(_) => Some(TransportInUse::Stdio),
        Transport::WebSocket(_) => Some(TransportInUse::WebSocket),
        Transport::Http(_) => Some(TransportInUse::Http),
        Transport::Sse(_) => Some(TransportInUse::Sse),
        Transport::Borrowed(_) => None,
    }
}
