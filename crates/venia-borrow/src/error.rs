//! What can go wrong. The messages leave out the program's name, which their reader already sees.

/// Why a program's connectors could not be listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("Version {version} cannot {missing}. Update the program, then check again.")]
    Unsupported { version: String, missing: String },
    #[error("{0}")]
    Failed(String),
    #[error("The program did not answer in time.")]
    Timeout,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    /// The tool certainly did not run.
    #[error("{0}")]
    NotSent(String),
    /// The tool may have run.
    #[error("{0}")]
    Unanswered(String),
}
