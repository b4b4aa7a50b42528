//! Agents, their grants and their tokens.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;
use venia_store::{AgentRecord, Asks, CardState, Id, digest, random_secret};

use super::{Owner, Result, check_seconds, new_name};
use crate::{Agent, Connector};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentChange {
    pub asks: Option<Asks>,
    /// With one connector, its tools keep the server's names.
    pub own_names: Option<bool>,
    /// How long its client can wait for a card. 0 leaves that to Venia.
    pub wait_seconds: Option<u32>,
}

impl Owner {
    /// Sorted by name.
    pub async fn agents(&self) -> Result<Vec<Arc<Agent>>> {
        let mut agents: Vec<_> = self.my_agents(&*self.core.registry.snapshot().await?).cloned().collect();
        agents.sort_by_key(|agent| agent.name.to_lowercase());
        Ok(agents)
    }

    /// Those that were granted `connector`, sorted by name.
    pub async fn agents_with(&self, connector: &Connector) -> Result<Vec<Arc<Agent>>> {
        let mut agents = self.agents().await?;
        agents.retain(|agent| agent.connector(connector.record.id).is_some());
        Ok(agents)
    }

    pub async fn agent(&self, name: &str) -> Result<Arc<Agent>> {
        self.agent_in(&*self.core.registry.snapshot().await?, name)
    }

    pub async fn add_agent(&self, name: &str) -> Result<Arc<Agent>> {
        let change = self.core.registry.change().await?;
        let agent = AgentRecord {
            ownership: self.me,
            id: Id::random(),
            name: new_name(name, change.agents().map(|agent| &*agent.name))?,
            asks: Asks::default(),
            own_names: false,
            wait_seconds: None,
        };
        change.apply(self.core.registry.store.save_agent(&agent)).await?;
        self.agent(&agent.name).await
    }

    pub async fn change_agent(&self, name: &str, wanted: AgentChange) -> Result<Arc<Agent>> {
        let change = self.core.registry.change().await?;
        let mut agent = self.agent_in(&change, name)?.record.clone();
        agent.asks = wanted.asks.unwrap_or(agent.asks);
        agent.own_names = wanted.own_names.unwrap_or(agent.own_names);
        agent.wait_seconds = match wanted.wait_seconds {
            None => agent.wait_seconds,
            Some(0) => None,
            Some(seconds) => Some(check_seconds("the time a client can wait", seconds)?),
        };
        change.apply(self.core.registry.store.save_agent(&agent)).await?;
        self.agent(name).await
    }

    pub async fn remove_agent(&self, name: &str) -> Result<()> {
        let change = self.core.registry.change().await?;
        let agent = self.agent_in(&change, name)?;
        Ok(change.apply(self.core.registry.store.remove_agent(agent.record.id)).await?)
    }

    pub async fn change_grants(
        &self,
        name: &str,
        granted: &[String],
        revoke: &[String],
    ) -> Result<Arc<Agent>> {
        let change = self.core.registry.change().await?;
        let agent = self.agent_in(&change, name)?;
        let ids = |names: &[String]| -> Result<Vec<Id>> {
            names.iter().map(|name| Ok(self.connector_in(&change, name)?.record.id)).collect()
        };
        let (grant, revoke) = (ids(granted)?, ids(revoke)?);
        change.apply(self.core.registry.store.change_grants(&agent.record, &grant, &revoke)).await?;
        self.dismiss(Some(name), Some(granted)).await?;
        self.agent(name).await
    }

    /// Only its digest is kept, so a token is seen this once.
    pub async fn issue_token(&self, name: &str) -> Result<String> {
        let change = self.core.registry.change().await?;
        let agent = self.agent_in(&change, name)?;
        let token = format!("venia_{}", random_secret());
        change.apply(self.core.registry.store.add_token(&agent.record, &digest(&token))).await?;
        Ok(token)
    }

    /// Its open cards end too: whoever raised them is no longer trusted.
    pub async fn revoke_tokens(&self, name: &str) -> Result<()> {
        let change = self.core.registry.change().await?;
        let agent = self.agent_in(&change, name)?.record.id;
        change.apply(self.core.registry.store.revoke_tokens(agent)).await?;
        for held in self.core.cards.all_open().iter().filter(|held| held.agent() == agent) {
            self.core.cards.end(held, CardState::Revoked).await;
        }
        self.core.cards.discard_parked(agent, |_| true);
        Ok(())
    }
}
