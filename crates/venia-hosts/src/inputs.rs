//! The blanks in an entry that a person must fill in.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use regex_lite::Captures;

use crate::{Server, regex};

impl Server {
    /// Puts in the values for [`Server::inputs`]. Those that are not given stay listed.
    pub fn fill(&mut self, values: &BTreeMap<String, String>) {
        let (given, missing): (Vec<_>, _) = self.inputs.drain(..).partition(|name| values.contains_key(name));
        let given: HashSet<_> = given.into_iter().collect();
        self.inputs = missing;
        self.replace_blanks(|name| values.get(name).filter(|_| given.contains(name)).cloned());
    }

    pub(crate) fn list_inputs(&mut self) {
        let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
        self.replace_blanks(|name| {
            if seen.insert(name.to_owned()) {
                inputs.push(name.to_owned());
            }
            None
        });
        self.inputs = inputs;
    }

    fn replace_blanks(&mut self, mut value_for: impl FnMut(&str) -> Option<String>) {
        let blank = regex!(
            r"(?xi)
              \$\{input:(?<input>[^{}]+)\}
            | (?<variable>\$\{[^{}]*\})
            | <[a-z][\w\ ./-]*>
            | \{\{[\w\ -]+\}\}
            | [\[{]your[\w\ -]+[\]}]
            | ^(?:[a-z]+\ )?your\ [a-z\ ]+$
            | ^(?:(?:/absolute|/full|[a-z]:)?[/\\])?path[/\\]to[/\\].*
            | ^(?:[a-z]:)?[/\\](?:users|home)[/\\]username\b.*
            | ^your\.[\w.]+@[\w.]+$
            | \b[a-z]+_\*{3,}
            | \b(?:[a-z]+[_-])*(?:your[_-][\w-]+|[a-z]+[_-]here\b|replace[_-](?:me|with)[\w-]*|x{5,}\b)
            | \b[a-z]+[_-]\.\.\.$"
        );
        for (key, text) in self.values_mut() {
            if !blank.is_match(text) {
                continue;
            }
            // Markup, and a folder that happens to be called `your-project`, are meant as they are.
            let is_meant = text.contains("</") || (Path::new(text).is_absolute() && Path::new(text).exists());
            let filled = blank.replace_all(text, |found: &Captures| {
                let name = match (found.name("input"), key) {
                    (Some(id), _) => Some(id.as_str()),
                    _ if is_meant || found.name("variable").is_some() => None,
                    // READMEs use one placeholder for several keys, so the variable's name tells them apart.
                    (None, Some(key)) if found[0] == **text => Some(key),
                    _ => Some(found[0].trim_matches(['<', '>', '[', ']', '{', '}', ' '])),
                };
                name.and_then(&mut value_for).unwrap_or_else(|| found[0].to_owned())
            });
            *text = filled.into_owned();
        }
    }
}
