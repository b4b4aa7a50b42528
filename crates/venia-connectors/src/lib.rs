//! Starts, supervises and talks to MCP servers.
//!
//! [`Connectors`] manages them: it can report their state and reconnect them, but its only way to call
//! a tool is to be handed a [`venia_gate::Permit`].
//!
//! ```
//! fn manage(connectors: &venia_connectors::Connectors, connector: &venia_gate::Connector) {
//!     let _ = connectors.health(connector);
//! }
//! ```
//!
//! ```compile_fail,E0603
//! async fn call(link: std::sync::Arc<venia_connectors::link::Link>, params: venia_mcp::Object) {
//!     let _ = link.request("tools/call", params, None).await;
//! }
//! ```

mod accounts;
mod borrowed;
mod call;
mod connection;
mod connectors;
mod endpoint;
mod executor;
mod fault;
mod handshake;
mod last_words;
mod link;
mod listen;
mod program;
mod receive;
mod secrets;
mod service;
mod streams;
mod supervisor;
mod variables;

pub use accounts::SignIn;
pub use borrowed::{Lenders, Look, host};
pub use connectors::{Connectors, Health, State};
pub use endpoint::{BadEndpoint, NewProgram, check_service};
pub use fault::{Fault, FaultKind};
pub use secrets::{key_names, shown_address};
