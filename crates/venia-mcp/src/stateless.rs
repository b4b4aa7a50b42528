//! What the stateless revision carries in `_meta` in place of a handshake.

use serde_json::{Value, json};

use crate::{Capabilities, Json, Object, Revision, RpcError};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const CLIENT: &str = "io.modelcontextprotocol/clientInfo";
const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub const SERVER: &str = "io.modelcontextprotocol/serverInfo";
pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
pub const TASKS: &str = "io.modelcontextprotocol/tasks";

/// How Venia names itself, to clients and to servers.
pub fn venia() -> Value {
    json!({"name": "venia", "title": "Venia", "version": env!("CARGO_PKG_VERSION")})
}

/// The revision that a request claims, if it claims one.
pub fn version_of(params: &Object) -> Option<String> {
    params.object("_meta").read(VERSION)
}

/// What a request says about its sender.
pub struct Introduction {
    pub version: String,
    pub capabilities: Capabilities,
    pub client: Option<String>,
    pub log_level: Option<String>,
}

impl Introduction {
    /// Takes it out of `params`: it is addressed to us, not to the connector.
    pub fn take_from(params: &mut Object) -> Result<Self, RpcError> {
        let missing = |key| RpcError::new(RpcError::INVALID_PARAMS, format!("\"_meta\" lacks \"{key}\""));
        let mut meta = params.take("_meta").and_then(|meta| meta.to_object().ok()).unwrap_or_default();
        let version = meta.take(VERSION).and_then(|it| it.read().ok()).ok_or_else(|| missing(VERSION))?;
        let capabilities =
            meta.take(CAPABILITIES).filter(Json::is_object).ok_or_else(|| missing(CAPABILITIES))?;
        let client = meta.take(CLIENT).and_then(|client| client.to_object().ok()?.read("name"));
        let log_level = meta.take(LOG_LEVEL).and_then(|level| level.read().ok());
        if !meta.is_empty() {
            params.set("_meta", meta.to_json());
        }
        Ok(Self { version, capabilities: Capabilities::new(&capabilities.to_value()?), client, log_level })
    }
}

/// Introduces Venia in a request to a server, with the capabilities of the client that it acts for.
pub fn introduce(params: &mut Object, capabilities: &Capabilities, log_level: Option<&str>) {
    let mut meta = params.object("_meta");
    meta.set(VERSION, Json::of(Revision::STATELESS.as_str()));
    meta.set(CLIENT, Json::of(&venia()));
    meta.set(CAPABILITIES, capabilities.to_relay());
    if let Some(level) = log_level {
        meta.set(LOG_LEVEL, Json::of(level));
    }
    params.set("_meta", meta.to_json());
}
