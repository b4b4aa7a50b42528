//! Changes TOML text in one place, and leaves the rest as it was written.

use serde::Serialize;
use similar::{Algorithm, DiffTag};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::Operation;
use crate::document::Format;

/// `None` if something of the wrong kind is in the way.
pub(super) fn perform(text: &str, path: &[String], operation: Operation) -> Option<String> {
    let (key, parents) = path.split_last()?;
    let mut document: DocumentMut = text.parse().ok()?;
    let parent = table_at(&mut document, parents)?;
    match operation {
        Operation::Put(value) => {
            put(parent, key, value.serialize(toml_edit::ser::ValueSerializer::new()).ok()?.into())
        }
        Operation::Restore(earlier) => {
            put(parent, key, table_at(&mut earlier.parse().ok()?, parents)?.remove(key)?)
        }
        Operation::Delete => drop(parent.remove(key)),
        // No TOML file that we edit has a list of ours.
        Operation::Push(_) | Operation::Pull(_) => return None,
    }
    let plain = document.to_string();
    let tidy = keep_layout(text, &plain);
    // A line within a long string can look like a comment.
    Some(if Format::Toml.parse(&tidy) == Format::Toml.parse(&plain) { tidy } else { plain })
}

/// Makes the tables that are missing on the way.
fn table_at<'a>(document: &'a mut DocumentMut, path: &[String]) -> Option<&'a mut dyn TableLike> {
    path.iter().try_fold(document.as_table_mut() as &mut dyn TableLike, |table, key| {
        if !table.contains_key(key) {
            let mut missing = Table::new();
            missing.set_implicit(true);
            table.insert(key, missing.into());
        }
        table.get_mut(key)?.as_table_like_mut()
    })
}

fn put(table: &mut dyn TableLike, key: &str, item: Item) {
    match (table.get_mut(key).and_then(Item::as_value_mut), item) {
        (Some(old), Item::Value(mut new)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (_, item) => drop(table.insert(key, item)),
    }
}

/// toml_edit ends every line with a line feed, and moves the comments above an entry along with it, though
/// they may be about the whole file. This keeps the old line endings, and every comment line where it was.
fn keep_layout(old: &str, new: &str) -> String {
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let as_written: Vec<_> = old.split_inclusive('\n').collect();
    let (old_lines, new_lines): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let is_comment = |line: &str| line.trim_start().starts_with('#');
    let mut text = String::new();
    let mut push = |line: &str| {
        text.push_str(line);
        text.push_str(if line.ends_with('\n') { "" } else { ending });
    };
    for change in similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
        let is_kept = change.tag() == DiffTag::Equal;
        as_written[change.old_range()]
            .iter()
            .filter(|line| is_kept || is_comment(line))
            .for_each(|line| push(line));
        new_lines[change.new_range()]
            .iter()
            .filter(|line| !is_kept && !is_comment(line))
            .for_each(|line| push(line));
    }
    text
}
