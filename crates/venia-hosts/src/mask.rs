//! Diffs that are safe to show. Keys come in every shape, so a value is hidden unless it is known to be harmless.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use regex_lite::Captures;
use similar::{ChangeTag, TextDiff};

use crate::document::Format;
use crate::{OWN_NAME, claude, regex};

const HIDDEN: &str = "***";
/// After this, the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

/// Compares the real lines, so that a changed key shows as a change, and prints the masked ones.
pub(crate) fn diff(file: &Path, format: Format, before: Option<&str>, after: Option<&str>) -> String {
    let [old_name, new_name] =
        [before, after].map(|text| text.map_or(Path::new("/dev/null"), |_| file).display());
    let mut output = format!("--- {old_name}\n+++ {new_name}\n");
    let texts = [before, after].map(Option::unwrap_or_default);
    let masked = texts.map(|text| mask(format, text));
    let [old, new] = texts.map(|text| text.lines().collect::<Vec<_>>());
    let [old_shown, new_shown] = masked.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let lines = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    for hunk in lines.unified_diff().iter_hunks() {
        writeln!(output, "{}", hunk.header()).ok();
        for change in hunk.iter_changes() {
            let line = match change.tag() {
                ChangeTag::Insert => change.new_index().and_then(|index| new_shown.get(index)),
                _ => change.old_index().and_then(|index| old_shown.get(index)),
            };
            let printable = line.unwrap_or(&"").replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
            writeln!(output, "{}{printable}", change.tag()).ok();
        }
    }
    output
}

/// Keeps the number of lines.
fn mask(format: Format, text: &str) -> String {
    let mut values = Vec::new();
    let mut previous = "";
    format.visit(text, &mut |path, span, is_leaf| {
        if is_leaf {
            let written = &text[span.clone()];
            values.push((span, shown(path, written, previous)));
            previous = written;
        }
    });
    values.sort_by_key(|(span, _)| span.start);
    let (mut masked, mut position) = (String::new(), 0);
    for (span, shown) in values {
        masked += &without_comments(&text[position..span.start]);
        masked += &shown;
        position = span.end;
    }
    masked + &without_comments(&text[position..])
}

fn shown(path: &[String], written: &str, previous: &str) -> String {
    let value = written.trim_matches(['"', '\'']);
    let key = path.last().map_or("", String::as_str);
    let is_ours = path.iter().any(|key| key == OWN_NAME);
    let holds_keys =
        path.iter().any(|key| regex!(r"(?i)^(?:env|environment|(?:http_)?headers)$").is_match(key));
    let is_harmless = match key {
        "VENIA_HOME" if is_ours => true,
        _ if holds_keys => false,
        _ if ["true", "false", "null"].contains(&written) => true,
        "command" if is_ours => !value.contains(['=', '"']) && !value.contains(" -"),
        "command" if serde_json::from_str::<String>(written).is_ok_and(|it| it == claude::REFUSAL) => true,
        "command" | "type" | "default_tools_approval_mode" => regex!(r"^[\w./\\:-]+$").is_match(value),
        "args" if is_ours && [value, previous.trim_matches(['"', '\''])].contains(&"mcp") => true,
        "args" => regex!(r"^(?:-[a-zA-Z]|--[a-z-]+|@[a-z-]+/[a-z-]+(?:@[\w.]+)?)$").is_match(value),
        "allow" | "matcher" => regex!(r"^mcp__[\w.*-]+$").is_match(value),
        _ => key.contains("timeout") && value.parse::<f64>().is_ok(),
    };
    if is_harmless {
        return written.to_owned();
    }
    // Some services put the key in the path, so only the site is shown.
    let site = regex!(r"^(?:http|ws)s?://[\w.-]+(?::\d+)?/").find(value);
    let site = site.filter(|_| !holds_keys && !value.contains('@')).map_or("", |site| site.as_str());
    format!("\"{site}{HIDDEN}\"{}", line_breaks(written))
}

/// A comment may be a key that is out of use. Quoted names are matched only to be stepped over.
fn without_comments(text: &str) -> String {
    let comment = regex!(r#"(?s)"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(#|//)[^\n]*|(/\*).*?\*/"#);
    let masked = comment.replace_all(text, |found: &Captures| match (found.get(1), found.get(2)) {
        (Some(start), _) => format!("{} {HIDDEN}", start.as_str()),
        (_, Some(_)) => format!("/* {HIDDEN} */{}", line_breaks(&found[0])),
        _ => found[0].to_owned(),
    });
    masked.into_owned()
}

fn line_breaks(text: &str) -> String {
    text.matches('\n').collect()
}
