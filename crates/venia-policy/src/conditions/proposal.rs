//! The conditions that a card proposes for a call.

use std::collections::HashSet;

use serde_json::Value;

use super::fields::{exact_text, fields, folded};
use super::folder::parent;
use super::{Condition, Test};
use crate::address::site_of;

/// One condition for every argument that says where the call goes. They permit the call itself, unless
/// it has a destination that cannot be compared exactly, such as a float. An oversized call gets none.
pub fn destinations(arguments: &Value) -> Vec<Condition> {
    let fields = fields(arguments).unwrap_or_default();
    let named: HashSet<_> =
        fields.iter().filter(|(_, field)| field.is_destination).map(|(name, _)| folded(name)).collect();
    let with_look_alikes = fields.into_iter().filter(|(name, _)| named.contains(&folded(name)));
    with_look_alikes.map(|(name, field)| propose(name, &field.values)).collect()
}

/// Those of [`destinations`] that fix a web site.
pub fn sites(arguments: &Value) -> Vec<Condition> {
    destinations(arguments).into_iter().filter(|condition| condition.test == Test::Site).collect()
}

fn propose(argument: String, values: &[&Value]) -> Condition {
    let texts: Vec<_> = values.iter().filter_map(|value| exact_text(value)).collect();
    let widened = |test, widen: fn(&str) -> Option<String>| {
        let values: Option<Vec<_>> = texts.iter().map(|text| widen(text)).collect();
        Some((test, values.filter(|values| !values.is_empty())?))
    };
    let (test, mut values) = widened(Test::Site, site_of)
        .or_else(|| widened(Test::Under, parent))
        .unwrap_or_else(|| (Test::Equals, texts.iter().map(|text| text.to_string()).collect()));
    values.sort_unstable();
    values.dedup();
    Condition { argument, test, values }
}
