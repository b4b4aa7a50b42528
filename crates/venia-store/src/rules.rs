//! The owner's remembered rules.

use venia_policy::{Condition, RuleKind};

use crate::sql::{Query, Row, query};
use crate::{Id, Millis, Ownership, Result, Store, now};

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub ownership: Ownership,
    pub id: Id,
    pub agent: Id,
    pub connector: Id,
    /// `None` is every tool for a rule that tightens, and every change for one that loosens.
    pub tool: Option<String>,
    pub kind: RuleKind,
    pub conditions: Vec<Condition>,
    /// The one request in which a rule "for a while" holds.
    pub request: Option<Id>,
    pub expires_at: Option<Millis>,
    pub created_at: Millis,
}

impl Rule {
    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|end| end <= now())
    }

    pub(crate) fn insert(&self) -> Query {
        let Self { ownership, id, agent, connector, tool, kind, conditions, request, expires_at, created_at } =
            self;
        query(
            "INSERT INTO rules VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
            &[ownership, id, agent, connector, tool, kind, conditions, request, expires_at, created_at],
        )
    }
}

impl Store {
    /// The rules in force, oldest first.
    pub async fn rules(&self) -> Result<Vec<Rule>> {
        let sql = "SELECT * FROM rules WHERE workspace_id = $1 AND (expires_at IS NULL OR expires_at > $2)
                   ORDER BY created_at, id";
        self.rows(sql, &[&self.host.workspace, &now()], |row| {
            Ok(Rule {
                ownership: row.ownership()?,
                id: row.read("id")?,
                agent: row.read("agent_id")?,
                connector: row.read("connector_id")?,
                tool: row.read("tool")?,
                kind: row.read("kind")?,
                conditions: row.read("conditions")?,
                request: row.read("request_id")?,
                expires_at: row.read("expires_at")?,
                created_at: row.read("created_at")?,
            })
        })
        .await
    }

    pub async fn add_rule(&self, rule: &Rule) -> Result<()> {
        self.run_together(vec![rule.insert()]).await
    }

    pub async fn remove_rules(&self, rules: &[Id]) -> Result<()> {
        self.run_together(rules.iter().map(|id| query("DELETE FROM rules WHERE id = $1", &[id])).collect())
            .await
    }
}
