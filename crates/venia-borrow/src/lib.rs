//! Uses the connectors of the person's Claude Code and Codex, with no second sign-in.
//!
//! The program makes each call, so its logins stay with it. Nothing here opens its files or sends a
//! request that is answered with tokens or headers: not `mcp_status`, `config/read` or `mcp list`.

mod arguments;
mod catalog;
mod claude;
mod codex;
mod error;
mod exchange;
mod inventory;
mod launch;
mod lender;
mod program;
mod session;

pub use error::{CallError, Error};
pub use exchange::Question;
pub use inventory::{Host, Inventory, Lent, State};
pub use launch::{Launcher, Process};
pub use lender::{Lender, Options};

/// The name under which Venia is registered in a program. Borrowing it would lead calls in a circle.
const OWN_ENTRY: &str = "venia";
