//! Why a connector is not working.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// The program, or its folder, is not there.
    NotFound,
    Exited,
    Unreachable,
    /// It wants a key, or refuses the one it has.
    Unauthorized,
    SignIn,
    /// It is borrowed, and its own program must sign in to it.
    HostSignIn,
    MissingVariable,
    /// The program that it is borrowed from is too old.
    Unsupported,
    Timeout,
    /// It answers, but not as an MCP server would.
    Protocol,
    /// Its settings were sealed under another master key.
    Locked,
    Storage,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Fault {
    pub code: FaultKind,
    pub detail: String,
}

impl Fault {
    pub(crate) fn stopped() -> Self {
        FaultKind::Exited.because("Venia stopped the connector")
    }
}

impl FaultKind {
    pub(crate) fn because(self, detail: impl ToString) -> Fault {
        Fault { code: self, detail: detail.to_string() }
    }
}

/// Why one request has no reply.
#[derive(Debug)]
pub(crate) enum Undelivered {
    /// The server did not act on it.
    NotSent(Fault),
    /// The server did not act on it, and the link must be made anew.
    LinkLost(Fault),
    /// The server may have acted on it.
    Unanswered(Fault),
}

impl From<Undelivered> for Fault {
    fn from(undelivered: Undelivered) -> Self {
        let (Undelivered::NotSent(fault) | Undelivered::LinkLost(fault) | Undelivered::Unanswered(fault)) =
            undelivered;
        fault
    }
}
