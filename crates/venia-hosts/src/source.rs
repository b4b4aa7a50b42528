//! The programs whose configuration we know.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[serde(rename = "claude")]
    #[strum(to_string = "Claude Code")]
    ClaudeCode,
    Codex,
    #[strum(to_string = "Claude Desktop")]
    ClaudeDesktop,
    Cursor,
    #[serde(rename = "vscode")]
    #[strum(to_string = "VS Code")]
    VsCode,
    #[strum(to_string = "Gemini CLI")]
    Gemini,
    Windsurf,
}

impl Source {
    pub const ALL: [Self; 7] = [
        Self::ClaudeCode,
        Self::Codex,
        Self::ClaudeDesktop,
        Self::Cursor,
        Self::VsCode,
        Self::Gemini,
        Self::Windsurf,
    ];

    /// The spelling in JSON and on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
            Self::ClaudeDesktop => "claude_desktop",
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
            Self::Gemini => "gemini",
            Self::Windsurf => "windsurf",
        }
    }

    /// Whether [`plan`](crate::plan) can register Venia in this program.
    pub fn can_be_set_up(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::Cursor | Self::VsCode)
    }

    /// Whether the program has a time-out setting, which setup raises to an hour.
    pub fn waits_an_hour(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex)
    }

    /// The key under which the program lists its servers.
    pub(crate) fn servers_key(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::VsCode => "servers",
            _ => "mcpServers",
        }
    }
}
