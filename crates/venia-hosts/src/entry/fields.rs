//! An entry's settings, taken one by one, so that what is left over can be reported.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::Fault;

/// Each reader takes the first setting that is present among several spellings.
#[derive(Default)]
pub(super) struct Fields(Map<String, Value>);

impl Fields {
    pub fn of(entry: &Value) -> Option<Self> {
        let is_set = |value: &Value| !value.is_null() && value != "";
        let set = entry.as_object()?.iter().filter(|(_, value)| is_set(value));
        Some(Self(set.map(|(key, value)| (key.clone(), value.clone())).collect()))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn is_table(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(Value::is_object)
    }

    pub fn section(&mut self, keys: &[&str]) -> Self {
        let key = keys.iter().find(|key| self.is_table(key));
        key.and_then(|key| Self::of(&self.0.remove(*key)?)).unwrap_or_default()
    }

    /// Moves the settings under `key` up among the others.
    pub fn flatten(&mut self, key: &str) {
        let inner = self.section(&[key]);
        self.0.extend(inner.0);
    }

    pub fn take<T>(
        &mut self,
        keys: &[&str],
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        let found = keys.iter().find_map(|key| self.0.remove_entry(*key));
        found
            .map(|(key, value)| convert(&value).ok_or_else(|| format!("{key:?} must be {expected}")))
            .transpose()
    }

    pub fn text(&mut self, keys: &[&str]) -> Result<Option<String>, Fault> {
        self.take(keys, "text", text)
    }

    pub fn flag(&mut self, keys: &[&str]) -> Result<Option<bool>, Fault> {
        self.take(keys, "true or false", |value| text(value)?.to_lowercase().parse().ok())
    }

    pub fn number(&mut self, keys: &[&str]) -> Result<Option<f64>, Fault> {
        self.take(keys, "a number", |value| text(value)?.parse().ok())
    }

    pub fn list(&mut self, keys: &[&str]) -> Result<Option<Vec<String>>, Fault> {
        self.take(keys, "a list of texts", list)
    }

    pub fn map(&mut self, keys: &[&str]) -> Result<BTreeMap<String, String>, Fault> {
        let pairs = self.take(keys, "names with a text for each", |value| {
            let set = value.as_object()?.iter().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| Some((name.clone(), text(value)?))).collect()
        });
        Ok(pairs?.unwrap_or_default())
    }

    /// The settings that nobody took, apart from those that say nothing.
    pub fn unread(&self) -> impl Iterator<Item = &str> {
        let is_empty = |value: &Value| {
            value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
        };
        self.0.iter().filter(move |(_, value)| !is_empty(value)).map(|(key, _)| key.as_str())
    }
}

/// People write `"PORT": 8080` and mean the text.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

pub(super) fn list(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(text).collect()
}
