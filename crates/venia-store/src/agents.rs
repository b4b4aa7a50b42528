//! Agents, their tokens and their grants.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use utoipa::ToSchema;

use crate::sql::{Row, query};
use crate::{Digest, Id, Ownership, Result, Store, now};

/// The setting "How much it asks".
#[derive(Clone, Copy, Debug, Default, PartialEq, Display, EnumString, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Asks {
    Everything,
    #[default]
    Changes,
    Risky,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AgentRecord {
    pub ownership: Ownership,
    pub id: Id,
    pub name: String,
    pub asks: Asks,
    /// With one connector, its tools keep the server's names.
    pub own_names: bool,
    /// How long its client can be kept waiting, where the owner knows better than Venia.
    pub wait_seconds: Option<u32>,
}

impl Store {
    pub async fn agents(&self) -> Result<Vec<AgentRecord>> {
        self.rows("SELECT * FROM agents WHERE workspace_id = $1", &[&self.host.workspace], |row| {
            Ok(AgentRecord {
                ownership: row.ownership()?,
                id: row.read("id")?,
                name: row.read("name")?,
                asks: row.read("asks")?,
                own_names: row.read("own_names")?,
                wait_seconds: row.read("wait_seconds")?,
            })
        })
        .await
    }

    pub async fn save_agent(&self, agent: &AgentRecord) -> Result<()> {
        let AgentRecord { ownership, id, name, asks, own_names, wait_seconds } = agent;
        let sql = "INSERT INTO agents VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                   ON CONFLICT (id) DO UPDATE SET asks = $6, own_names = $7, wait_seconds = $8";
        self.run(sql, &[ownership, id, name, asks, own_names, wait_seconds]).await.map(drop)
    }

    /// Its tokens, grants and rules go with it.
    pub async fn remove_agent(&self, agent: Id) -> Result<()> {
        self.run("DELETE FROM agents WHERE id = $1", &[&agent]).await.map(drop)
    }

    /// Each token's digest, and its agent.
    pub async fn tokens(&self) -> Result<Vec<(Digest, Id)>> {
        let sql = "SELECT digest, agent_id FROM agent_tokens WHERE workspace_id = $1";
        self.rows(sql, &[&self.host.workspace], |row| Ok((row.read("digest")?, row.read("agent_id")?))).await
    }

    pub async fn add_token(&self, agent: &AgentRecord, token: &Digest) -> Result<()> {
        let sql = "INSERT INTO agent_tokens VALUES ($1, $2, $3, $4, $5, $6)";
        self.run(sql, &[&agent.ownership, token, &agent.id, &now()]).await.map(drop)
    }

    pub async fn revoke_tokens(&self, agent: Id) -> Result<()> {
        self.run("DELETE FROM agent_tokens WHERE agent_id = $1", &[&agent]).await.map(drop)
    }

    /// Pairs of agent and connector.
    pub async fn grants(&self) -> Result<Vec<(Id, Id)>> {
        let sql = "SELECT agent_id, connector_id FROM grants WHERE workspace_id = $1";
        self.rows(sql, &[&self.host.workspace], |row| Ok((row.read("agent_id")?, row.read("connector_id")?)))
            .await
    }

    /// A revoked grant takes its loosening rules along, so that granting again starts from asking.
    pub async fn change_grants(&self, agent: &AgentRecord, grant: &[Id], revoke: &[Id]) -> Result<()> {
        let add = "INSERT INTO grants VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        let removals = [
            "DELETE FROM grants WHERE agent_id = $1 AND connector_id = $2",
            "DELETE FROM rules WHERE agent_id = $1 AND connector_id = $2 AND kind IN ('standing', 'always')",
        ];
        let added = grant.iter().map(|connector| query(add, &[&agent.ownership, &agent.id, connector]));
        let removed =
            revoke.iter().flat_map(|connector| removals.map(|sql| query(sql, &[&agent.id, connector])));
        self.run_together(added.chain(removed).collect()).await
    }

    /// The agents whose run of calls has seen a secret.
    pub async fn paused_runs(&self) -> Result<Vec<Id>> {
        let sql = "SELECT agent_id FROM paused_runs WHERE workspace_id = $1";
        self.rows(sql, &[&self.host.workspace], |row| row.read("agent_id")).await
    }

    pub async fn pause_run(&self, ownership: Ownership, agent: Id) -> Result<()> {
        let sql = "INSERT INTO paused_runs VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.run(sql, &[&ownership, &agent]).await.map(drop)
    }

    pub async fn end_paused_run(&self, agent: Id) -> Result<()> {
        self.run("DELETE FROM paused_runs WHERE agent_id = $1", &[&agent]).await.map(drop)
    }
}
