//! What Venia keeps, in SQLite or PostgreSQL from one set of queries.

mod activity;
mod agents;
mod cards;
mod connectors;
mod database;
mod endpoint;
mod id;
mod notices;
mod people;
mod projects;
mod rules;
mod sql;
mod vault;

pub use activity::{Entry, Line, LineFilter, Logged, Outcome};
pub use agents::{AgentRecord, Asks};
pub use cards::{Card, CardCall, CardState, GoesTo, Subject};
pub use connectors::{ConnectorRecord, ToolRecord};
pub use database::{Database, Error, Result, Store};
pub use endpoint::{Borrowed, ConnectorKind, Endpoint, Lender, Program, Service, Transport};
pub use id::{Id, Millis, now};
pub use notices::Notice;
pub use people::{Ownership, Settings};
pub use projects::Project;
pub use rules::Rule;
pub use vault::{Digest, Vault, digest, random_secret};
