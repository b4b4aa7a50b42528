//! The command line.

use std::net::SocketAddr;

use clap::{Args, Parser, Subcommand};

use crate::commands::{agents, cards, connectors, import, projects, rules, setup};

/// Gives AI agents your apps, and makes anything that would send, change or delete wait for your OK.
///
/// With no command, starts the server if needed and opens the app.
#[derive(Parser)]
#[command(name = "venia", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub open: Open,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Args)]
pub struct Open {
    /// Print the app's address without opening a browser
    #[arg(long)]
    pub no_open: bool,
    /// Where to listen, if the server has to be started [default: as last time, or 127.0.0.1:8364]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    pub listen: Option<SocketAddr>,
}

#[derive(Args)]
pub struct Serve {
    /// Where to listen
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8364", value_parser = socket_address)]
    pub listen: SocketAddr,
    /// A postgres:// URL [default: SQLite in the data folder]
    #[arg(long, value_name = "URL", env = "VENIA_DATABASE", hide_env_values = true)]
    pub database: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the server in the foreground
    Serve(Serve),
    /// Say whether the server is running, and where
    Status,
    /// Stop the server and its connectors
    Stop,
    /// Say what is wrong with each connector and client, and how to mend it
    Doctor,
    /// Serve an agent's tools over stdio
    Mcp { agent: String },
    #[command(flatten)]
    Request(Request),
    /// Read facts as JSON lines, and write the verdict for each
    Explain,
    /// Print the HTTP API's OpenAPI document
    Openapi,
}

// The commands that are carried out by the running server.
#[derive(Subcommand)]
pub enum Request {
    /// Add a connector: a service by its URL, or a program after `--`
    Add(connectors::Add),
    /// Look after connectors
    #[command(subcommand)]
    Connector(connectors::Action),
    /// Copy connectors from other programs, or from a pasted `mcpServers` block
    Import(import::Import),
    /// Show what Claude Code and Codex lend
    Borrow {
        /// Ask them again
        #[arg(long)]
        check: bool,
    },
    /// Look after projects
    #[command(subcommand)]
    Project(projects::Action),
    /// Register Venia in Claude Code, Codex, Cursor or VS Code
    Setup(setup::Setup),
    /// Look after agents
    #[command(subcommand)]
    Agent(agents::Action),
    /// Let an agent use connectors
    Grant(agents::Grants),
    /// Take connectors away from an agent
    Revoke(agents::Grants),
    /// Print a new token for an agent's MCP client
    Token {
        agent: String,
        /// Revoke all of its tokens instead
        #[arg(long)]
        revoke: bool,
    },
    /// List an agent's tools
    Tools { agent: String },
    /// Show the open cards, or any one card
    Cards { id: Option<venia_store::Id> },
    /// Let a waiting call run
    Allow(cards::Allow),
    /// Turn a waiting call down
    Deny(cards::Deny),
    /// Answer cards in this terminal as they come
    Watch,
    /// Look after rules
    #[command(subcommand)]
    Rule(rules::Action),
    /// Print the activity log, oldest first
    Log {
        /// Only the latest N lines
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        #[arg(long)]
        agent: Option<String>,
    },
    /// Show or change the settings
    Settings {
        /// How long a card waits for its answer
        #[arg(long, value_name = "N")]
        card_seconds: Option<u32>,
    },
    /// Choose or change your passphrase
    Passphrase,
}

fn socket_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.replace("localhost:", "127.0.0.1:")
        .parse()
        .map_err(|_| "expected an address and port, such as 127.0.0.1:8364")
}
