//! How a connector is reached. Any part may hold a key, so the whole is stored sealed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Endpoint {
    Service(Service),
    Program(Program),
    Borrowed(Borrowed),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConnectorKind {
    Service,
    Program,
    Borrowed,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Service {
    pub url: String,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    pub transport: Transport,
    /// For a service that does not let Venia register itself.
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    #[default]
    Auto,
    /// Streamable HTTP.
    Http,
    /// The older HTTP+SSE.
    Sse,
    #[serde(alias = "websocket")]
    WebSocket,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Where it runs, outside projects.
    pub folder: PathBuf,
}

/// A connector of Claude Code or Codex, used through that program.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Borrowed {
    pub host: Lender,
    /// What that program knows it by.
    pub key: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Host)]
pub enum Lender {
    #[strum(to_string = "Claude Code")]
    Claude,
    Codex,
}
