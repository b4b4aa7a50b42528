//! What is known of a program's connectors, which outlasts its runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::sleep;
use venia_mcp::Json;

use crate::claude::schemas;
use crate::inventory::{any_pending, name_of};
use crate::session::{POLL, Session};
use crate::{Error, Host, Inventory, Launcher, Lent};

/// How long a look waits for connectors that are starting.
const PATIENCE: Duration = Duration::from_secs(4);

pub(crate) struct Catalog {
    pub host: Host,
    pub launcher: Arc<dyn Launcher>,
    pub inventory: watch::Sender<Option<Arc<Inventory>>>,
    described: Mutex<HashMap<String, Vec<Json>>>,
}

impl Catalog {
    pub fn new(host: Host, launcher: Arc<dyn Launcher>) -> Self {
        Self { host, launcher, inventory: watch::Sender::new(None), described: Mutex::default() }
    }

    /// Tools with no schema at all are not remembered, so that the next look tries again.
    pub fn remember(&self, tools_by_key: HashMap<String, Vec<Json>>) {
        let described = tools_by_key.into_iter().filter(|(_, tools)| !tools.iter().all(schemas::is_open));
        self.described.lock().extend(described);
    }

    /// Takes stock, and returns what is then left to do: following the connectors that come late.
    pub async fn look(
        self: &Arc<Self>,
        session: Arc<Session>,
    ) -> Result<(Arc<Inventory>, impl Future<Output = ()> + use<>), Error> {
        let mut listed = session.list().await?;
        while any_pending(&listed) && session.started.elapsed() < PATIENCE {
            sleep(POLL).await;
            listed = session.list().await?;
        }
        let inventory = self.publish(&session, &listed).await;
        Ok((inventory, self.clone().follow(session, listed)))
    }

    async fn follow(self: Arc<Self>, session: Arc<Session>, mut listed: Arc<Vec<Lent>>) {
        while session.may_change(&listed) {
            sleep(4 * POLL).await;
            let Ok(now) = session.list().await else { return };
            if now != listed {
                self.publish(&session, &now).await;
                listed = now;
            }
        }
    }

    async fn publish(&self, session: &Session, listed: &[Lent]) -> Arc<Inventory> {
        let mut connectors = listed.to_vec();
        if self.host == Host::Claude {
            let unknown: Vec<_> = listed.iter().filter(|lent| self.recall(lent).is_none()).collect();
            if !unknown.is_empty() {
                self.remember(schemas::fetch(&*self.launcher, &unknown).await);
            }
            for lent in &mut connectors {
                if let Some(tools) = self.recall(lent) {
                    lent.tools = tools;
                }
            }
        }
        let inventory = Arc::new(Inventory { version: session.version().into(), connectors });
        self.inventory.send_replace(Some(inventory.clone()));
        inventory
    }

    /// The definitions of a connector's tools, if they are known for just these names.
    fn recall(&self, lent: &Lent) -> Option<Vec<Json>> {
        if lent.tools.is_empty() {
            return Some(Vec::new());
        }
        let mut tools = self.described.lock().get(&lent.key)?.clone();
        tools.sort_by_cached_key(name_of);
        tools.iter().filter_map(name_of).eq(lent.tool_names()).then_some(tools)
    }
}
