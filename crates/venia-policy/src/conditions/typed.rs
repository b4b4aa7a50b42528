//! Conditions as a person types them.

use url::Host;

use super::folder::{climbs, components, joined};
use super::{Condition, Test};
use crate::address::{host_of, site_of};
use crate::paths::resolvable;

impl Condition {
    /// The condition in the spelling that calls are compared with, or a sentence on why no call could meet it.
    pub fn checked(self) -> Result<Condition, String> {
        let argument = self.argument.trim().to_owned();
        if argument.is_empty() {
            return Err("A condition needs the name of an argument.".to_owned());
        }
        if self.values.is_empty() || self.values.iter().any(|value| value.trim().is_empty()) {
            return Err(format!("The condition on {argument:?} needs a value."));
        }
        let values = self.values.into_iter().map(|value| match self.test {
            Test::Equals => Ok(value),
            Test::Under => folder(value.trim()),
            Test::Site => site(value.trim()),
        });
        Ok(Condition { argument, test: self.test, values: values.collect::<Result<_, _>>()? })
    }
}

fn folder(typed: &str) -> Result<String, String> {
    if climbs(typed) {
        return Err(format!("The folder {typed:?} has \"..\" in it. Give its full path instead."));
    }
    let folder = resolvable(typed).and_then(|path| Some(joined(&components(&path)?, &path)));
    folder
        .filter(|folder| !folder.is_empty())
        .ok_or_else(|| format!("{typed:?} does not name one folder. Give a path such as /srv/notes."))
}

fn site(typed: &str) -> Result<String, String> {
    // The scheme decides which port goes without saying.
    let scheme = if typed.ends_with(":80") { "http" } else { "https" };
    let address = if typed.contains("://") { typed.to_owned() } else { format!("{scheme}://{typed}") };
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|mark| mark.is_ascii_alphanumeric() || "-_".contains(mark))
    };
    // The parser accepts names such as `*.example.com`, which no real address has.
    let is_host = |site: &String| match host_of(site) {
        Some(Host::Domain(name)) => name.split('.').all(is_label),
        address => address.is_some(),
    };
    site_of(&address)
        .filter(is_host)
        .ok_or_else(|| format!("{typed:?} is not a web site. Give one host, such as example.com."))
}
