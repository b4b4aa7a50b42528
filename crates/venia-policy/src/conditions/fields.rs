//! A call's arguments as a flat list of dotted names, with those that say where it goes marked.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::role::Role;

/// Names repeat their parents' names, so without a limit they could outgrow the call.
const LONGEST_NAME: usize = 512;
const MOST_DESTINATIONS: usize = 64;
const MOST_VALUES: usize = 256;

#[derive(Default)]
pub(super) struct Field<'a> {
    /// Never null or empty. An object or an array here stands for something that no condition can name.
    pub values: Vec<&'a Value>,
    pub is_destination: bool,
}

pub(super) type Fields<'a> = BTreeMap<String, Field<'a>>;

/// Nothing for a call with more destinations or values than a person could review in a rule.
pub(super) fn fields(arguments: &Value) -> Option<Fields<'_>> {
    let mut walk = Walk::default();
    walk.visit(arguments, Role::Unknown)?;
    let destinations = walk.fields.values().filter(|field| field.is_destination).count();
    (destinations <= MOST_DESTINATIONS).then_some(walk.fields)
}

/// What a value is compared by. A float has nothing: parsing may have dropped digits that a connector reads.
pub(super) fn exact_text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(Cow::Borrowed(text)),
        Value::Number(number) if number.is_f64() => None,
        Value::Number(_) | Value::Bool(_) => Some(Cow::Owned(value.to_string())),
        _ => None,
    }
}

/// A name without its case and style, since many servers take `Channel_ID` for `channelId`.
pub(super) fn folded(name: &str) -> String {
    let kept = name.chars().filter(|mark| mark.is_alphanumeric() || *mark == '.');
    kept.flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

#[derive(Default)]
struct Walk<'a> {
    fields: Fields<'a>,
    /// The name of the value being visited.
    name: String,
    values_seen: usize,
}

impl<'a> Walk<'a> {
    /// Gives up at the first value over the limit.
    fn visit(&mut self, value: &'a Value, role: Role) -> Option<()> {
        match value {
            // Empty values count too, or a call could be made of nothing else.
            _ if is_empty(value) => self.count(),
            Value::Array(values) => {
                values.iter().try_for_each(|value| self.visit(value, role))?;
                // Otherwise an object could ride along in a list whose plain values all pass.
                if values.iter().any(Value::is_object)
                    && !values.iter().all(|value| value.is_object() || value.is_null())
                {
                    self.add(value, role.is_destination(value))?;
                }
                Some(())
            }
            Value::Object(object) if outgrows_limit(&self.name, object) => self.add(value, true),
            Value::Object(object) => object.iter().try_for_each(|(key, value)| {
                let parent_length = self.name.len();
                self.descend(key);
                self.visit(value, Role::of(key, role))?;
                self.name.truncate(parent_length);
                Some(())
            }),
            _ => self.add(value, role.is_destination(value)),
        }
    }

    fn descend(&mut self, key: &str) {
        if !self.name.is_empty() {
            self.name.push('.');
        }
        // An empty key gets a spelling of its own, or its fields would pass for its parent's.
        if key.is_empty() {
            self.name.push_str("\\_");
        }
        self.name.push_str(&key.replace('\\', "\\\\").replace('.', "\\."));
    }

    fn add(&mut self, value: &'a Value, is_destination: bool) -> Option<()> {
        self.count()?;
        let field = match self.fields.get_mut(&self.name) {
            Some(field) => field,
            None => self.fields.entry(self.name.clone()).or_default(),
        };
        field.values.push(value);
        field.is_destination |= is_destination;
        Some(())
    }

    fn count(&mut self) -> Option<()> {
        self.values_seen += 1;
        (self.values_seen <= MOST_VALUES).then_some(())
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(values) => values.is_empty(),
        Value::Object(object) => object.is_empty(),
        other => other.is_null(),
    }
}

fn outgrows_limit(name: &str, object: &Map<String, Value>) -> bool {
    object.keys().any(|key| name.len() + key.len() > LONGEST_NAME)
}
