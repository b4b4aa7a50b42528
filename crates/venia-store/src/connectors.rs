//! Connectors and their tools.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_policy::Effect;

use crate::sql::{Query, Row, query};
use crate::{Digest, Id, Millis, Ownership, Result, Store};

/// How a connector is reached. Any part may hold a key, so the whole is stored sealed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Endpoint {
    Service(Service),
    Program(Program),
}

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub url: String,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Where it runs.
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConnectorKind {
    Service,
    Program,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConnectorRecord {
    pub ownership: Ownership,
    pub id: Id,
    pub name: String,
    pub sealed_endpoint: Vec<u8>,
    pub enabled: bool,
    /// How long a call may take once it is sent.
    pub timeout_seconds: u32,
    /// Set by the store, and raised by every save.
    pub revision: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolRecord {
    pub name: String,
    /// As the server sent it.
    pub definition: Arc<str>,
    pub fingerprint: Digest,
    /// What the definition was before a change that the owner has not accepted.
    pub trusted_definition: Option<Arc<str>>,
    /// It appeared after the connector was granted, and the owner has not yet seen it.
    pub is_new: bool,
    /// A tool that the server dropped is remembered, so that it cannot come back changed as a new one.
    pub listed: bool,
    pub enabled: bool,
    pub corrected_effect: Option<Effect>,
    pub first_seen_at: Millis,
}

impl Store {
    pub async fn connectors(&self) -> Result<Vec<ConnectorRecord>> {
        self.rows("SELECT * FROM connectors WHERE workspace_id = $1", &[&self.host.workspace], |row| {
            Ok(ConnectorRecord {
                ownership: row.ownership()?,
                id: row.read("id")?,
                name: row.read("name")?,
                sealed_endpoint: row.read("sealed_endpoint")?,
                enabled: row.read("enabled")?,
                timeout_seconds: row.read("timeout_seconds")?,
                revision: row.read("revision")?,
            })
        })
        .await
    }

    pub async fn tools(&self, connector: Id) -> Result<Vec<ToolRecord>> {
        self.rows("SELECT * FROM tools WHERE connector_id = $1", &[&connector], |row| {
            Ok(ToolRecord {
                name: row.read("name")?,
                definition: row.read("definition")?,
                fingerprint: row.read("fingerprint")?,
                trusted_definition: row.read("trusted_definition")?,
                is_new: row.read("is_new")?,
                listed: row.read("listed")?,
                enabled: row.read("enabled")?,
                corrected_effect: row.read("corrected_effect")?,
                first_seen_at: row.read("first_seen_at")?,
            })
        })
        .await
    }

    /// Adds or updates a connector together with those of its tools that changed.
    pub async fn save_connector(&self, connector: &ConnectorRecord, tools: &[ToolRecord]) -> Result<()> {
        let ConnectorRecord { ownership, id, name, sealed_endpoint, enabled, timeout_seconds, .. } =
            connector;
        let mut statements = vec![query(
            "INSERT INTO connectors VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 1)
             ON CONFLICT (id) DO UPDATE
             SET sealed_endpoint = $6, enabled = $7, timeout_seconds = $8, revision = connectors.revision + 1",
            &[ownership, id, name, sealed_endpoint, enabled, timeout_seconds],
        )];
        statements.extend(tools.iter().map(|tool| save_tool(connector, tool)));
        self.run_together(statements).await
    }

    /// Its tools, grants and rules go with it.
    pub async fn remove_connector(&self, connector: Id) -> Result<()> {
        self.run("DELETE FROM connectors WHERE id = $1", &[&connector]).await.map(drop)
    }
}

fn save_tool(connector: &ConnectorRecord, tool: &ToolRecord) -> Query {
    query(
        "INSERT INTO tools VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
         ON CONFLICT (connector_id, name) DO UPDATE
         SET definition = $6, fingerprint = $7, trusted_definition = $8, is_new = $9, listed = $10,
             enabled = $11, corrected_effect = $12",
        &[
            &connector.ownership,
            &connector.id,
            &tool.name,
            &tool.definition,
            &tool.fingerprint,
            &tool.trusted_definition,
            &tool.is_new,
            &tool.listed,
            &tool.enabled,
            &tool.corrected_effect,
            &tool.first_seen_at,
        ],
    )
}
