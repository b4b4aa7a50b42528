//! What a remembered rule fixes about a call.
//!
//! The same conditions are read in two ways, so that doubt always ends in a card or a refusal:
//! [`permits`] is exact, for rules that loosen, and [`catches`] is wary, for rules that tighten.

mod catches;
mod fields;
mod folder;
mod permits;
mod proposal;
mod role;
mod typed;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use catches::catches;
pub use permits::permits;
pub use proposal::{destinations, sites};

/// One argument of a call, and the values it may have.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The keys that lead to the argument, joined by dots and with no array indexes. A dot or a
    /// backslash within a key has a backslash before it.
    pub argument: String,
    pub test: Test,
    /// Alternatives: an argument has to match one of them.
    pub values: Vec<String>,
}

crate::spelled! { "snake_case":
    /// How an argument is compared with a condition's values.
    #[derive(Default)]
    pub enum Test {
        /// The very same text.
        #[default]
        Equals,
        /// A path in that folder, at any depth.
        Under,
        /// A web address on that host, and port if there is one.
        Site,
    }
}
