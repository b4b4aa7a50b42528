//! Keeps the snapshot equal to the store.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;
use tokio::sync::{Mutex, MutexGuard, broadcast, watch};
use venia_mcp::Json;
use venia_store::{Id, Result, Store, Vault};

use super::{Snapshot, catalog};
use crate::events::{Announcer, Audience};
use crate::{Event, Instance, Notice};

/// Outside the gate, this can read the setup and take what connectors report. It widens nothing.
pub struct Registry {
    pub(crate) store: Store,
    pub(crate) vault: Vault,
    pub(crate) announcer: Announcer,
    pub(crate) notices: broadcast::Sender<(Instance, Notice)>,
    snapshots: watch::Sender<Arc<Snapshot>>,
    /// The store changed and could not be read back: the snapshot may still hold what was revoked.
    stale: AtomicBool,
    changing: Mutex<()>,
}

impl Registry {
    pub async fn load(store: Store, vault: Vault) -> Result<Arc<Self>> {
        store.recover().await?;
        let snapshots = watch::Sender::new(Arc::new(Snapshot::default().reload(&store, &vault).await?));
        let (announcer, notices) = (Announcer::new(), broadcast::Sender::new(256));
        let (stale, changing) = Default::default();
        Ok(Arc::new(Self { store, vault, announcer, notices, snapshots, stale, changing }))
    }

    pub async fn snapshot(&self) -> Result<Arc<Snapshot>> {
        if self.stale.load(Ordering::SeqCst) {
            // Boxed, or the size of this rare path would be paid for in every call's future.
            Box::pin(self.change()).await?;
        }
        Ok(self.snapshots.borrow().clone())
    }

    pub fn watch(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.snapshots.subscribe()
    }

    /// Takes the tools that a connector lists now.
    pub async fn report_tools(&self, instance: Instance, definitions: &[Json]) -> Result<()> {
        let change = self.change().await?;
        let Some(connector) = change.connector(instance.connector).cloned() else { return Ok(()) };
        let is_granted = change.agents().any(|agent| agent.connector(connector.record.id).is_some());
        let mut changed = catalog::differences(&connector, definitions, is_granted);
        // A tool that one project's copy lacks is still there for the others.
        changed.retain(|tool| tool.listed || instance == connector.first_instance());
        if changed.is_empty() {
            return Ok(());
        }
        change.apply(self.store.save_connector(&connector.record, &changed)).await
    }

    /// Passes on to clients what a connector said of its own accord.
    pub fn notify(&self, instance: Instance, notice: Notice) {
        let _nobody_listens = self.notices.send((instance, notice));
    }

    pub async fn credentials(&self, connector: Id) -> Result<Option<Value>> {
        Ok(self.store.credentials(connector).await?.and_then(|sealed| self.vault.open(connector, &sealed)))
    }

    pub async fn save_credentials(&self, connector: Id, credentials: Option<&Value>) -> Result<()> {
        self.store.save_credentials(connector, credentials.map(|it| self.vault.seal(connector, it))).await
    }

    /// Tells open screens to look again.
    pub fn announce(&self) {
        self.announcer.announce(Audience::Workspace, Event::Setup);
    }

    /// Begins a change. Only one is under way at a time, so its snapshot is the whole truth.
    pub(crate) async fn change(&self) -> Result<Change<'_>> {
        let turn = self.changing.lock().await;
        if self.stale.load(Ordering::SeqCst) {
            self.reload().await?;
        }
        Ok(Change { registry: self, snapshot: self.snapshots.borrow().clone(), _turn: turn })
    }

    async fn reload(&self) -> Result<()> {
        let previous = self.snapshots.borrow().clone();
        self.snapshots.send_replace(Arc::new(previous.reload(&self.store, &self.vault).await?));
        self.stale.store(false, Ordering::SeqCst);
        self.announce();
        Ok(())
    }
}

pub(crate) struct Change<'a> {
    registry: &'a Registry,
    snapshot: Arc<Snapshot>,
    _turn: MutexGuard<'a, ()>,
}

impl Deref for Change<'_> {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl Change<'_> {
    /// Makes `write`. Once this returns, no call is judged on the old snapshot.
    pub(crate) async fn apply<T>(self, write: impl Future<Output = Result<T>>) -> Result<T> {
        /// Whether the reload fails or this future is dropped, the old snapshot must not be trusted.
        struct Doubt<'a>(&'a AtomicBool);
        impl Drop for Doubt<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::SeqCst);
            }
        }

        let doubt = Doubt(&self.registry.stale);
        let written = write.await;
        match self.registry.reload().await {
            Ok(()) => std::mem::forget(doubt),
            Err(error) => {
                tracing::error!("the setup cannot be read back, and no call will run until it can: {error}")
            }
        }
        written
    }
}
