//! Paths compared by whole components.

use percent_encoding::percent_decode_str;

use crate::paths::{LONGEST_PATH, has_drive, is_absolute, starts_like_path};
use crate::words::items;

/// The components of a path that plainly leads where it says, the first being empty for the root.
pub(super) fn components(path: &str) -> Option<Vec<&str>> {
    let is_list = items(path).skip(1).any(starts_like_path);
    let is_doubtful = path.is_empty()
        || path.len() > LONGEST_PATH
        || path.starts_with("//")
        || path.contains(char::is_control)
        || is_list
        || climbs(path);
    // Without a drive, a backslash may be part of a file's name.
    let separators: &[char] = if has_drive(path) { &['/', '\\'] } else { &['/'] };
    let root = path.starts_with('/').then_some("");
    let named = path.split(separators).filter(|component| !matches!(*component, "" | "."));
    (!is_doubtful).then(|| root.into_iter().chain(named).collect())
}

/// Whether a path holds `..` in any spelling that some system follows.
pub(super) fn climbs(path: &str) -> bool {
    percent_decode_str(path).decode_utf8_lossy().split(['/', '\\']).any(|component| component.trim() == "..")
}

/// The folder that holds an absolute path, unless a rule for all of that folder would be too wide.
pub(super) fn parent(path: &str) -> Option<String> {
    let components = components(path).filter(|_| is_absolute(path))?;
    let (_, folder) = components.split_last()?;
    let holds_homes = |name: &&str| name.eq_ignore_ascii_case("home") || name.eq_ignore_ascii_case("users");
    let is_home =
        folder.iter().rev().take(2).any(holds_homes) || matches!(folder, ["", "root"] | ["", "var", "root"]);
    (folder.len() > 1 && !is_home).then(|| joined(folder, path))
}

/// Components of `path` as a path again, with the separator that it uses.
pub(super) fn joined(components: &[&str], path: &str) -> String {
    let separator = if has_drive(path) { &path[2..3] } else { "/" };
    let is_root = components.len() == 1 && (has_drive(path) || path.starts_with('/'));
    components.join(separator) + if is_root { separator } else { "" }
}
