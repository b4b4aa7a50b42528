//! What a program has to lend.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_mcp::Json;

/// A program that lends its connectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Host {
    #[strum(to_string = "Claude Code")]
    Claude,
    Codex,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inventory {
    pub version: String,
    pub connectors: Vec<Lent>,
}

/// One connector of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lent {
    /// Names it within its program, for good.
    pub key: String,
    /// What people call it.
    pub name: String,
    /// Whether it comes with the claude.ai or ChatGPT account, and not from the program's settings.
    pub account: bool,
    pub state: State,
    /// MCP tool definitions.
    pub tools: Vec<Json>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Ready,
    NeedsSignIn,
    Failed,
    /// Still starting when the others were listed.
    Pending,
}

impl Lent {
    /// One with no tools yet, which the program knows by `id`.
    pub(crate) fn new(id: &str, name: &str, account: bool, state: State) -> Self {
        let key = format!("{}:{id}", if account { "account" } else { "server" });
        Self { key, name: name.into(), account, state, tools: Vec::new() }
    }

    pub(crate) fn id(&self) -> &str {
        self.key.split_once(':').map_or(&self.key, |(_, id)| id)
    }

    pub(crate) fn tool_names(&self) -> impl Iterator<Item = String> {
        self.tools.iter().filter_map(name_of)
    }

    /// The steps that mend it in its program, if it needs any.
    pub fn remedy(&self, host: Host) -> Option<String> {
        let name = &self.name;
        let steps = match (self.state, host, self.account) {
            (State::Ready, ..) => return None,
            (State::Pending, ..) => format!("{host} is still starting {name}. Wait a moment"),
            (_, Host::Claude, true) => format!("Reconnect {name} at claude.ai, under Settings, Connectors"),
            (_, Host::Codex, true) => {
                format!("Sign in with `codex login` and reconnect {name} in ChatGPT, under Settings, Apps")
            }
            (State::NeedsSignIn, Host::Claude, false) => {
                format!("In Claude Code, type /mcp, choose {name} and sign in")
            }
            (State::NeedsSignIn, Host::Codex, false) => format!("Run `codex mcp login {name}`"),
            (State::Failed, _, false) => {
                format!("In {host}, type /mcp to see why {name} fails. Mend it there")
            }
        };
        Some(format!("{steps}, then check again."))
    }
}

pub(crate) fn name_of(tool: &Json) -> Option<String> {
    tool.to_object().ok()?.read("name")
}

pub(crate) fn any_pending(connectors: &[Lent]) -> bool {
    connectors.iter().any(|lent| lent.state == State::Pending)
}

#[cfg(test)]
impl Lent {
    pub(crate) fn summary(&self) -> String {
        let tools: Vec<_> = self.tool_names().collect();
        format!("{} ({}) {:?}: {}", self.key, self.name, self.state, tools.join(" "))
    }
}
