//! The MCP wire, shared by the side that serves clients and the side that calls connectors.
//!
//! Messages are relayed as bytes: only the envelope and what policy needs are ever parsed, so fields
//! that Venia does not know pass through untouched.

mod call;
mod capabilities;
pub mod http;
mod json;
pub mod limits;
mod lines;
mod message;
mod request;
mod revision;
pub mod sse;
pub mod stateless;
mod strict;

pub use call::{Arguments, ToolCall, ToolResult};
pub use capabilities::Capabilities;
pub use json::{Json, Object};
pub use lines::{Line, Lines};
pub use message::{Malformed, Message, Reply, RpcError, Wire};
pub use request::{ClientRequest, Listing, Lookup, LookupKind};
pub use revision::Revision;
