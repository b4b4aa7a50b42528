//! The OAuth sign-in of one connector, as the MCP authorization specification describes it.
//!
//! Start at [`Account`]. This crate opens no port and no browser, and stores nothing itself.

mod account;
mod challenge;
mod discovery;
mod reach;
mod record;
mod registration;
mod renewal;
mod sign_in;
mod tokens;
mod web;

use async_trait::async_trait;
use serde_json::Value;

pub use account::Account;

/// Where one account outlives the process. The value holds secrets.
#[async_trait]
pub trait Keeper: Send + Sync {
    async fn load(&self) -> Result<Option<Value>, String>;
    /// `None` erases it.
    async fn save(&self, value: Option<&Value>) -> Result<(), String>;
}

/// A client registered beforehand. An id that is an https address names a client metadata document.
#[derive(Clone, PartialEq, Eq)]
pub struct Client {
    pub id: String,
    pub secret: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    pub signed_in: bool,
    /// The service has asked for scopes that another sign-in would add.
    pub wants_more: bool,
    pub issuer: Option<String>,
    pub scopes: Vec<String>,
}

/// What became of the tokens at the provider.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Revocation {
    /// Also when there were none.
    Revoked,
    NotSupported,
    Failed(String),
}

/// No message holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("sign-in is needed")]
    SignInNeeded,
    #[error("the service asks for more access: sign in again to grant it")]
    MoreAccessNeeded,
    #[error("this service does not register clients by itself: enter the client ID that it gave you")]
    NeedsClientId,
    #[error("this sign-in has expired or was already used: start it again")]
    UnknownAttempt,
    /// A refusal that trying again will not change.
    #[error("{0}")]
    Denied(String),
    /// A passing failure, which leaves the account as it was.
    #[error("{0}")]
    Unavailable(String),
    /// The service or its provider broke a rule that keeps sign-in safe.
    #[error("{0}")]
    Invalid(String),
    #[error("cannot keep the sign-in: {0}")]
    Storage(String),
}
