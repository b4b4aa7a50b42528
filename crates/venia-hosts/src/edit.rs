//! The edits that setup makes to a file, and how each is taken back from a file that has changed since.

mod json;
mod toml;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use similar::TextMerge;

use crate::document::{Format, at};
use crate::{Problem, ProblemCode};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Beyond this, merging line by line could be slow, and such a file is not written by hand.
const MAX_MERGED_BYTES: usize = 256 << 10;

/// Each names a place by the keys that lead to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Edit {
    /// Clears the place for Venia's own entry. Whatever is put there later goes when this is undone.
    Claim(Vec<String>),
    Set(Vec<String>, Value),
    /// Adds an element to a list, unless it is there.
    Add(Vec<String>, Value),
    Remove(Vec<String>),
}

/// What is done to the text at one place.
#[derive(Clone, Copy)]
enum Operation<'a> {
    Put(&'a Value),
    /// Copies what an earlier text had in this place, as it was written.
    Restore(&'a str),
    Delete,
    Push(&'a Value),
    Pull(&'a Value),
}

/// A file's text, and what it means.
pub(crate) struct Draft {
    format: Format,
    pub text: String,
    pub value: Value,
}

impl Draft {
    pub fn new(format: Format, text: &str) -> Result<Self, Problem> {
        Ok(Self { format, text: text.to_owned(), value: format.parse(text)? })
    }

    /// Returns whether there is anything to undo.
    pub fn make(&mut self, edit: &Edit) -> Result<bool, Problem> {
        let (path, operation) = match edit {
            Edit::Claim(path) if self.at(path).is_none() => return Ok(true),
            Edit::Claim(path) | Edit::Remove(path) if self.at(path).is_some() => (path, Operation::Delete),
            Edit::Set(path, value) if !self.holds(path, value) => (path, Operation::Put(value)),
            Edit::Add(path, element) if !self.lists(path, element) => (path, Operation::Push(element)),
            _ => return Ok(false),
        };
        self.perform(path, operation).map(|()| true)
    }

    /// Takes back the `edits` that led from `before` to `after`, and keeps every change made since.
    pub fn undo(&mut self, edits: &[Edit], before: &str, after: &str) -> Result<(), Problem> {
        let (before, mut after) = (Self::new(self.format, before)?, Self::new(self.format, after)?);
        let (removals, others): (Vec<_>, Vec<_>) =
            edits.iter().rev().partition(|edit| matches!(edit, Edit::Remove(_)));
        for edit in others {
            self.revert(edit, &before)?;
            after.revert(edit, &before)?;
        }
        // Merging by lines puts removed entries back among their comments. It is trusted only if it means the same.
        let is_small = [&before.text, &self.text].iter().all(|text| text.len() < MAX_MERGED_BYTES);
        let merged = is_small.then(|| TextMerge::from_lines(&after.text, &self.text, &before.text));
        let merged = merged.filter(|merge| !merge.is_conflicted()).map(|merge| merge.to_string());
        removals.into_iter().try_for_each(|edit| self.revert(edit, &before))?;
        if let Some(merged) =
            merged.filter(|merged| self.format.parse(merged).is_ok_and(|it| it == self.value))
        {
            self.text = merged;
        }
        Ok(())
    }

    /// Whether the text has neither settings nor comments.
    pub fn is_blank(&self) -> bool {
        self.text.chars().all(|c| c.is_whitespace() || "{}".contains(c))
    }

    fn revert(&mut self, edit: &Edit, before: &Self) -> Result<(), Problem> {
        let (path, is_still_ours) = match edit {
            Edit::Claim(path) => (path, true),
            Edit::Set(path, value) => (path, self.holds(path, value)),
            Edit::Add(path, element) => (path, self.lists(path, element)),
            Edit::Remove(path) => (path, self.at(path).is_none()),
        };
        if !is_still_ours || self.at(path) == before.at(path) {
            return Ok(());
        }
        let operation = match (edit, before.at(path)) {
            (Edit::Add(_, element), _) => Operation::Pull(element),
            (_, Some(_)) => Operation::Restore(&before.text),
            (_, None) => Operation::Delete,
        };
        self.perform(path, operation)?;
        // The lists and tables that were made only to hold this go with it.
        for holder in (1..=path.len()).rev().map(|length| &path[..length]) {
            let is_empty =
                self.holds(holder, &Map::new().into()) || self.holds(holder, &Value::Array(Vec::new()));
            if is_empty && before.at(holder).is_none() {
                self.perform(holder, Operation::Delete)?;
            }
        }
        Ok(())
    }

    fn at(&self, path: &[String]) -> Option<&Value> {
        at(&self.value, path)
    }

    fn holds(&self, path: &[String], value: &Value) -> bool {
        // Codex writes 3600 back as 3600.0.
        self.at(path)
            .is_some_and(|held| held == value || (held.is_number() && held.as_f64() == value.as_f64()))
    }

    fn lists(&self, path: &[String], element: &Value) -> bool {
        self.at(path).and_then(Value::as_array).is_some_and(|list| list.contains(element))
    }

    fn perform(&mut self, path: &[String], operation: Operation) -> Result<(), Problem> {
        let body = self.text.trim_start_matches(BYTE_ORDER_MARK);
        let mark = &self.text[..self.text.len() - body.len()];
        let edited = match self.format {
            Format::Toml => toml::perform(body, path, operation),
            _ => json::perform(body, path, operation),
        };
        let edited = edited.and_then(|body| Self::new(self.format, &format!("{mark}{body}")).ok());
        *self = edited.ok_or_else(|| self.in_the_way(path))?;
        Ok(())
    }

    /// Names the setting on the way to `path` that is not the table or list that it should be.
    fn in_the_way(&self, path: &[String]) -> Problem {
        let depth = (1..path.len())
            .take_while(|depth| self.at(&path[..*depth]).is_some_and(Value::is_object))
            .count();
        let (parent, key) = (&path[..depth], &path[depth]);
        let problem = Problem::new(ProblemCode::BadEntry, format!("{key:?} holds the wrong kind of value"));
        problem.on_line(self.format.lines_under(&self.text, parent).remove(key))
    }
}
