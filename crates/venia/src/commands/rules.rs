//! `venia rule`.

use anyhow::Result;
use clap::{Args, Subcommand};
use hyper::Method;
use serde_json::json;
use venia_gate::{NewRule, RuleView};
use venia_policy::{Condition, RuleKind, Test};
use venia_server::api::Revoked;
use venia_store::Id;

use super::key_and_value;
use crate::client::{Client, escaped};
use crate::terminal::card::describe_conditions;
use crate::terminal::{Output, count, table, time_left};

#[derive(Subcommand)]
pub enum Action {
    /// Make a rule: `always`, or `standing` if it has conditions
    Add(Add),
    /// List the rules in force
    List,
    /// Revoke rules
    Revoke {
        #[arg(value_name = "ID", required_unless_present = "all", conflicts_with = "all")]
        ids: Vec<Id>,
        /// Every rule
        #[arg(long)]
        all: bool,
        /// With --all, only this agent's
        #[arg(long, requires = "all")]
        agent: Option<String>,
    },
}

#[derive(Args)]
pub struct Add {
    agent: String,
    connector: String,
    /// A tool's own name, or `*` for the whole connector
    tool: String,
    /// Only when an argument has this value. Repeat a key to allow several
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    when: Vec<(String, String)>,
    /// Only when an argument is a path in this folder
    #[arg(long, value_name = "KEY=FOLDER", value_parser = key_and_value)]
    under: Vec<(String, String)>,
    /// Only when an argument is an address on this site
    #[arg(long, value_name = "KEY=HOST", value_parser = key_and_value)]
    site: Vec<(String, String)>,
    /// Refuse such calls instead
    #[arg(long, conflicts_with = "ask")]
    never: bool,
    /// Ask about such calls instead, reads included
    #[arg(long)]
    ask: bool,
}

impl From<Add> for NewRule {
    fn from(add: Add) -> Self {
        let mut conditions: Vec<Condition> = Vec::new();
        for (test, pairs) in [(Test::Equals, add.when), (Test::Under, add.under), (Test::Site, add.site)] {
            for (argument, value) in pairs {
                match conditions.iter_mut().find(|known| known.argument == argument && known.test == test) {
                    Some(known) => known.values.push(value),
                    None => conditions.push(Condition { argument, test, values: vec![value] }),
                }
            }
        }
        let kind = match (add.never, add.ask, conditions.is_empty()) {
            (true, ..) => RuleKind::Never,
            (_, true, _) => RuleKind::Ask,
            (.., true) => RuleKind::Always,
            (.., false) => RuleKind::Standing,
        };
        let tool = Some(add.tool).filter(|tool| tool != "*");
        Self { agent: add.agent, connector: add.connector, tool, kind, conditions }
    }
}

pub async fn run(action: Action, client: &Client, output: Output) -> Result<()> {
    let describe_revoked = |Revoked { revoked }| format!("Revoked {}.", count(revoked, "rule"));
    match action {
        Action::Add(add) => {
            output.show(&client.change(Method::POST, "/api/rules", &NewRule::from(add)).await?, describe_new)
        }
        Action::List => output.show(&client.get("/api/rules").await?, list),
        Action::Revoke { all: true, agent, .. } => {
            let whose = agent.map(|agent| format!("?agent={}", escaped(&agent))).unwrap_or_default();
            output.show(&client.delete(&format!("/api/rules{whose}")).await?, describe_revoked)
        }
        Action::Revoke { ids, .. } => {
            for id in &ids {
                client.delete(&format!("/api/rules/{id}")).await?;
            }
            output.say(&json!({"revoked": ids.len()}), &describe_revoked(Revoked { revoked: ids.len() }))
        }
    }
}

fn describe_new(rule: RuleView) -> String {
    let limit = match rule.kind {
        RuleKind::Always => {
            "\n\nOutside text pauses an `always` rule, and an MCP client always counts as having read some.\n\
             For those, fix where the call goes with --when, --under or --site."
        }
        RuleKind::Standing => "\n\nCalls that delete, overwrite or touch a secret still ask.",
        RuleKind::Never | RuleKind::Ask => "",
    };
    list(vec![rule]) + limit
}

fn list(rules: Vec<RuleView>) -> String {
    let row = |rule: RuleView| {
        let all = if rule.kind.loosens() { "every change" } else { "every tool" };
        let covers = rule.tool.unwrap_or(all.into()) + &describe_conditions(&rule.conditions);
        let kind = rule.expires_at.map_or(rule.kind.to_string(), |end| format!("{} left", time_left(end)));
        [rule.id.to_string(), rule.agent, rule.connector, kind, covers]
    };
    table(["RULE", "AGENT", "CONNECTOR", "KIND", "COVERS"], rules.into_iter().map(row), "No rules.")
}
