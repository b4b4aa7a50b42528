//! Commands for connectors and their tools.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use hyper::Method;
use serde_json::{Value, json};
use similar::TextDiff;
use venia_connectors::NewProgram;
use venia_server::api::{ConnectorDetail, ConnectorView, ToolView};
use venia_store::Service;

use super::agents::secret_word;
use super::key_and_value;
use crate::client::{Client, escaped};
use crate::terminal::{Output, count, print, table, visible, word};

#[derive(Args)]
pub struct Add {
    name: String,
    /// A service's address
    #[arg(required_unless_present = "program", conflicts_with_all = ["program", "env"])]
    url: Option<String>,
    /// A program and its arguments. It runs in the present folder
    #[arg(last = true)]
    program: Vec<String>,
    /// A header for a service
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "program")]
    header: Vec<String>,
    /// A variable for a program
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    env: Vec<(String, String)>,
    /// How long a call may take once it is sent [default: 600]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
}

#[derive(Subcommand)]
pub enum Action {
    /// List the connectors
    List,
    /// Show a connector, its tools, and how they changed
    Show { name: String },
    /// Start a connector afresh
    Reconnect { name: String },
    /// Switch a connector, or one of its tools, on
    Enable(Switch),
    /// Switch a connector, or one of its tools, off
    Disable(Switch),
    /// Correct what Venia takes a tool to do
    Effect {
        name: String,
        tool: String,
        #[arg(value_parser = ["read", "write", "destructive", "auto"])]
        effect: String,
    },
    /// Trust a connector's new and changed tools
    Accept {
        name: String,
        /// Accept only if the changes are still the ones that `show` named
        #[arg(long, value_name = "ID")]
        update: Option<String>,
    },
    /// Remove a connector, with its grants and rules
    Remove { name: String },
}

#[derive(Args)]
pub struct Switch {
    name: String,
    #[arg(long)]
    tool: Option<String>,
}

fn path(connector: &str, rest: &str) -> String {
    format!("/api/connectors/{}{rest}", escaped(connector))
}

pub async fn add(new: Add, client: &Client, output: Output) -> Result<()> {
    let mut body = json!({"name": new.name, "timeout_seconds": new.timeout});
    if let Some(url) = new.url {
        let split = |header: &String| header.split_once(':').map(|(name, value)| (name.into(), value.into()));
        let headers = new.header.iter().map(split).collect::<Option<BTreeMap<_, _>>>();
        body["service"] =
            json!(Service { url, headers: headers.context("a header is written `Name: value`")? });
    } else {
        let mut words = new.program.into_iter();
        let (command, args, env) = (words.next(), words.collect(), new.env.into_iter().collect());
        let folder = Some(std::env::current_dir()?.display().to_string());
        body["program"] = json!(NewProgram { command, args, env, folder, command_line: None });
    }
    output.show(&client.change(Method::POST, "/api/connectors", &body).await?, |added: ConnectorView| {
        format!(
            "Added {}, with {}. No agent can use it until `venia grant`.",
            added.name,
            count(added.tool_count, "tool")
        )
    })
}

pub async fn run(action: Action, client: &Client, output: Output) -> Result<()> {
    let patch = async |path: String, change: Value| {
        output.show(&client.change(Method::PATCH, &path, &change).await?, describe)
    };
    let switch = async |Switch { name, tool }, enabled: bool| match tool {
        Some(tool) => patch(path(&name, "/tools"), json!({"tool": tool, "enabled": enabled})).await,
        None => patch(path(&name, ""), json!({"enabled": enabled})).await,
    };
    match action {
        Action::List => output.show(&client.get("/api/connectors").await?, list),
        Action::Show { name } => output.show(&client.get(&path(&name, "")).await?, describe),
        Action::Enable(what) => switch(what, true).await,
        Action::Disable(what) => switch(what, false).await,
        Action::Effect { name, tool, effect } => {
            patch(path(&name, "/tools"), json!({"tool": tool, "effect": effect})).await
        }
        Action::Reconnect { name } => {
            let answer = client.change(Method::POST, &path(&name, "/reconnect"), &()).await?;
            match answer.read::<ConnectorView>()?.failure {
                Some(fault) => bail!("{name} did not start: {fault}"),
                None => output.show(&answer, |connector| list(vec![connector])),
            }
        }
        Action::Accept { name, update } => accept(&name, update, client, output).await,
        Action::Remove { name } => {
            client.delete(&path(&name, "")).await?;
            output.say(&json!({"removed": name}), &format!("Removed the connector {name}."))
        }
    }
}

async fn accept(name: &str, update: Option<String>, client: &Client, output: Output) -> Result<()> {
    let seen: ConnectorDetail = client.get(&path(name, "")).await?.read()?;
    let update = update.or(seen.update).with_context(|| format!("the tools of {name} have not changed"))?;
    if !output.json {
        print(&seen.tools.iter().filter_map(difference).collect::<Vec<_>>().join("\n\n"))?;
    }
    let accepted = client.change(Method::POST, &path(name, "/accept"), &json!({"update": update})).await?;
    output.show(&accepted, |connector: ConnectorView| format!("Accepted the changes to {}.", connector.name))
}

fn list(connectors: Vec<ConnectorView>) -> String {
    let row = |connector: ConnectorView| {
        let tools = match connector.changed_count {
            0 => connector.tool_count.to_string(),
            changed => format!("{} ({changed} changed)", connector.tool_count),
        };
        [connector.name, word(connector.state), tools, connector.agents.join(", "), connector.address]
    };
    let headings = ["CONNECTOR", "STATE", "TOOLS", "AGENTS", "ADDRESS"];
    table(headings, connectors.into_iter().map(row), "No connectors yet. Add one with `venia add`.")
}

fn describe(ConnectorDetail { connector, update, tools }: ConnectorDetail) -> String {
    let row = |tool: &ToolView| {
        let effect = word(tool.effect) + if tool.corrected { " (corrected)" } else { "" };
        [
            tool.name.clone(),
            (if tool.enabled { "on" } else { "off" }).into(),
            effect,
            secret_word(tool.secret),
        ]
    };
    let accept = update.map(|update| {
        format!("Trust them with `venia connector accept {} --update {update}`.", connector.name)
    });
    let failure = connector.failure.as_ref().map(|fault| format!("It is not working: {fault}"));
    let mut parts = vec![list(vec![connector])];
    parts.extend(failure);
    parts.push(table(["TOOL", "STATE", "EFFECT", "SECRET"], tools.iter().map(row), "It has no tools."));
    parts.extend(tools.iter().filter_map(difference).chain(accept));
    parts.join("\n\n")
}

fn difference(tool: &ToolView) -> Option<String> {
    let change = tool.change.as_ref()?;
    let diff = TextDiff::from_lines(change.before.as_deref().unwrap_or_default(), &change.after);
    let diff = diff.unified_diff().missing_newline_hint(false).to_string();
    let lines: Vec<String> = diff.lines().map(visible).collect();
    let what = if change.before.is_some() { "has changed" } else { "is new" };
    Some(format!("{} {what}:\n{}", visible(&tool.name), lines.join("\n")))
}
