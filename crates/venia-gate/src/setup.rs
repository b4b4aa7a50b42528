//! What the owner has set up, held in memory so that a call needs no query.

mod catalog;
mod connector;
mod registry;
mod snapshot;
mod tool;
mod toolset;

pub use connector::Connector;
pub(crate) use registry::Change;
pub use registry::Registry;
pub use snapshot::{Agent, Snapshot};
pub use tool::Tool;
pub use toolset::Toolset;
pub(crate) use toolset::{Reach, names};
