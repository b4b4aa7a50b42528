//! Commands for connectors and their tools.

use std::collections::BTreeMap;
use std::io::IsTerminal;

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use hyper::Method;
use serde_json::{Value, json};
use similar::TextDiff;
use venia_connectors::NewProgram;
use venia_server::api::{ConnectorDetail, ConnectorView, Tested, ToolView};
use venia_store::{Service, Transport};

use super::agents::secret_word;
use super::sign_in::{sign_in, sign_out};
use super::{key_and_value, spelled};
use crate::client::{Client, escaped};
use crate::terminal::{Output, count, print, secret, table, visible, word};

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
    /// How to speak to a service: auto, http, sse or websocket
    #[arg(long, default_value = "auto", value_parser = spelled::<Transport>, conflicts_with = "program")]
    transport: Transport,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// For a service that does not let Venia register itself
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    #[arg(long, value_name = "SECRET", requires = "client_id")]
    client_secret: Option<String>,
    /// How long a call may take once it is sent; 600 at first
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
}

#[derive(Args)]
pub struct Set {
    name: String,
    /// Whether it serves clients that are in no project
    #[arg(long, value_name = "BOOL")]
    personal: Option<bool>,
    /// The projects that use it, separated by commas
    #[arg(long, value_name = "NAMES")]
    projects: Option<String>,
    /// Whether each project has its own copy, run in its folder
    #[arg(long, value_name = "BOOL")]
    per_project: Option<bool>,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
pub enum Action {
    /// List the connectors
    List,
    /// Show a connector, its tools, and how they changed
    Show { name: String },
    /// Ask a connector for its tools now
    Test { name: String },
    /// Change a connector's settings
    Set(Set),
    /// Change a header or variable. Its value is typed unseen, or read from standard input
    Key { name: String, key: String },
    /// Sign in to a connector's service
    SignIn {
        name: String,
        /// Print the address without opening a browser
        #[arg(long)]
        no_open: bool,
    },
    /// Sign out, and revoke the access at the service
    SignOut { name: String },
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

pub(super) fn path(connector: &str, rest: &str) -> String {
    format!("/api/connectors/{}{rest}", escaped(connector))
}

pub async fn add(new: Add, client: &Client, output: Output) -> Result<()> {
    let Common { client_id, client_secret, timeout } = new.common;
    let mut body = json!({"name": new.name, "timeout_seconds": timeout});
    if let Some(url) = new.url {
        let split = |header: &String| header.split_once(':').map(|(name, value)| (name.into(), value.into()));
        let headers = new.header.iter().map(split).collect::<Option<BTreeMap<_, _>>>();
        let headers = headers.context("a header is written `Name: value`")?;
        body["service"] = json!(Service { url, headers, transport: new.transport, client_id, client_secret });
    } else {
        let mut words = new.program.into_iter();
        let (command, args, env) = (words.next(), words.collect(), new.env.into_iter().collect());
        let folder = Some(std::env::current_dir()?.display().to_string());
        body["program"] = json!(NewProgram { command, args, env, folder, command_line: None });
    }
    let answer = client.change(Method::POST, "/api/connectors", &body).await?;
    let ConnectorView { name, health, tool_count, .. } = answer.read()?;
    if health.failure.is_some() && !output.json && std::io::stdin().is_terminal() {
        return sign_in(&name, true, client, output).await;
    }
    output.show(&answer, |_: ConnectorView| match health.failure {
        Some(_) => format!("Added {name}. Sign in to use it: `venia connector sign-in {name}`."),
        None => format!(
            "Added {name}, with {}. No agent can use it until `venia grant`.",
            count(tool_count, "tool")
        ),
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
        Action::Test { name } => output
            .show(&client.change(Method::POST, &path(&name, "/test"), &()).await?, |tested: Tested| {
                format!("{name} answered, with {}.", count(tested.tool_count, "tool"))
            }),
        Action::Set(Set { name, personal, projects, per_project, common }) => {
            let projects = projects
                .as_ref()
                .map(|names| names.split(',').map(str::trim).filter(|it| !it.is_empty()).collect::<Vec<_>>());
            let change = json!({
                "personal": personal,
                "projects": projects,
                "per_project": per_project,
                "timeout_seconds": common.timeout,
                "client_id": common.client_id,
                "client_secret": common.client_secret,
            });
            patch(path(&name, ""), change).await
        }
        Action::Key { name, key } => {
            let value = match std::io::stdin().is_terminal() {
                true => secret(&format!("New value of {key} (empty removes it): "))?,
                false => std::io::read_to_string(std::io::stdin())?,
            };
            patch(path(&name, ""), json!({"keys": {key: value}})).await
        }
        Action::SignIn { name, no_open } => sign_in(&name, !no_open, client, output).await,
        Action::SignOut { name } => sign_out(&name, client, output).await,
        Action::Enable(what) => switch(what, true).await,
        Action::Disable(what) => switch(what, false).await,
        Action::Effect { name, tool, effect } => {
            patch(path(&name, "/tools"), json!({"tool": tool, "effect": effect})).await
        }
        Action::Reconnect { name } => {
            let answer = client.change(Method::POST, &path(&name, "/reconnect"), &()).await?;
            match answer.read::<ConnectorView>()?.health.failure {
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
        [connector.name, word(connector.health.state), tools, connector.agents.join(", "), connector.address]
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
    let failure = connector.health.failure.as_ref().map(|fault| format!("It is not working: {fault}"));
    let used_in = connector.personal.then(|| "Personal".into()).into_iter().chain(connector.projects.clone());
    let used_in = format!("Used in: {}", used_in.collect::<Vec<String>>().join(", "));
    let mut parts = vec![list(vec![connector]), used_in];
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
