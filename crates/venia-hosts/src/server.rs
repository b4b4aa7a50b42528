//! A server as another program describes it, in one spelling.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Values keep their variables, as `${VAR}`, `${VAR:-default}` and `${workspaceFolder}`.
#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    pub name: String,
    pub reach: Reach,
    pub enabled: bool,
    pub disabled_tools: Vec<String>,
    pub only_tools: Option<Vec<String>>,
    pub timeout_seconds: Option<u32>,
    pub oauth_client_id: Option<String>,
    pub oauth_client_secret: Option<String>,
    /// What the person must still supply, by the names that [`Server::fill`] takes.
    pub inputs: Vec<String>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Reach {
    Program { command: String, args: Vec<String>, env: BTreeMap<String, String>, folder: Option<String> },
    Service { url: String, headers: BTreeMap<String, String>, transport: Transport },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ConfigTransport)]
pub enum Transport {
    Auto,
    Http,
    Sse,
    WebSocket,
}

/// A setting that could not be carried over as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ConfigWarning)]
pub struct Warning {
    pub code: WarningCode,
    /// The name of the setting or variable, never its value.
    pub setting: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ConfigWarningCode)]
pub enum WarningCode {
    HeadersHelper,
    EnvFileNotRead,
    UnknownVariable,
    NowExpanded,
    SignInSetting,
    ApprovalSetting,
    IgnoredSetting,
    NotApproved,
    OffInAProject,
}

impl Server {
    /// Every text that may hold a variable, with the name of the variable or header whose value it is.
    pub(crate) fn values_mut(&mut self) -> Vec<(Option<&str>, &mut String)> {
        let (plain, named): (Vec<_>, _) = match &mut self.reach {
            Reach::Program { command, args, env, folder } => {
                ([command].into_iter().chain(args).chain(folder).collect(), env)
            }
            Reach::Service { url, headers, .. } => (vec![url], headers),
        };
        let plain = plain.into_iter().chain(&mut self.oauth_client_id).chain(&mut self.oauth_client_secret);
        let named = named.iter_mut().map(|(name, value)| (Some(name.as_str()), value));
        plain.map(|value| (None, value)).chain(named).collect()
    }
}

impl Warning {
    pub(crate) fn new(code: WarningCode, setting: impl Into<String>) -> Self {
        Self { code, setting: setting.into() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let consequence = match self.code {
            WarningCode::HeadersHelper => {
                "runs a program to make headers, which Venia does not do. Enter them yourself"
            }
            WarningCode::EnvFileNotRead => "names a file that was not read. Enter its variables yourself",
            WarningCode::UnknownVariable => {
                "is a variable that only the other program knows. Replace it with its value"
            }
            WarningCode::NowExpanded => {
                "was plain text in the other program, but Venia fills it in as a variable"
            }
            WarningCode::SignInSetting => "is left out, because Venia signs in with its own settings",
            WarningCode::ApprovalSetting => "is left out, because Venia's rules decide what asks",
            WarningCode::NotApproved => "names it, but you never approved it in Claude Code",
            WarningCode::OffInAProject => "switches it off in some projects, and a copy would be on there",
            WarningCode::IgnoredSetting => "is left out, because Venia has no such setting",
        };
        write!(f, "{:?} {consequence}.", self.setting)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.name)
            .field("reach", &self.reach)
            .field("enabled", &self.enabled)
            .field("inputs", &self.inputs)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program { env, .. } => {
                f.debug_struct("Program").field("env", &env.keys()).finish_non_exhaustive()
            }
            Self::Service { headers, transport, .. } => f
                .debug_struct("Service")
                .field("headers", &headers.keys())
                .field("transport", transport)
                .finish_non_exhaustive(),
        }
    }
}
