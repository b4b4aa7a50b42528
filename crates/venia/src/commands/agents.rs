//! Commands for agents, their grants and their tokens.

use anyhow::Result;
use clap::{Args, Subcommand};
use hyper::Method;
use serde_json::json;
use venia_policy::Secret;
use venia_server::api::{AgentView, OfferedTool, ProjectView, Token};
use venia_store::Asks;

use super::spelled;
use crate::client::{Client, escaped};
use crate::terminal::{Output, count, table, word};

#[derive(Subcommand)]
pub enum Action {
    /// Add an agent, with no connectors
    Add { name: String },
    /// List the agents
    List,
    /// Change an agent's settings
    Set {
        name: String,
        /// How much it asks: everything, changes or risky
        #[arg(long, value_parser = spelled::<Asks>)]
        asks: Option<Asks>,
        /// With one connector, keep the server's own tool names
        #[arg(long, value_name = "BOOL")]
        own_names: Option<bool>,
        /// How long its client can wait for a card, or `auto`
        #[arg(long, value_name = "SECONDS", value_parser = seconds_or_auto)]
        wait: Option<u32>,
    },
    /// Remove an agent, with its tokens and rules
    Remove { name: String },
}

#[derive(Args)]
pub struct Grants {
    agent: String,
    #[arg(required = true, value_name = "CONNECTOR")]
    connectors: Vec<String>,
}

fn seconds_or_auto(text: &str) -> Result<u32, std::num::ParseIntError> {
    if text == "auto" { Ok(0) } else { text.parse() }
}

fn path(agent: &str, rest: &str) -> String {
    format!("/api/agents/{}{rest}", escaped(agent))
}

pub async fn run(action: Action, client: &Client, output: Output) -> Result<()> {
    match action {
        Action::Add { name } => output.show(
            &client.change(Method::POST, "/api/agents", &json!({"name": name})).await?,
            |agent: AgentView| {
                format!("Added the agent {}. Give it connectors with `venia grant`.", agent.name)
            },
        ),
        Action::List => output.show(&client.get("/api/agents").await?, describe),
        Action::Set { name, asks, own_names, wait } => {
            let change = json!({"asks": asks, "own_names": own_names, "wait_seconds": wait});
            output.show(&client.change(Method::PATCH, &path(&name, ""), &change).await?, |agent| {
                describe(vec![agent])
            })
        }
        Action::Remove { name } => {
            client.delete(&path(&name, "")).await?;
            output.say(&json!({"removed": name}), &format!("Removed the agent {name}."))
        }
    }
}

fn describe(agents: Vec<AgentView>) -> String {
    let row = |agent: AgentView| {
        let wait = agent.wait_seconds.map_or("auto".into(), |seconds| format!("{seconds} s"));
        let (tools, tokens) = (agent.tool_count.to_string(), agent.tokens.to_string());
        [agent.name, word(agent.asks), wait, tokens, tools, agent.connectors.join(", ")]
    };
    let headings = ["AGENT", "ASKS", "WAITS", "TOKENS", "TOOLS", "CONNECTORS"];
    table(headings, agents.into_iter().map(row), "No agents yet. Add one with `venia agent add`.")
}

/// `verb` is `grant` or `revoke`.
pub async fn change_grants(verb: &str, grants: Grants, client: &Client, output: Output) -> Result<()> {
    let changed = client
        .change(Method::POST, &path(&grants.agent, "/grants"), &json!({verb: grants.connectors}))
        .await?;
    let projects: Vec<ProjectView> = client.get("/api/projects").await?.read()?;
    output.show(&changed, |agent: AgentView| {
        let summary = match agent.connectors.join(", ") {
            none if none.is_empty() => format!("{} has no connectors now.", agent.name),
            connectors => {
                format!("{} can use {connectors}: {}.", agent.name, count(agent.tool_count, "tool"))
            }
        };
        let gaps =
            grants.connectors.iter().filter(|name| agent.connectors.contains(name)).filter_map(|name| {
                let lacking: Vec<&str> =
                    projects.iter().filter(|it| !it.connectors.contains(name)).map(|it| &*it.name).collect();
                (!lacking.is_empty()).then(|| {
                    format!(
                        "
{name} is not used in {}: `venia connector set {name} --projects` changes that.",
                        lacking.join(", ")
                    )
                })
            });
        summary + &gaps.collect::<String>()
    })
}

pub async fn issue_token(agent: &str, client: &Client, output: Output) -> Result<()> {
    output
        .show(&client.change(Method::POST, &path(agent, "/tokens"), &()).await?, |issued: Token| issued.token)
}

pub async fn revoke_tokens(agent: &str, client: &Client, output: Output) -> Result<()> {
    client.delete(&path(agent, "/tokens")).await?;
    output.say(&json!({"revoked": agent}), &format!("No token of {agent} works any more."))
}

pub async fn tools(agent: &str, client: &Client, output: Output) -> Result<()> {
    output.show(&client.get(&path(agent, "/tools")).await?, |tools: Vec<OfferedTool>| {
        let rows = tools.into_iter().map(|tool| [tool.name, word(tool.effect), secret_word(tool.secret)]);
        table(["TOOL", "EFFECT", "SECRET"], rows, "No tools yet. Grant a connector with `venia grant`.")
    })
}

pub(super) fn secret_word(secret: Secret) -> String {
    if secret == Secret::None { String::new() } else { word(secret) }
}
