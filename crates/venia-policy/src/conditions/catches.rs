//! The wary reading of conditions.

use std::collections::HashSet;

use serde_json::Value;
use url::Host;

use super::fields::{exact_text, fields, folded};
use super::folder::climbs;
use super::{Condition, Test};
use crate::address::{authorities, host_of};
use crate::paths::{is_absolute, resolvable, starts_like_path, tidied};
use crate::words::items;

/// Whether a rule that tightens covers the call: for every condition, some value may meet it. No
/// conditions catch everything.
pub fn catches(conditions: &[Condition], arguments: &Value) -> bool {
    if conditions.is_empty() {
        return true;
    }
    let fields: Vec<_> = fields(arguments).into_iter().map(|(name, field)| (folded(&name), field)).collect();
    conditions.iter().all(|condition| {
        let argument = folded(&condition.argument);
        let is_within = |outer: &str, inner: &str| outer.is_empty() || is_at_or_below(inner, outer, '.');
        let may_meet = wary_test(condition);
        fields.iter().any(|(name, field)| {
            field.values.iter().any(|value| match exact_text(value) {
                Some(text) => is_at_or_below(name, &argument, '.') && may_meet(&text),
                // What cannot be compared may be the argument, or hold it.
                None => is_within(&argument, name) || is_within(name, &argument),
            })
        })
    })
}

fn wary_test(condition: &Condition) -> Box<dyn Fn(&str) -> bool> {
    let values = condition.values.iter();
    match condition.test {
        Test::Equals => {
            let named: HashSet<_> = values.flat_map(|value| entries(value)).map(plain).collect();
            Box::new(move |text| {
                climbs(text) || entries(text).chain(items(text)).any(|entry| named.contains(&plain(entry)))
            })
        }
        Test::Under => {
            let folders: Vec<_> = values.map(|folder| plain(folder)).collect();
            Box::new(move |text| {
                let mut paths = entries(text).chain(items(text).filter(|item| starts_like_path(item)));
                paths.any(|path| {
                    climbs(path) || folders.iter().any(|folder| may_be_under(&plain(path), folder))
                })
            })
        }
        Test::Site => {
            let sites: Vec<_> = values.filter_map(|site| host_of(site)).collect();
            Box::new(move |text| {
                let is_named = |host: Host| sites.iter().any(|site| is_part_of(&host, site));
                host_of(text).is_none_or(is_named) || authorities(text).filter_map(host_of).any(is_named)
            })
        }
    }
}

/// A string as a whole, and as a list whose entries may hold spaces.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', '\n']).filter(|entry| !entry.trim().is_empty()).chain([text])
}

/// The text without what a connector may ignore: case, padding, the `#` of a channel, a path's spelling.
fn plain(text: &str) -> String {
    let text = text.trim().trim_start_matches(['#', '@']);
    tidied(resolvable(text).as_deref().unwrap_or(text)).to_lowercase()
}

/// Paths that start from different places cannot be compared, so either may be within the other.
fn may_be_under(path: &str, folder: &str) -> bool {
    let start = |path: &str| (is_absolute(path), path.starts_with('~'));
    start(path) != start(folder) || is_at_or_below(path, folder.trim_end_matches('/'), '/')
}

fn is_at_or_below(inner: &str, outer: &str, separator: char) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(separator))
}

fn is_part_of(host: &Host, site: &Host) -> bool {
    match (host, site) {
        (Host::Domain(host), Host::Domain(site)) => {
            host.strip_suffix(site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        }
        _ => host == site,
    }
}
