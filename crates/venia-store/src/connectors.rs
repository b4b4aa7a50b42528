//! Connectors and their tools.

use std::sync::Arc;

use venia_policy::Effect;

use crate::sql::{Query, Row, query};
use crate::{Digest, Id, Millis, Ownership, Result, Store};

#[derive(Clone, Debug, PartialEq)]
pub struct ConnectorRecord {
    pub ownership: Ownership,
    pub id: Id,
    pub name: String,
    pub sealed_endpoint: Vec<u8>,
    pub enabled: bool,
    /// How long a call may take once it is sent.
    pub timeout_seconds: u32,
    /// It serves clients that are in no project.
    pub personal: bool,
    pub projects: Vec<Id>,
    /// It depends on its folder, so each project has its own copy.
    pub per_project: bool,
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
        let sql = "SELECT * FROM project_connectors WHERE workspace_id = $1 ORDER BY project_id";
        let uses: Vec<(Id, Id)> = self
            .rows(sql, &[&self.host.workspace], |row| {
                Ok((row.read("connector_id")?, row.read("project_id")?))
            })
            .await?;
        self.rows("SELECT * FROM connectors WHERE workspace_id = $1", &[&self.host.workspace], |row| {
            let id = row.read("id")?;
            Ok(ConnectorRecord {
                ownership: row.ownership()?,
                id,
                name: row.read("name")?,
                sealed_endpoint: row.read("sealed_endpoint")?,
                enabled: row.read("enabled")?,
                timeout_seconds: row.read("timeout_seconds")?,
                personal: row.read("personal")?,
                projects: uses.iter().filter(|(connector, _)| *connector == id).map(|&(_, it)| it).collect(),
                per_project: row.read("per_project")?,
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
        let mut statements = vec![
            query(
                "INSERT INTO connectors VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 1)
                 ON CONFLICT (id) DO UPDATE
                 SET sealed_endpoint = $6, enabled = $7, timeout_seconds = $8, personal = $9, per_project = $10,
                     revision = connectors.revision + 1",
                &[ownership, id, name, sealed_endpoint, enabled, timeout_seconds, &connector.personal, &connector.per_project],
            ),
            query("DELETE FROM project_connectors WHERE connector_id = $1", &[id]),
        ];
        let used_in = "INSERT INTO project_connectors VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        statements.extend(connector.projects.iter().map(|project| query(used_in, &[ownership, id, project])));
        statements.extend(tools.iter().map(|tool| save_tool(connector, tool)));
        self.run_together(statements).await
    }

    pub async fn credentials(&self, connector: Id) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT sealed FROM credentials WHERE connector_id = $1";
        Ok(self.rows(sql, &[&connector], |row| row.read("sealed")).await?.pop())
    }

    /// `None` forgets them. Nothing is saved for a connector that has been removed.
    pub async fn save_credentials(&self, connector: Id, sealed: Option<Vec<u8>>) -> Result<()> {
        let save = "INSERT INTO credentials SELECT workspace_id, owner_id, machine_id, id, $2 FROM connectors
                    WHERE id = $1 ON CONFLICT (connector_id) DO UPDATE SET sealed = $2";
        match sealed {
            Some(sealed) => self.run(save, &[&connector, &sealed]).await.map(drop),
            None => {
                self.run("DELETE FROM credentials WHERE connector_id = $1", &[&connector]).await.map(drop)
            }
        }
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
