//! Connectors found in other programs, each announced once.

use crate::sql::{Row, query};
use crate::{Id, Ownership, Result, Store};

/// Stands for the inbox where a notice names its agent.
const INBOX: Id = Id(0);

#[derive(Debug, PartialEq)]
pub struct Notice {
    pub connector: Id,
    /// `None` is the inbox.
    pub agent: Option<Id>,
}

impl Store {
    /// Everything that was ever announced to this person on this machine, removed since or not.
    pub async fn findings(&self, person: Ownership) -> Result<Vec<String>> {
        let sql =
            "SELECT finding FROM findings WHERE workspace_id = $1 AND owner_id = $2 AND machine_id = $3";
        self.rows(sql, &[&person], |row| row.read("finding")).await
    }

    pub async fn forget_finding(&self, person: Ownership, finding: &str) -> Result<()> {
        let sql = "DELETE FROM findings WHERE workspace_id = $1 AND owner_id = $2 AND machine_id = $3 AND finding = $4";
        self.run(sql, &[&person, &finding]).await.map(drop)
    }

    /// Tells of `connector` in the inbox and in each of `agents`.
    pub async fn announce(
        &self,
        person: Ownership,
        finding: &str,
        connector: Id,
        agents: &[Id],
    ) -> Result<()> {
        let notice = "INSERT INTO notices VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        let notices = agents.iter().chain([&INBOX]).map(|agent| query(notice, &[&person, &connector, agent]));
        let found = query(
            "INSERT INTO findings VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            &[&person, &finding],
        );
        self.run_together(notices.chain([found]).collect()).await
    }

    pub async fn notices(&self, owner: Id) -> Result<Vec<Notice>> {
        self.rows("SELECT * FROM notices WHERE owner_id = $1", &[&owner], |row| {
            let agent = Some(row.read("agent_id")?).filter(|agent| *agent != INBOX);
            Ok(Notice { connector: row.read("connector_id")?, agent })
        })
        .await
    }

    pub async fn dismiss(&self, notices: &[Notice]) -> Result<()> {
        let sql = "DELETE FROM notices WHERE connector_id = $1 AND agent_id = $2";
        let dismissal = |notice: &Notice| query(sql, &[&notice.connector, &notice.agent.unwrap_or(INBOX)]);
        self.run_together(notices.iter().map(dismissal).collect()).await
    }
}
