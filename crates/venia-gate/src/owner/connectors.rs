//! Connectors and their tools, as settings. Nothing here starts or calls one.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;
use venia_policy::Effect;
use venia_store::{ConnectorRecord, Endpoint, Id, ToolRecord};

use super::{Error, Owner, Result, check_seconds, new_name};
use crate::setup::Change;
use crate::{Connector, Snapshot};

const DEFAULT_TIMEOUT_SECONDS: u32 = 600;

/// The connector that Venia's own file and command tools count as.
const RESERVED_NAME: &str = "local";

#[derive(Clone, Default, Deserialize, ToSchema)]
pub struct ConnectorChange {
    pub enabled: Option<bool>,
    /// How long a call may take once it is sent.
    pub timeout_seconds: Option<u32>,
    /// It serves clients that are in no project.
    pub personal: Option<bool>,
    pub projects: Option<Vec<String>>,
    /// It depends on its folder, so each project has its own copy.
    pub per_project: Option<bool>,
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

    /// A Personal connector, unless `settings` say otherwise.
    pub async fn add_connector(
        &self,
        name: &str,
        endpoint: &Endpoint,
        settings: ConnectorChange,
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
            timeout_seconds: DEFAULT_TIMEOUT_SECONDS,
            personal: true,
            projects: Vec::new(),
            per_project: matches!(endpoint, Endpoint::Program(_)),
            revision: 0,
        };
        let connector = self.with_settings(&change, connector, settings)?;
        self.save_connector(change, &connector, &[]).await
    }

    /// `endpoint` is the same one with other keys.
    pub async fn change_connector(
        &self,
        name: &str,
        wanted: ConnectorChange,
        endpoint: Option<&Endpoint>,
    ) -> Result<Arc<Connector>> {
        let change = self.core.registry.change().await?;
        let mut connector =
            self.with_settings(&change, self.connector_in(&change, name)?.record.clone(), wanted)?;
        if let Some(endpoint) = endpoint {
            connector.sealed_endpoint = self.core.registry.vault.seal(connector.id, endpoint);
        }
        self.save_connector(change, &connector, &[]).await
    }

    fn with_settings(
        &self,
        snapshot: &Snapshot,
        connector: ConnectorRecord,
        wanted: ConnectorChange,
    ) -> Result<ConnectorRecord> {
        let ids = |names: Vec<String>| {
            names.iter().map(|name| Ok(self.project_in(snapshot, name)?.id)).collect::<Result<_>>()
        };
        let timeout_seconds = wanted.timeout_seconds.unwrap_or(connector.timeout_seconds);
        Ok(ConnectorRecord {
            enabled: wanted.enabled.unwrap_or(connector.enabled),
            timeout_seconds: check_seconds("a connector's time-out", timeout_seconds)?,
            personal: wanted.personal.unwrap_or(connector.personal),
            projects: wanted.projects.map(ids).transpose()?.unwrap_or(connector.projects),
            per_project: wanted.per_project.unwrap_or(connector.per_project),
            ..connector
        })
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
