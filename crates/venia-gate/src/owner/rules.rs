//! Listing, making and revoking rules.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_policy::{Condition, RuleKind, Test};
use venia_store::{Id, Millis, Rule, now};

use super::{Error, Owner, Result};
use crate::{Agent, Connector, Snapshot};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRule {
    pub agent: String,
    pub connector: String,
    /// Left out: every tool for a rule that tightens, and every change for one that loosens.
    pub tool: Option<String>,
    pub kind: RuleKind,
    #[serde(default)]
    pub conditions: Vec<Condition>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Rule)]
pub struct RuleView {
    pub id: Id,
    pub agent: String,
    pub connector: String,
    #[schema(required)]
    pub tool: Option<String>,
    pub kind: RuleKind,
    pub conditions: Vec<Condition>,
    #[schema(value_type = i64)]
    pub created_at: Millis,
    /// Set on a rule that holds for a while, in one session.
    #[schema(required, value_type = Option<i64>)]
    pub expires_at: Option<Millis>,
}

impl RuleView {
    fn new(rule: &Rule, agent: &Agent, snapshot: &Snapshot) -> Self {
        let Rule { id, tool, kind, conditions, created_at, expires_at, .. } = rule.clone();
        let connector =
            snapshot.connector(rule.connector).map(|it| it.record.name.clone()).unwrap_or_default();
        Self {
            id,
            agent: agent.record.name.clone(),
            connector,
            tool,
            kind,
            conditions,
            created_at,
            expires_at,
        }
    }
}

impl Owner {
    /// The rules in force, oldest first.
    pub async fn rules(&self) -> Result<Vec<RuleView>> {
        let snapshot = self.core.registry.snapshot().await?;
        let mut rules: Vec<_> =
            self.my_rules(&snapshot).map(|(agent, rule)| RuleView::new(rule, agent, &snapshot)).collect();
        rules.sort_by_key(|rule| (rule.created_at, rule.id));
        Ok(rules)
    }

    /// Making a rule that already covers the same tools returns that one.
    pub async fn add_rule(&self, wanted: NewRule) -> Result<RuleView> {
        let change = self.core.registry.change().await?;
        let agent = self.agent_in(&change, &wanted.agent)?;
        let connector = self.connector_in(&change, &wanted.connector)?;
        if let Some(tool) = wanted.tool.as_ref().filter(|tool| connector.tool(tool).is_none()) {
            return Err(Error::not_found("tool", tool));
        }
        if wanted.kind.loosens() && agent.connector(connector.record.id).is_none() {
            return Err(Error::BadRule(format!("grant {} to {} first", connector.name, agent.name)));
        }
        let conditions =
            wanted.conditions.into_iter().map(|condition| with_whole_folders(condition).checked());
        let conditions = conditions.collect::<std::result::Result<Vec<_>, _>>().map_err(Error::BadRule)?;
        check_arguments_exist(&conditions, &connector, wanted.tool.as_deref())?;

        let NewRule { tool, kind, .. } = wanted;
        let is_the_same = |rule: &&Rule| {
            (rule.connector, &rule.tool, rule.kind, &rule.conditions)
                == (connector.record.id, &tool, kind, &conditions)
                && rule.request.is_none()
                && connector.tools().all(|tool| tool.record.first_seen_at <= rule.created_at)
        };
        if let Some(existing) = agent.rules.iter().find(is_the_same) {
            return Ok(RuleView::new(existing, &agent, &change));
        }
        let rule = Rule {
            ownership: self.me,
            id: Id::random(),
            agent: agent.record.id,
            connector: connector.record.id,
            tool,
            kind,
            conditions,
            request: None,
            expires_at: None,
            created_at: now(),
        };
        let view = RuleView::new(&rule, &agent, &change);
        change.apply(self.core.registry.store.add_rule(&rule)).await?;
        Ok(view)
    }

    pub async fn revoke_rule(&self, id: Id) -> Result<()> {
        match self.revoke_where(|rule| rule.id == id).await? {
            0 => Err(Error::not_found("rule", id)),
            _ => Ok(()),
        }
    }

    /// Revokes every rule, or all of one agent's, and returns how many there were.
    pub async fn revoke_rules(&self, agent: Option<&str>) -> Result<usize> {
        let agent = match agent {
            Some(name) => Some(self.agent(name).await?.record.id),
            None => None,
        };
        self.revoke_where(|rule| agent.is_none_or(|agent| agent == rule.agent)).await
    }

    async fn revoke_where(&self, is_revoked: impl Fn(&Rule) -> bool) -> Result<usize> {
        let change = self.core.registry.change().await?;
        let ids: Vec<Id> =
            self.my_rules(&change).filter(|(_, rule)| is_revoked(rule)).map(|(_, rule)| rule.id).collect();
        change.apply(self.core.registry.store.remove_rules(&ids)).await?;
        Ok(ids.len())
    }

    fn my_rules<'a>(&self, snapshot: &'a Snapshot) -> impl Iterator<Item = (&'a Agent, &'a Rule)> {
        let rules =
            self.my_agents(snapshot).flat_map(|agent| agent.rules.iter().map(move |rule| (&**agent, rule)));
        rules.filter(|(_, rule)| !rule.has_expired())
    }
}

/// A slip in an argument's name would make a rule that looks right and never matches.
fn check_arguments_exist(conditions: &[Condition], connector: &Connector, tool: Option<&str>) -> Result<()> {
    let covered = || connector.tools().filter(|it| tool.is_none_or(|tool| tool == it.record.name));
    match conditions.iter().find(|condition| !covered().any(|tool| tool.may_take(&condition.argument))) {
        Some(Condition { argument, .. }) => Err(Error::BadRule(format!(
            "{} takes no argument \"{argument}\"",
            tool.unwrap_or(&connector.name)
        ))),
        None => Ok(()),
    }
}

fn with_whole_folders(mut condition: Condition) -> Condition {
    if condition.test == Test::Under {
        condition
            .values
            .iter_mut()
            .for_each(|folder| *folder = crate::with_home(folder).display().to_string());
    }
    condition
}
