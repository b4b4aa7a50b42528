//! Starts, supervises and talks to MCP servers.
//!
//! [`Connectors`] manages them: it can report their state and reconnect them, but its only way to call
//! a tool is to be handed a [`venia_gate::Permit`].
//!
//! ```
//! fn manage(connectors: &venia_connectors::Connectors, connector: &venia_gate::Connector) {
//!     let _ = connectors.state(connector);
//! }
//! ```
//!
//! ```compile_fail,E0603
//! async fn call(link: std::sync::Arc<venia_connectors::link::Link>, params: venia_mcp::Object) {
//!     let _ = link.request("tools/call", params, None).await;
//! }
//! ```

mod connection;
mod connectors;
mod endpoint;
mod fault;
mod handshake;
mod link;
mod program;
mod secrets;
mod service;
mod supervisor;

pub use connectors::{Connectors, State};
pub use endpoint::{BadEndpoint, NewProgram, check_service};
pub use fault::{Fault, FaultKind};
pub use secrets::shown_address;
