//! What can go wrong. The messages leave out the program's name, which their reader already sees.

use venia_mcp::Malformed;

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

impl From<Malformed> for Error {
    fn from(_: Malformed) -> Self {
        // The parser's own words could quote the answer.
        Self::Failed("The program answered in a form that this version of Venia does not know.".into())
    }
}

/// A program's own words, fit to be shown and logged. Addresses go, and so do lines quoted from its
/// settings, because either can hold a key.
pub(crate) fn quote(words: &str) -> String {
    const LONGEST: usize = 2000;
    let is_excerpt = |line: &str| {
        line.split_once('|').is_some_and(|(margin, _)| margin.trim().bytes().all(|b| b.is_ascii_digit()))
    };
    let words = words.lines().filter(|line| !is_excerpt(line)).flat_map(str::split_whitespace);
    let words: Vec<_> = words.map(|word| if word.contains("://") { "[address]" } else { word }).collect();
    words.join(" ").chars().take(LONGEST).collect()
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn a_quote_holds_no_address_or_line_of_settings() {
        let said =
            "error for url (https://example.com/mcp?key=k1)\n  |\n7 | token = \"k2\n  | ^\nunclosed string";
        assert_eq!(quote(said), "error for url [address] unclosed string");
    }
}
