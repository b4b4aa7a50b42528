//! Connectors that were found in other programs: announced once, and granted to nobody.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_store::{Borrowed, Endpoint, Id, Notice};

use super::{ConnectorChange, Error, Owner, Result};
use crate::Connector;

/// The new connectors that one place has yet to be told of.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Notice)]
pub struct NoticeView {
    /// Null is the inbox.
    #[schema(required)]
    pub agent: Option<String>,
    pub connectors: Vec<String>,
}

impl Owner {
    /// Adds and announces those of `found`, each with its name, that were never found before.
    pub async fn welcome(&self, found: Vec<(String, Borrowed)>) -> Result<()> {
        let store = &self.core.registry.store;
        let known = store.findings(self.me).await?;
        let agents: Vec<Id> = self.agents().await?.iter().map(|agent| agent.record.id).collect();
        for (name, borrowed) in found {
            let finding = finding(&borrowed);
            if known.contains(&finding) {
                continue;
            }
            let name = super::usable_name(&name);
            let names = [
                name.clone(),
                format!("{name:.48}-{}", borrowed.host).replace(' ', "-"),
                format!("{name:.48}-{}", Id::random()),
            ];
            let endpoint = Endpoint::Borrowed(borrowed);
            for name in names {
                match self.add_connector(&name, &endpoint, ConnectorChange::default()).await {
                    Err(Error::NameTaken(_)) => continue,
                    added => store.announce(self.me, &finding, added?.record.id, &agents).await?,
                }
                break;
            }
        }
        self.core.registry.announce();
        Ok(())
    }

    /// Removes a borrowed connector that the owner did not ask to lose, so that it can be found again.
    pub async fn withdraw(&self, connector: &Connector) -> Result<()> {
        if let Some(Endpoint::Borrowed(borrowed)) = &connector.endpoint {
            self.core.registry.store.forget_finding(self.me, &finding(borrowed)).await?;
        }
        self.remove_connector(&connector.record.name).await
    }

    pub async fn notices(&self) -> Result<Vec<NoticeView>> {
        let mut places: BTreeMap<Option<String>, Vec<String>> = BTreeMap::new();
        for (_, agent, connector) in self.open_notices().await? {
            places.entry(agent).or_default().push(connector);
        }
        Ok(places.into_iter().map(|(agent, connectors)| NoticeView { agent, connectors }).collect())
    }

    /// "Not now", in the inbox or in one agent. With no `connectors`, for all of them.
    pub async fn dismiss(&self, agent: Option<&str>, connectors: Option<&[String]>) -> Result<()> {
        let mut notices = self.all_notices().await?;
        notices.retain(|(_, place, connector)| {
            place.as_deref() == agent && connectors.is_none_or(|it| it.contains(connector))
        });
        if !notices.is_empty() {
            self.core
                .registry
                .store
                .dismiss(&notices.into_iter().map(|(notice, ..)| notice).collect::<Vec<_>>())
                .await?;
            self.core.registry.announce();
        }
        Ok(())
    }

    /// A connector that is granted is no news to that agent, nor any longer to the inbox.
    async fn open_notices(&self) -> Result<Vec<(Notice, Option<String>, String)>> {
        let agents = self.agents().await?;
        let mut notices = self.all_notices().await?;
        notices.retain(|(notice, ..)| {
            let mut concerned =
                agents.iter().filter(|agent| notice.agent.is_none_or(|it| it == agent.record.id));
            !concerned.any(|agent| agent.connector(notice.connector).is_some())
        });
        notices.sort_by(|one, other| one.2.cmp(&other.2));
        Ok(notices)
    }

    /// Each with the names of its agent and its connector.
    async fn all_notices(&self) -> Result<Vec<(Notice, Option<String>, String)>> {
        let snapshot = self.core.registry.snapshot().await?;
        let named = |notice: Notice| {
            let agent = match notice.agent {
                Some(agent) => Some(snapshot.agent(agent)?.record.name.clone()),
                None => None,
            };
            let connector = snapshot.connector(notice.connector)?.record.name.clone();
            Some((notice, agent, connector))
        };
        Ok(self.core.registry.store.notices(self.me.owner).await?.into_iter().filter_map(named).collect())
    }
}

fn finding(borrowed: &Borrowed) -> String {
    format!("{} {}", borrowed.host, borrowed.key)
}
