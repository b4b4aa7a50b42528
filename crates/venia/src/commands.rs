//! Sends each command to its code.

pub mod agents;
pub mod cards;
pub mod connectors;
mod doctor;
mod explain;
pub mod import;
mod log;
pub mod projects;
pub mod rules;
mod settings;
pub mod setup;
mod sign_in;
mod watch;

use anyhow::Result;

use crate::cli::{Cli, Command, Request};
use crate::client::{Client, escaped};
use crate::home::Home;
use crate::terminal::{self, Output};
use crate::{bridge, launch, serve};

pub async fn run(cli: Cli, output: Output) -> Result<()> {
    match cli.command {
        None => launch::open(&Home::find()?, cli.open, output).await,
        Some(Command::Explain) => explain::run(),
        Some(Command::Openapi) => terminal::print(&format!("{:#}", venia_server::api::openapi())),
        Some(Command::Serve(options)) => serve::run(&Home::find()?, options).await,
        Some(Command::Status) => launch::status(&Home::find()?, output).await,
        Some(Command::Doctor) => doctor::run(&Home::find()?, output).await,
        Some(Command::Stop) => launch::stop(&Home::find()?, output).await,
        Some(Command::Mcp { agent }) => bridge::run(Home::find()?, agent).await,
        Some(Command::Request(request)) => {
            let client = Client::new(&Home::find()?)?;
            let result = ask(request, &client, output).await;
            client.sign_out().await;
            result
        }
    }
}

async fn ask(request: Request, client: &Client, output: Output) -> Result<()> {
    match request {
        Request::Add(new) => connectors::add(new, client, output).await,
        Request::Connector(action) => connectors::run(action, client, output).await,
        Request::Import(import) => import::run(import, client, output).await,
        Request::Borrow { check } => import::borrow(check, client, output).await,
        Request::Project(action) => projects::run(action, client, output).await,
        Request::Setup(setup) => setup::run(setup, client, output).await,
        Request::Agent(action) => agents::run(action, client, output).await,
        Request::Grant(grants) => agents::change_grants("grant", grants, client, output).await,
        Request::Revoke(grants) => agents::change_grants("revoke", grants, client, output).await,
        Request::Token { agent, revoke: false } => agents::issue_token(&agent, client, output).await,
        Request::Token { agent, revoke: true } => agents::revoke_tokens(&agent, client, output).await,
        Request::Tools { agent } => agents::tools(&agent, client, output).await,
        Request::Cards { id } => cards::show(id, client, output).await,
        Request::Allow(answer) => cards::allow(answer, client, output).await,
        Request::Deny(answer) => cards::deny(answer, client, output).await,
        Request::Watch => watch::run(client, output).await,
        Request::Rule(action) => rules::run(action, client, output).await,
        Request::Log { limit, agent } => log::run(limit, agent, client, output).await,
        Request::Settings { card_seconds } => settings::run(card_seconds, client, output).await,
        Request::Passphrase => settings::passphrase(client, output).await,
    }
}

/// `path`, told where the person stands, so that project files are found too.
fn in_this_folder(path: &str) -> Result<String> {
    Ok(format!("{path}?folder={}", escaped(&std::env::current_dir()?.to_string_lossy())))
}

/// Parses `KEY=VALUE`.
fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("expected KEY=VALUE")
}

/// Parses one of the API's enums by its own spelling.
fn spelled<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.into())
}
