//! What can be wrong with a program's setup, and how to mend it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Source;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    pub source: Source,
    pub code: FindingCode,
    /// What each code says that it is. It never holds a secret.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FindingCode {
    /// The detail is the file, the line and the cause.
    Unreadable,
    /// The detail is the file that lacks Venia's entry.
    NotRegistered,
    /// The detail is the program that the entry starts.
    ProgramGone,
    /// The detail is the program that the entry starts.
    OtherProgram,
    /// The detail is the file that holds the entry.
    Disabled,
    /// The detail is the time-out in seconds.
    ShortTimeout,
    /// The detail is the file that holds the entry.
    AsksTwice,
    /// The detail is the servers' names.
    SkipsGate,
    /// The detail is the setting that switches hooks off.
    BlockIdle,
}

impl Finding {
    pub fn problem(&self) -> String {
        let Self { source, detail, .. } = self;
        match self.code {
            FindingCode::Unreadable => format!("The settings of {source} have a fault: {detail}."),
            FindingCode::NotRegistered => format!("Venia is not registered in {source}."),
            FindingCode::ProgramGone => format!("{source} starts Venia as {detail}, which cannot be found."),
            FindingCode::OtherProgram => format!("{source} starts another copy of Venia, {detail}."),
            FindingCode::Disabled => format!("Venia is switched off in {source}."),
            FindingCode::ShortTimeout => {
                format!(
                    "{source} gives up on a call after {detail} seconds, which can be before you answer its card."
                )
            }
            FindingCode::AsksTwice => {
                format!("{source} asks about Venia's tools itself, so an action asks twice.")
            }
            FindingCode::SkipsGate => {
                format!("{source} calls these servers directly, so they skip the gate: {detail}.")
            }
            FindingCode::BlockIdle => {
                format!("{source} has hooks off, so its account connectors skip the gate.")
            }
        }
    }

    pub fn remedy(&self) -> String {
        let Self { source, detail, .. } = self;
        let setup = format!("`venia setup {}`", source.id());
        match self.code {
            FindingCode::Unreadable => "Mend the file there. Venia leaves it alone until then.".to_owned(),
            FindingCode::BlockIdle => format!("Remove \"{detail}\" from the settings of {source}."),
            _ if !source.can_be_set_up() => format!("Change this in the settings of {source}."),
            FindingCode::Disabled if *source == Source::ClaudeCode => {
                format!(
                    "Switch it on with /mcp in {source}, and remove any deny rule for it with /permissions."
                )
            }
            FindingCode::AsksTwice if *source == Source::ClaudeCode => {
                format!("Run {setup}, and remove any ask rule for Venia with /permissions in {source}.")
            }
            FindingCode::SkipsGate => format!("Run {setup} and let it move them into Venia."),
            _ => format!("Run {setup}."),
        }
    }
}
