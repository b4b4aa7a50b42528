//! The ways a call ends without a connector's reply, worded for the model.
//!
//! None of these texts may say how a card is answered.

use venia_mcp::{Reply, RpcError, ToolResult};
use venia_policy::Reason;
use venia_store::{CardState, Outcome};

use crate::Failure;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Setback {
    /// A tool that exists but is not granted is reported the same way, on purpose.
    #[error("Unknown tool \"{0}\" ({reason}): it is not among this agent's tools.", reason = Reason::NotGranted)]
    UnknownTool(String),
    #[error("Venia refused this call, and it did not run ({0}): {why}.", why = .0.explanation())]
    Refused(Reason),
    #[error(
        "This call is pending and has not run. It is waiting for the owner's OK ({0}): {why}. Repeat \
         exactly the same call to go on waiting: if the owner allows it, it runs once.",
        why = .0.explanation()
    )]
    Pending(Reason),
    #[error("{} It had asked because {} ({reason}).", ending(*state, words.as_deref()), reason.explanation())]
    CardEnded { state: CardState, reason: Reason, words: Option<String> },
    #[error("This call did not run: too many of this agent's calls are already waiting for the owner.")]
    TooManyCards,
    #[error(
        "This call did not run: the tool or its permissions changed at the last moment. It can be repeated."
    )]
    Overtaken,
    #[error("This call did not run: Venia could not record it ({0}).")]
    NotRecorded(String),
    #[error("This call did not run: {0}.")]
    NotSent(String),
    #[error("This call did not run: the connector keeps dropping its connection.")]
    Reconnecting,
    #[error("This call was cancelled, and did not run.")]
    Withdrawn,
    #[error("This call was cancelled after it was sent. It may have had its effect.")]
    Interrupted,
    #[error(
        "The outcome is unknown: this call was sent, but {0}. It may have had its effect, so check before \
         repeating it."
    )]
    Unanswered(String),
}

fn ending(state: CardState, words: Option<&str>) -> String {
    let cause = match state {
        CardState::Denied => "The owner denied this call",
        CardState::Expired => "The owner did not answer in time and this call expired",
        CardState::Revoked => "This call lost its permission while it waited",
        CardState::ToolChanged => "The tool changed while this call waited",
        CardState::Restarted => "Venia was stopped while this call waited",
        _ => "This call was cancelled",
    };
    let words = words.map(|words| format!(" The owner said: \"{words}\"")).unwrap_or_default();
    format!("{cause}, so it did not run.{words}")
}

impl Setback {
    /// What the log should say, unless the call's card sees to that.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        match self {
            Self::Pending(_) | Self::CardEnded { .. } => None,
            Self::Interrupted => Some(Outcome::Cancelled),
            Self::Unanswered(_) => Some(Outcome::Unknown),
            _ => Some(Outcome::NotRun),
        }
    }

    /// A tool call fails with a result that the model reads. Anything else can only fail with an error.
    pub(crate) fn into_reply(self, is_tool_call: bool) -> Reply {
        match self {
            Self::UnknownTool(_) => Err(RpcError::new(RpcError::INVALID_PARAMS, self.to_string()).into()),
            _ if is_tool_call => Ok(ToolResult::error(&self.to_string())),
            _ => Err(RpcError::new(RpcError::STOPPED, self.to_string()).into()),
        }
    }
}

impl From<venia_store::Error> for Setback {
    fn from(error: venia_store::Error) -> Self {
        Self::NotRecorded(error.to_string())
    }
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::NotSent(cause) => Self::NotSent(cause),
            Failure::Reconnecting => Self::Reconnecting,
            Failure::Unanswered(cause) => Self::Unanswered(cause),
        }
    }
}
