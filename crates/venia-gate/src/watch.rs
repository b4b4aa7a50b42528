//! What a listening client is told, without having asked.

use std::collections::VecDeque;
use std::sync::Arc;

use tokio::sync::{broadcast, watch};

use crate::{Instance, Registry, Request, Snapshot};

/// What a connector says of its own accord.
#[derive(Clone, Debug)]
pub enum Notice {
    Prompts,
    Resources,
    Resource { uri: String },
}

#[derive(Debug, PartialEq)]
pub enum Change {
    Tools,
    Prompts,
    Resources,
    /// One that the client follows, by the address that it used.
    Resource {
        uri: String,
    },
}

pub struct Watch {
    request: Arc<Request>,
    seen: Arc<Snapshot>,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    notices: broadcast::Receiver<(Instance, Notice)>,
    untold: VecDeque<Change>,
}

impl Watch {
    pub(crate) fn new(registry: &Registry, request: Arc<Request>) -> Self {
        let snapshots = registry.watch();
        let seen = snapshots.borrow().clone();
        Self { request, seen, snapshots, notices: registry.notices.subscribe(), untold: VecDeque::new() }
    }

    /// `None` once the agent is gone.
    pub async fn next(&mut self) -> Option<Change> {
        while self.untold.is_empty() {
            tokio::select! {
                biased;
                changed = self.snapshots.changed() => changed.ok().and_then(|()| self.compare())?,
                notice = self.notices.recv() => match notice {
                    Ok((instance, notice)) => self.untold.extend(self.as_change(instance, notice)),
                    Err(_missed_some) => self.untold.extend([Change::Prompts, Change::Resources]),
                },
            }
        }
        self.untold.pop_front()
    }

    fn compare(&mut self) -> Option<()> {
        let before = std::mem::replace(&mut self.seen, self.snapshots.borrow_and_update().clone());
        let [was, is] =
            [&before, &self.seen].map(|snapshot| snapshot.agent(self.request.agent).map(|it| &it.toolset));
        let (was, is) = (was?, is?);
        let serving = |toolset: &crate::Toolset| -> Vec<_> {
            toolset
                .connectors()
                .iter()
                .map(|it| (it.record.id, it.record.enabled, it.record.personal, it.record.projects.clone()))
                .collect()
        };
        if before.projects != self.seen.projects || serving(was) != serving(is) {
            self.untold.extend([Change::Tools, Change::Prompts, Change::Resources]);
        } else if !Arc::ptr_eq(was, is) {
            self.untold.push_back(Change::Tools);
        }
        Some(())
    }

    fn as_change(&self, instance: Instance, notice: Notice) -> Option<Change> {
        self.seen.agent(self.request.agent)?.connector(instance.connector)?;
        Some(match notice {
            Notice::Prompts => Change::Prompts,
            Notice::Resources => Change::Resources,
            Notice::Resource { uri } => {
                Change::Resource { uri: self.request.subscriptions.lock().get(&(instance, uri))?.clone() }
            }
        })
    }
}
