//! The exact reading of conditions.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::fields::{exact_text, fields, folded};
use super::folder::components;
use super::{Condition, Test};
use crate::address::site_of;

/// Whether a rule that loosens covers the call: every condition holds, and the call goes nowhere that
/// the conditions leave open. No conditions permit anything, and no others permit an oversized call.
pub fn permits(conditions: &[Condition], arguments: &Value) -> bool {
    if conditions.is_empty() {
        return true;
    }
    let Some(fields) = fields(arguments) else { return false };
    let fixed: HashSet<_> = conditions.iter().map(|condition| &condition.argument).collect();
    let look_alikes: HashSet<_> = fixed.iter().map(|name| folded(name)).collect();

    let holds = |condition: &Condition| {
        fields.get(&condition.argument).is_some_and(|field| all_pass(condition, &field.values))
    };
    let mut left_open = fields.iter().filter(|(name, _)| !fixed.contains(name));
    conditions.iter().all(holds)
        && !left_open.any(|(name, field)| field.is_destination || look_alikes.contains(&folded(name)))
}

fn all_pass(condition: &Condition, values: &[&Value]) -> bool {
    let all = |passes: &dyn Fn(&str) -> bool| {
        values.iter().all(|value| exact_text(value).is_some_and(|text| passes(&text)))
    };
    let allowed: HashSet<_> = condition.values.iter().map(String::as_str).collect();
    match condition.test {
        Test::Equals => all(&|text| allowed.contains(text)),
        Test::Site => all(&|text| site_of(text).is_some_and(|site| allowed.contains(site.as_str()))),
        Test::Under => {
            let folders: HashSet<_> = allowed.into_iter().filter_map(components).collect();
            let depths: BTreeSet<_> = folders.iter().map(Vec::len).filter(|depth| *depth > 0).collect();
            all(&|text| {
                components(text).is_some_and(|path| {
                    depths.range(..=path.len()).any(|depth| folders.contains(&path[..*depth]))
                })
            })
        }
    }
}
