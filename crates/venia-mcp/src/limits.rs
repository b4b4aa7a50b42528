//! What the wire accepts. The manual lists these.

pub const MIB: usize = 1 << 20;

/// The largest message that a client may send.
pub const CLIENT_MESSAGE: usize = 16 * MIB;

/// The largest message that a connector may send.
pub const CONNECTOR_MESSAGE: usize = 64 * MIB;

/// How deeply arguments and tool definitions may nest.
pub const NESTING: usize = 64;

/// The most messages in one JSON-RPC batch.
pub const BATCH: usize = 100;
