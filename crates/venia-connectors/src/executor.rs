//! What the gate asks of connectors.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::timeout;
use venia_gate::{Backchannel, Executor, Failure, Instance, Permit};
use venia_mcp::{Listing, Object, Reply};

use crate::fault::Undelivered;
use crate::link::Link;
use crate::supervisor::Phase;
use crate::{Connectors, Fault, FaultKind, call, handshake};

/// How long a call waits for its connector to start: less than clients wait for the call.
const TIME_TO_BE_READY: Duration = Duration::from_secs(45);

/// How long one connector can hold up a list that others have their share of ready.
const TIME_TO_JOIN_A_LIST: Duration = Duration::from_secs(2);
const TIME_TO_LIST: Duration = Duration::from_secs(5);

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

    async fn execute(&self, permit: Permit, back: Backchannel) -> Result<Reply, Failure> {
        let link = self.link(permit.instance()).ok_or(Failure::Reconnecting)?;
        let limit = permit.time_limit();
        let cause = |fault: Fault| link.secrets.hide(&fault.detail);
        match timeout(limit, call::carry_out(&link, permit, &back)).await {
            Ok(Ok(reply)) => Ok(reply),
            Ok(Err(Undelivered::LinkLost(_))) => Err(Failure::Reconnecting),
            Ok(Err(Undelivered::NotSent(fault))) => Err(Failure::NotSent(cause(fault))),
            Ok(Err(Undelivered::Unanswered(fault))) => Err(Failure::Unanswered(cause(fault))),
            Err(_) => {
                Err(Failure::Unanswered(format!("the connector did not answer in {} s", limit.as_secs())))
            }
        }
    }

    async fn list(&self, instance: Instance, listing: Listing, fresh: bool) -> Option<Arc<[Object]>> {
        let supervisor = self.supervisor(instance)?;
        let listings = &supervisor.plan.seat.listings;
        let known = listings.lock().get(&listing).cloned();
        if known.is_some() && !fresh {
            return known;
        }
        if matches!(supervisor.phase(), Phase::Starting) {
            let _ = timeout(TIME_TO_JOIN_A_LIST, supervisor.ready()).await;
        }
        let Some(link) = self.link(instance) else { return known };
        let entries: Arc<[Object]> =
            match timeout(TIME_TO_LIST, handshake::list(&link, listing.method(), listing.member())).await {
                Ok(Ok(entries)) => entries.iter().flat_map(|entry| entry.to_object()).collect(),
                // Many servers with resources have no list of templates.
                Ok(Err(fault)) if fault.code == FaultKind::Protocol => known.unwrap_or_default(),
                _ => return known,
            };
        listings.lock().insert(listing, entries.clone());
        Some(entries)
    }
}

impl Connectors {
    fn link(&self, instance: Instance) -> Option<Arc<Link>> {
        if let Phase::Ready { link, .. } = self.supervisor(instance)?.phase() { Some(link) } else { None }
    }
}

fn not_working(fault: Fault) -> Failure {
    Failure::NotSent(format!("the connector is not working: {fault}"))
}
