//! Other programs' MCP configuration: read, edited and put back.
//!
//! Everything here is synchronous and starts no program. No message, diff or `Debug` output holds a key.

mod claude;
mod diagnose;
mod disk;
mod document;
mod edit;
mod entry;
mod find;
mod finding;
mod inputs;
mod mask;
mod pasted;
mod places;
mod plan;
mod problem;
mod server;
mod setup;
mod source;
mod undo;
mod variables;

pub use diagnose::{Diagnosis, diagnose};
pub use find::{Findings, Found, find};
pub use finding::{Finding, FindingCode};
pub use pasted::parse_pasted;
pub use places::Places;
pub use plan::{FileChange, Plan};
pub use problem::{Problem, ProblemCode};
pub use server::{Reach, Server, Transport, Warning, WarningCode};
pub use setup::{Entry, Setup, plan};
pub use source::Source;
pub use undo::{Undo, blocks_codex_apps, plan_undo};

/// The name of Venia's own entry in another program.
pub const OWN_NAME: &str = "venia";

/// A regular expression that is compiled once, on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
use regex;
