//! Connectors and their tools, as settings. Nothing here starts or calls one.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;
use venia_policy::Effect;
use venia_store::{ConnectorRecord, Endpoint, Id, ToolRecord};

use super::{Error, Owner, Result, check_seconds, new_name};
use crate::Connector;
use crate::setup::Change;

const DEFAULT_TIMEOUT_SECONDS: u32 = 600;

/// The connector that Venia's own file and command tools count as.
const RESERVED_NAME: &str = "local";

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ConnectorChange {
    pub enabled: Option<bool>,
    /// How long a call may take once it is sent.
    pub timeout_seconds: Option<u32>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolChange {
    pub tool: String,
    pub enabled: Option<bool>,
    pub effect: Option<Correction>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Correction {
    /// Back to Venia's own judgement.
    Auto,
    Read,
    Write,
    Destructive,
}

impl Owner {
    /// Sorted by name.
    pub async fn connectors(&self) -> Result<Vec<Arc<Connector>>> {
        let mut connectors: Vec<_> =
            self.my_connectors(&*self.core.registry.snapshot().await?).cloned().collect();
        connectors.sort_by_key(|connector| connector.name.to_lowercase());
        Ok(connectors)
    }

    pub async fn connector(&self, name: &str) -> Result<Arc<Connector>> {
        self.connector_in(&*self.core.registry.snapshot().await?, name)
    }

    pub async fn add_connector(
        &self,
        name: &str,
        endpoint: &Endpoint,
        timeout: Option<u32>,
    ) -> Result<Arc<Connector>> {
        let change = self.core.registry.change().await?;
        let taken = self.my_connectors(&change).map(|connector| &*connector.name);
        let id = Id::random();
        let connector = ConnectorRecord {
            ownership: self.me,
            id,
            name: new_name(name, taken.chain([RESERVED_NAME]))?,
            sealed_endpoint: self.core.registry.vault.seal(id, endpoint),
            enabled: true,
            timeout_seconds: check_timeout(timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS))?,
            revision: 0,
        };
        self.save_connector(change, &connector, &[]).await
    }

    pub async fn change_connector(&self, name: &str, wanted: ConnectorChange) -> Result<Arc<Connector>> {
        let change = self.core.registry.change().await?;
        let mut connector = self.connector_in(&change, name)?.record.clone();
        connector.enabled = wanted.enabled.unwrap_or(connector.enabled);
        connector.timeout_seconds =
            check_timeout(wanted.timeout_seconds.unwrap_or(connector.timeout_seconds))?;
        self.save_connector(change, &connector, &[]).await
    }

    pub async fn change_tool(&self, name: &str, wanted: ToolChange) -> Result<Arc<Connector>> {
        let change = self.core.registry.change().await?;
        let connector = self.connector_in(&change, name)?;
        let tool = connector.tool(&wanted.tool).ok_or_else(|| Error::not_found("tool", &wanted.tool))?;
        let mut tool = tool.record.clone();
        tool.enabled = wanted.enabled.unwrap_or(tool.enabled);
        tool.corrected_effect = match wanted.effect {
            None => tool.corrected_effect,
            Some(Correction::Auto) => None,
            Some(Correction::Read) => Some(Effect::Read),
            Some(Correction::Write) => Some(Effect::Write),
            Some(Correction::Destructive) => Some(Effect::Destructive),
        };
        self.save_connector(change, &connector.record, &[tool]).await
    }

    /// Trusts the new and changed tools, provided that `update` still names them.
    pub async fn accept_update(&self, name: &str, update: &str) -> Result<Arc<Connector>> {
        let change = self.core.registry.change().await?;
        let connector = self.connector_in(&change, name)?;
        if connector.update().as_deref() != Some(update) {
            return Err(Error::UpdateMoved);
        }
        let accept =
            |tool: &ToolRecord| ToolRecord { trusted_definition: None, is_new: false, ..tool.clone() };
        let accepted: Vec<_> = connector.unaccepted().map(|tool| accept(&tool.record)).collect();
        self.save_connector(change, &connector.record, &accepted).await
    }

    pub async fn remove_connector(&self, name: &str) -> Result<()> {
        let change = self.core.registry.change().await?;
        let connector = self.connector_in(&change, name)?;
        Ok(change.apply(self.core.registry.store.remove_connector(connector.record.id)).await?)
    }

    async fn save_connector(
        &self,
        change: Change<'_>,
        connector: &ConnectorRecord,
        tools: &[ToolRecord],
    ) -> Result<Arc<Connector>> {
        change.apply(self.core.registry.store.save_connector(connector, tools)).await?;
        self.connector(&connector.name).await
    }
}

fn check_timeout(seconds: u32) -> Result<u32> {
    check_seconds("a connector's time-out", seconds)
}
