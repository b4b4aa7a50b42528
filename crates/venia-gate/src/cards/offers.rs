//! The rules that a card offers to make.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_policy::{Condition, RuleKind};
use venia_store::{Id, Millis, Rule, now};

use crate::case::Case;

const A_WHILE: Millis = 30 * 60 * 1000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    /// Thirty minutes, in this session.
    While,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Tool,
    /// This tool, on this web site.
    Site,
    /// Every change of this connector.
    Connector,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Offer {
    pub span: Span,
    pub scope: Scope,
    pub kind: RuleKind,
    pub conditions: Vec<Condition>,
}

impl Offer {
    pub(crate) fn rule(&self, case: &Case) -> Rule {
        let for_a_while = self.span == Span::While;
        Rule {
            tool: (self.scope != Scope::Connector).then(|| case.tool.record.name.clone()),
            conditions: self.conditions.clone(),
            request: for_a_while.then_some(case.request.id),
            expires_at: for_a_while.then(|| now() + A_WHILE),
            ..case.rule_for_its_tool(self.kind)
        }
    }
}

impl Case {
    pub(crate) fn rule_for_its_tool(&self, kind: RuleKind) -> Rule {
        Rule {
            ownership: self.agent.record.ownership,
            id: Id::random(),
            agent: self.agent.record.id,
            connector: self.connector.record.id,
            tool: Some(self.tool.record.name.clone()),
            kind,
            conditions: Vec::new(),
            request: None,
            expires_at: None,
            created_at: now(),
        }
    }
}

/// The narrowest first, and only those that would have let this very call through.
pub(super) fn for_case(case: &Case) -> Vec<Offer> {
    use RuleKind::{Always, Standing};
    let arguments = case.arguments.value();
    let offer = |span, scope, kind| Some(Offer { span, scope, kind, conditions: Vec::new() });
    let fixing = |span, scope, conditions: Vec<Condition>| {
        (!conditions.is_empty()).then_some(Offer { span, scope, kind: Standing, conditions })
    };
    let candidates = [
        fixing(Span::While, Scope::Site, venia_policy::sites(arguments)),
        offer(Span::While, Scope::Tool, Standing),
        offer(Span::While, Scope::Connector, Standing),
        fixing(Span::Always, Scope::Tool, venia_policy::destinations(arguments)),
        offer(Span::Always, Scope::Tool, Always),
        offer(Span::Always, Scope::Connector, Always),
    ];
    candidates.into_iter().flatten().filter(|offer| case.would_pass_with(&offer.rule(case))).collect()
}
