//! All running connectors, kept in step with the owner's setup.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use utoipa::ToSchema;
use venia_gate::{Connector, Executor, Failure, Instance, Permit, Registry, Snapshot, Update};
use venia_mcp::Reply;

use crate::Fault;
use crate::fault::Undelivered;
use crate::supervisor::{Phase, Supervisor};

/// How long a call waits for its connector to start: less than clients wait for the call.
const TIME_TO_BE_READY: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ConnectorState)]
pub enum State {
    Starting,
    Ready,
    Failed,
    Off,
}

pub struct Connectors {
    registry: Arc<Registry>,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    running: Mutex<HashMap<Instance, Arc<Supervisor>>>,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Connectors {
    /// Starts every connector side by side, and follows the setup from then on.
    pub fn start(registry: Arc<Registry>) -> Arc<Self> {
        let (running, stop, tasks) = Default::default();
        let connectors = Arc::new(Self { snapshots: registry.watch(), registry, running, stop, tasks });
        let follower = connectors.clone();
        tokio::spawn(connectors.stop.clone().run_until_cancelled_owned(async move {
            let mut snapshots = follower.snapshots.clone();
            snapshots.mark_changed();
            while snapshots.changed().await.is_ok() {
                follower.follow_setup();
            }
        }));
        connectors
    }

    pub fn state(&self, connector: &Connector) -> (State, Option<Fault>) {
        let supervisor = connector.record.enabled.then(|| self.supervisor(connector.instance())).flatten();
        match supervisor.map(|supervisor| supervisor.phase()) {
            None => (State::Off, None),
            Some(Phase::Starting) => (State::Starting, None),
            Some(Phase::Ready { .. }) => (State::Ready, None),
            Some(Phase::Failed(fault)) => (State::Failed, Some(fault)),
        }
    }

    /// Waits for a connector that was just added to list its tools.
    pub async fn started(&self, connector: &Connector) -> Result<(), Fault> {
        self.supervisor(connector.instance()).ok_or_else(Fault::stopped)?.settled(0, 0).await
    }

    pub async fn reconnect(&self, connector: &Connector) -> Result<(), Fault> {
        self.supervisor(connector.instance()).ok_or_else(Fault::stopped)?.reconnect().await
    }

    /// Returns once no process of any connector is left.
    pub async fn stop(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn follow_setup(&self) {
        let mut running = self.running.lock();
        let snapshot = self.snapshots.borrow().clone();
        let mut unwanted = std::mem::take(&mut *running);
        for connector in snapshot.connectors().filter(|connector| connector.record.enabled) {
            let instance = connector.instance();
            let is_current = unwanted.get(&instance).is_some_and(|it| it.endpoint == connector.endpoint);
            let supervisor = is_current.then(|| unwanted.remove(&instance)).flatten().unwrap_or_else(|| {
                let supervisor = Supervisor::new(connector, self.registry.clone(), self.stop.child_token());
                self.tasks.spawn(supervisor.clone().run());
                supervisor
            });
            running.insert(instance, supervisor);
        }
        unwanted.values().for_each(|supervisor| supervisor.stop.cancel());
    }

    fn supervisor(&self, instance: Instance) -> Option<Arc<Supervisor>> {
        let find = || self.running.lock().get(&instance).cloned();
        find().or_else(|| {
            self.follow_setup();
            find()
        })
    }
}

#[async_trait]
impl Executor for Connectors {
    async fn ready(&self, instance: Instance) -> Result<(), Failure> {
        let supervisor = self.supervisor(instance).ok_or_else(|| not_working(Fault::stopped()))?;
        if supervisor.usable_link().is_some() {
            return Ok(());
        }
        let still_starting = |_| Failure::NotSent("the connector is still starting".into());
        Box::pin(timeout(TIME_TO_BE_READY, supervisor.ready()))
            .await
            .map_err(still_starting)?
            .map_err(not_working)
    }

    async fn execute(&self, permit: Permit, updates: &mpsc::Sender<Update>) -> Result<Reply, Failure> {
        let Some(Phase::Ready { link, .. }) = self.supervisor(permit.instance()).map(|it| it.phase()) else {
            return Err(Failure::Reconnecting);
        };
        let limit = permit.time_limit();
        let cause = |fault: Fault| link.secrets.hide(&fault.detail);
        match timeout(limit, link.request("tools/call", permit.into_params(), Some(updates))).await {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(Undelivered::LinkLost(_))) => Err(Failure::Reconnecting),
            Ok(Err(Undelivered::NotSent(fault))) => Err(Failure::NotSent(cause(fault))),
            Ok(Err(Undelivered::Unanswered(fault))) => Err(Failure::Unanswered(cause(fault))),
            Err(_) => {
                Err(Failure::Unanswered(format!("the connector did not answer in {} s", limit.as_secs())))
            }
        }
    }
}

fn not_working(fault: Fault) -> Failure {
    Failure::NotSent(format!("the connector is not working: {fault}"))
}
