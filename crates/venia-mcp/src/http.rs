//! The Streamable HTTP transport.

mod body;
mod client;
mod incoming;
pub mod mirror;
mod pool;

use hyper::header::{HeaderName, HeaderValue};

pub use body::{BodyError, WireBody, read_body};
pub use client::{Authority, HttpError, HttpPeer};
pub use incoming::Incoming;

pub const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
pub const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub const JSON: HeaderValue = HeaderValue::from_static("application/json");
pub const EVENT_STREAM: HeaderValue = HeaderValue::from_static(crate::sse::MEDIA_TYPE);

/// An error and all that caused it, on one line. HTTP libraries keep the useful part at the bottom.
pub fn with_causes(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
