//! Why something could not be read or changed.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Names a file, a line and a cause. It never quotes a value, which could be a key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ConfigProblem)]
pub struct Problem {
    pub code: ProblemCode,
    #[schema(value_type = Option<String>)]
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ConfigProblemCode)]
pub enum ProblemCode {
    Unreadable,
    Syntax,
    BadEntry,
    NoServers,
    Unsupported,
    ChangedSincePlanned,
    Unwritable,
}

impl Problem {
    pub(crate) fn new(code: ProblemCode, cause: impl fmt::Display) -> Self {
        Self { code, file: None, line: None, cause: cause.to_string() }
    }

    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    pub(crate) fn on_line(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: line.into(), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}, line {line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Problem {}
