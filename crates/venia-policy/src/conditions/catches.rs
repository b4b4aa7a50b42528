//! The wary reading of conditions.

use std::collections::HashSet;

use serde_json::Value;
use url::Host;

use super::fields::{Field, exact_text, fields, folded};
use super::folder::climbs;
use super::{Condition, Test};
use crate::address::{authorities, holds_web_address, host_of, is_host};
use crate::arguments::any_string;
use crate::paths::{any_written_path, is_absolute, real_path_test, resolvable, starts_like_path, tidied};
use crate::vocabulary::{ADDRESSES, CONTENT};
use crate::words::items;

/// Whether a rule that tightens covers the call: for every condition, some value may meet it. A folder
/// or a site is looked for under every name, since each tool has its own. No conditions catch
/// everything, and any catch an oversized call.
pub fn catches(conditions: &[Condition], arguments: &Value) -> bool {
    if conditions.is_empty() {
        return true;
    }
    let Some(fields) = fields(arguments) else { return true };
    let fields: Vec<_> = fields.into_iter().map(|(name, field)| (folded(&name), field)).collect();
    conditions.iter().all(|condition| {
        let argument = folded(&condition.argument);
        let values = condition.values.iter();
        match condition.test {
            Test::Equals => {
                let named: HashSet<_> = values.flat_map(|value| entries(value)).map(plain).collect();
                any_named(&fields, &argument, |text| {
                    climbs(text)
                        || entries(text).chain(items(text)).any(|entry| named.contains(&plain(entry)))
                })
            }
            Test::Under => {
                let folders: Vec<_> = values.map(|folder| plain(folder)).collect();
                let may_meet = |text: &str| may_lead_into(text, &folders);
                any_named(&fields, &argument, may_meet) || any_written_path(arguments, may_meet)
            }
            Test::Site => {
                let sites: Vec<_> = values.filter_map(|site| host_of(site)).collect();
                let may_meet = |text: &str| host_of(text).is_none() || names_site(text, &sites);
                any_named(&fields, &argument, may_meet) || any_address_on(&sites, arguments)
            }
        }
    })
}

/// Whether a value at or within `argument` may meet a condition. All names are folded.
fn any_named(fields: &[(String, Field)], argument: &str, may_meet: impl Fn(&str) -> bool) -> bool {
    let is_within = |outer: &str, inner: &str| outer.is_empty() || is_at_or_below(inner, outer, '.');
    fields.iter().any(|(name, field)| {
        field.values.iter().any(|value| match exact_text(value) {
            Some(text) => is_at_or_below(name, argument, '.') && may_meet(&text),
            // What cannot be compared may be the argument, or hold it.
            None => is_within(argument, name) || is_within(name, argument),
        })
    })
}

fn may_lead_into(text: &str, folders: &[String]) -> bool {
    let mut paths = entries(text).chain(items(text).filter(|item| starts_like_path(item)));
    paths.any(|path| {
        let plain = plain(path);
        climbs(path) || folders.iter().any(|folder| may_be_under(&plain, folder))
    })
}

#[derive(Clone, Copy)]
enum Holds {
    Address,
    Prose,
    Anything,
}

fn any_address_on(sites: &[Host], arguments: &Value) -> bool {
    let classify = |name: &str| {
        if CONTENT.end(name) {
            Holds::Prose
        } else if ADDRESSES.occur_in(name) {
            Holds::Address
        } else {
            Holds::Anything
        }
    };
    let is_real_path = real_path_test(arguments);
    any_string(arguments, classify, |holds, text| {
        // Parsing is slow, so it is kept for what has the marks of an address.
        let is_address = |item: &&str| match holds {
            Holds::Address => true,
            Holds::Prose => holds_web_address(item),
            Holds::Anything => holds_web_address(item) || is_bare_host(item),
        };
        // Tabs and line breaks split an address into items, though not for a parser.
        let is_split_address = || holds_web_address(text) && is_on(text, sites);
        !is_real_path(text)
            && (items(text).filter(is_address).any(|item| names_site(item, sites)) || is_split_address())
    })
}

fn is_bare_host(item: &str) -> bool {
    item.contains(['.', ':']) && item.parse::<f64>().is_err() && is_host(item)
}

fn names_site(text: &str, sites: &[Host]) -> bool {
    let mut runs = authorities(text).flat_map(|run| [run, run.trim_matches(['[', ']', ':', '_'])]);
    is_on(text, sites) || runs.any(|run| is_on(run, sites))
}

fn is_on(address: &str, sites: &[Host]) -> bool {
    host_of(address).is_some_and(|host| sites.iter().any(|site| is_part_of(&host, site)))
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
