//! Each program's spelling of a variable, turned into Venia's.

use std::path::MAIN_SEPARATOR_STR;

use regex_lite::Captures;

use crate::{Source, Warning, WarningCode, regex};

pub(crate) const WORKSPACE: &str = "${workspaceFolder}";
pub(crate) const HOME: &str = if cfg!(windows) { "${USERPROFILE}" } else { "${HOME}" };

/// `source` is `None` for pasted text, which may be meant for any program.
pub(crate) fn normalise(text: &str, source: Option<Source>, warnings: &mut Vec<Warning>) -> String {
    let spelling = regex!(r"\$\{(?<braced>[^{}]*)\}|\$(?<bare>[A-Za-z_]\w*)|%(?<windows>[A-Za-z_]\w*)%");
    let expands_bare = match source {
        Some(source) => source == Source::Gemini,
        // Anywhere else in pasted text, a dollar sign may be part of a password or meant for a shell.
        None => regex!(r"^(?:Bearer )?\$[A-Z][A-Z0-9_]*$").is_match(text),
    };
    let expands_nothing = matches!(source, Some(Source::Codex | Source::ClaudeDesktop));
    let normalised = spelling.replace_all(text, |found: &Captures| {
        if let Some(name) = found.name("braced") {
            let name = name.as_str();
            let ours = in_our_spelling(name);
            let code = if expands_nothing { WarningCode::NowExpanded } else { WarningCode::UnknownVariable };
            if expands_nothing || ours.is_none() {
                // What follows a colon may be a default value, and so a key.
                warnings.push(Warning::new(code, name.split(':').next().unwrap_or_default()));
            }
            return ours.unwrap_or_else(|| found[0].to_owned());
        }
        let name = found.name("bare").or(found.name("windows").filter(|_| cfg!(windows)));
        name.filter(|_| expands_bare).map_or_else(|| found[0].to_owned(), |name| variable(name.as_str()))
    });
    normalised.into_owned()
}

pub(crate) fn variable(name: &str) -> String {
    format!("${{{name}}}")
}

fn in_our_spelling(name: &str) -> Option<String> {
    match name {
        "workspaceFolder" | "workspaceRoot" | "cwd" | "CLAUDE_PROJECT_DIR" => Some(WORKSPACE.to_owned()),
        "userHome" => Some(HOME.to_owned()),
        "pathSeparator" | "/" => Some(MAIN_SEPARATOR_STR.to_owned()),
        "workspaceFolderBasename" | "file" | "relativeFile" | "execPath" | "extensionPath" => None,
        _ if name.starts_with("input:") => Some(variable(name)),
        _ => regex!(r"^(?:env[:.])?([A-Za-z_]\w*(?::-.*)?)$").captures(name).map(|found| variable(&found[1])),
    }
}
