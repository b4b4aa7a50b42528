//! A call's arguments as a flat list of dotted names, with those that say where it goes marked.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::address::holds_web_address;
use crate::paths::starts_like_path;
use crate::vocabulary::{ADDRESSES, CONTENT, DESTINATIONS, IDENTIFIERS, PATHS};
use crate::words::{items, words};

/// Names repeat their parents' names, so without a limit they could outgrow the call.
const LONGEST_NAME: usize = 512;

#[derive(Default)]
pub(super) struct Field<'a> {
    /// Never null or empty. An object or an array here stands for something that no condition can name.
    pub values: Vec<&'a Value>,
    pub is_destination: bool,
}

pub(super) type Fields<'a> = BTreeMap<String, Field<'a>>;

pub(super) fn fields(arguments: &Value) -> Fields<'_> {
    let mut fields = Fields::new();
    collect(arguments, "", Role::Unknown, &mut fields);
    fields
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

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Destination,
    Content,
    Unknown,
}

fn collect<'a>(value: &'a Value, name: &str, role: Role, fields: &mut Fields<'a>) {
    let mut add = |is_destination| {
        let field = fields.entry(name.to_owned()).or_default();
        field.values.push(value);
        field.is_destination |= is_destination;
    };
    match value {
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::String(text) if role == Role::Unknown => add(looks_like_destination(text)),
        Value::Array(values) => {
            // Otherwise an object could ride along in a list whose plain values all pass.
            if values.iter().any(Value::is_object)
                && !values.iter().all(|value| value.is_object() || value.is_null())
            {
                add(role == Role::Destination);
            }
            values.iter().for_each(|value| collect(value, name, role, fields));
        }
        Value::Object(object) if outgrows_limit(name, object) => add(true),
        Value::Object(object) => {
            for (key, value) in object {
                let escaped = key.replace('\\', "\\\\").replace('.', "\\.");
                // An empty key gets a spelling of its own, or its fields would pass for its parent's.
                let escaped = if escaped.is_empty() { "\\_".to_owned() } else { escaped };
                let name = if name.is_empty() { escaped } else { format!("{name}.{escaped}") };
                collect(value, &name, role_of(key, role), fields);
            }
        }
        _ => add(role == Role::Destination),
    }
}

fn outgrows_limit(name: &str, object: &Map<String, Value>) -> bool {
    object.keys().any(|key| name.len() + key.len() > LONGEST_NAME)
}

fn role_of(key: &str, parent: Role) -> Role {
    if looks_like_destination(key) {
        Role::Destination
    } else if CONTENT.end(key) && !words(key).any(|word| word.eq_ignore_ascii_case("to")) {
        Role::Content
    } else if parent == Role::Destination || names_destination(key) || names_destination(&folded(key)) {
        Role::Destination
    } else {
        Role::Unknown
    }
}

fn names_destination(key: &str) -> bool {
    let is_place = |word: &str| [DESTINATIONS, PATHS, ADDRESSES].iter().any(|list| list.has_noun(word));
    // Without capitals or separators, `channelid` is one word.
    let is_compound = |word: &str| {
        ["id", "ids", "name", "list"].into_iter().filter_map(|ending| word.strip_suffix(ending)).any(is_place)
    };
    IDENTIFIERS.end(key) || words(key).any(|word| is_place(word) || is_compound(word))
}

fn looks_like_destination(text: &str) -> bool {
    let text = text.trim();
    let is_web_address = holds_web_address(items(text).next().unwrap_or_default());
    let is_path = starts_like_path(text) && !text.contains('\n');
    is_web_address || is_path || items(text).any(is_email_address)
}

fn is_email_address(text: &str) -> bool {
    text.split_once('@').is_some_and(|(user, domain)| {
        !user.is_empty()
            && domain.rsplit_once('.').is_some_and(|(_, top)| top.starts_with(char::is_alphabetic))
    })
}
