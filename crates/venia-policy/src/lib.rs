//! The rules: facts in, verdict out.
//!
//! [`decide`] holds the two tables. Everything else establishes facts from a tool's definition and a
//! call's arguments. Nothing here touches a clock, a disk or a network, so a verdict can always be replayed.

mod address;
mod arguments;
mod call;
mod conditions;
mod facts;
mod own_address;
mod paths;
mod secrets;
mod tables;
mod tool;
mod verbs;
mod verdict;
mod vocabulary;
mod words;

pub use arguments::mentions;
pub use call::{CallJudgement, judge_call};
pub use conditions::{Condition, Test, catches, destinations, permits, sites};
pub use facts::{Address, Asker, Effect, Facts, Mode, Place, RuleKind, Secret, Via, WorkspaceWrite};
pub use own_address::names_address;
pub use paths::paths;
pub use tables::decide;
pub use tool::{ToolJudgement, judge_tool};
pub use verdict::{Decision, Reason, Verdict};

/// Declares enums that are spelled one way in JSON, in the API's schema and as text.
macro_rules! spelled {
    ($case:tt: $($(#[$attribute:meta])* pub enum $name:ident $variants:tt)+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = $case)]
        #[strum(serialize_all = $case)]
        $(#[$attribute])*
        pub enum $name $variants
    )+};
}
use spelled;
