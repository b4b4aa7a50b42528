//! Finding the strings that may be file paths. Only the disk can say where one really leads.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ptr;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::arguments::any_string;
use crate::vocabulary::{COMMANDS, CONTENT, PATHS};
use crate::words::{items, starts_in_any_case};

pub(crate) const LONGEST_PATH: usize = 4096;

/// The top-level argument in which the caller adds where a call's paths lead once links are followed.
const REAL_PATHS: &str = "real_paths";

/// The values of path-like parameters, any value that starts like a path, and such words in commands.
pub fn paths(arguments: &Value) -> Vec<Cow<'_, str>> {
    let mut found = Vec::new();
    any_path(arguments, |path| {
        found.push(path);
        false
    });
    found
}

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Path,
    Command,
    Content,
    Anything,
}

pub(crate) fn any_path<'a>(arguments: &'a Value, mut test: impl FnMut(Cow<'a, str>) -> bool) -> bool {
    search(arguments, |_, path| resolvable(path).is_some_and(&mut test))
}

/// Like [`any_path`], with each as the call spells it, however long. Content of several lines is left
/// out, since source code that opens with a comment starts like a path.
pub(crate) fn any_written_path(arguments: &Value, test: impl Fn(&str) -> bool) -> bool {
    search(arguments, |holds, path| !(holds == Holds::Content && path.contains('\n')) && test(path))
}

fn search<'a>(arguments: &'a Value, mut test: impl FnMut(Holds, &'a str) -> bool) -> bool {
    let classify = |name: &str| {
        if COMMANDS.end(name) {
            Holds::Command
        } else if CONTENT.end(name) {
            Holds::Content
        } else if PATHS.occur_in(name) {
            Holds::Path
        } else {
            Holds::Anything
        }
    };
    any_string(arguments, classify, |holds, text| {
        let is_path = starts_like_path(text.trim_start()) || (holds == Holds::Path && !text.is_empty());
        (is_path && test(holds, text))
            || (holds == Holds::Command
                && items(text)
                    .filter(|word| word.len() < text.len() && starts_like_path(word))
                    .any(|word| test(holds, word)))
    })
}

/// Tells the paths under [`REAL_PATHS`] from the call's own strings, even from equal ones. Anything
/// else under that name came from the model, and is judged like the rest.
pub(crate) fn real_path_test(arguments: &Value) -> impl Fn(&str) -> bool {
    let mut places = HashSet::new();
    if let Some(paths) = arguments.get(REAL_PATHS) {
        any_string(
            paths,
            |_| (),
            |(), path| {
                if is_absolute(path) || path.starts_with(r"\\") {
                    places.insert(ptr::from_ref(path));
                }
                false
            },
        );
    }
    move |text| places.contains(&ptr::from_ref(text))
}

pub(crate) fn starts_like_path(text: &str) -> bool {
    is_absolute(text)
        || matches!(text, "." | "..")
        || ["./", "../", ".\\", "..\\", "\\\\"].into_iter().any(|start| text.starts_with(start))
        || (starts_in_any_case(text, "file:") && !text[5..].starts_with(' '))
}

/// Whether a path starts at a root, a drive or a home folder.
pub(crate) fn is_absolute(path: &str) -> bool {
    let from_home = path.strip_prefix('~').is_some_and(|rest| {
        rest.split(['/', '\\']).next().is_some_and(|user| !user.contains(char::is_whitespace))
    });
    path.starts_with('/') || from_home || has_drive(path)
}

pub(crate) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// The path as a connector would hand it to the system, unless the system would turn it down.
pub(crate) fn resolvable(text: &str) -> Option<Cow<'_, str>> {
    let text = if starts_like_path(text.trim_start()) { text.trim_start() } else { text };
    let mut path = file_url_path(text).map_or(Cow::Borrowed(text), Cow::Owned);
    // Connectors tidy a path before they open it, so padding with `./` must not hide one.
    if path.len() > LONGEST_PATH {
        path = Cow::Owned(tidied(&path));
    }
    (path.len() <= LONGEST_PATH).then_some(path)
}

fn file_url_path(text: &str) -> Option<String> {
    let url = starts_in_any_case(text, "file:").then(|| Url::parse(text).ok())??;
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    Some(path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(&path).to_owned())
}

/// The path with `/` between its components, and without the ones that cancel out.
pub(crate) fn tidied(path: &str) -> String {
    let mut kept = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." if kept.last().is_some_and(|last| !matches!(*last, ".." | "~")) => drop(kept.pop()),
            ".." if path.starts_with('/') => {}
            _ => kept.push(component),
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    root.to_owned() + &kept.join("/")
}
