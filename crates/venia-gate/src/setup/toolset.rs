//! An agent's tools, under the names that its model calls.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use venia_mcp::{Json, Object};
use venia_store::{Id, digest};

use super::{Connector, Tool};

/// Many hosts allow 64 characters, and put `mcp__venia__` in front.
const LONGEST_NAME: usize = 64 - "mcp__venia__".len();
const HASH_DIGITS: usize = 8;

type Target = (Arc<Connector>, Arc<Tool>);

/// Which of an agent's connectors a client sees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// Those of a project, or the Personal ones.
    In(Option<Id>),
    /// Its project cannot be learnt yet. It is shown all tools, since each call will be held to its
    /// project, but only Personal resources and prompts.
    Anywhere,
}

impl Reach {
    pub(crate) fn includes(self, connector: &Connector) -> bool {
        match self {
            Self::In(project) => connector.serves(project),
            Self::Anywhere => connector.record.enabled,
        }
    }

    pub(crate) fn project(self) -> Option<Id> {
        if let Self::In(project) = self { project } else { None }
    }
}

pub struct Toolset {
    /// Sorted by name, so that nothing depends on the order in which they were added or started.
    connectors: Vec<Arc<Connector>>,
    pub(crate) own_names: bool,
    by_name: OnceLock<HashMap<String, Target>>,
    listings: Mutex<HashMap<(Reach, bool), Json>>,
}

impl PartialEq for Toolset {
    fn eq(&self, other: &Self) -> bool {
        self.own_names == other.own_names
            && self.connectors.iter().map(Arc::as_ptr).eq(other.connectors.iter().map(Arc::as_ptr))
    }
}

impl Toolset {
    pub(super) fn new(mut connectors: Vec<Arc<Connector>>, own_names: bool) -> Self {
        connectors.sort_by(|one, other| one.name.cmp(&other.name));
        let own_names = own_names && connectors.len() == 1;
        Self { connectors, own_names, by_name: OnceLock::new(), listings: Mutex::default() }
    }

    pub fn connectors(&self) -> &[Arc<Connector>] {
        &self.connectors
    }

    /// Finds tools that are switched off too, so that their refusal is logged under the right name.
    pub(crate) fn find(&self, name: &str) -> Option<Target> {
        self.by_name().get(name).cloned()
    }

    /// The tools that are switched on, with their names, in a stable order.
    pub fn offered(&self) -> Vec<(&str, &Connector, &Tool)> {
        let all =
            self.by_name().iter().map(|(name, (connector, tool))| (name.as_str(), &**connector, &**tool));
        let mut on: Vec<_> =
            all.filter(|(_, connector, tool)| connector.record.enabled && tool.record.enabled).collect();
        on.sort_unstable_by_key(|&(name, ..)| name);
        on
    }

    /// The result of `tools/list`: each definition as its server sent it, but for the name.
    pub(crate) fn listing(&self, reach: Reach, is_stateless: bool) -> Json {
        let renamed = |(name, _, tool): (&str, &Connector, &Tool)| {
            let mut definition = Json::parse(&*tool.record.definition).ok()?.to_object().ok()?;
            // Older clients reject the whole list over one output that is not an object.
            if !is_stateless
                && definition.object("outputSchema").read::<String>("type").as_deref() != Some("object")
            {
                definition.take("outputSchema");
            }
            Some(definition.with("name", Json::of(name)).to_json())
        };
        let list = || {
            let in_reach = self.offered().into_iter().filter(|(_, connector, _)| reach.includes(connector));
            let tools: Vec<Json> = in_reach.filter_map(renamed).collect();
            Object::default().with("tools", Json::array(&tools)).to_json()
        };
        self.listings.lock().entry((reach, is_stateless)).or_insert_with(list).clone()
    }

    /// The definition of the tool that is called `name`.
    pub fn definition(&self, name: &str) -> Option<Arc<str>> {
        Some(self.by_name().get(name)?.1.record.definition.clone())
    }

    fn by_name(&self) -> &HashMap<String, Target> {
        self.by_name.get_or_init(|| {
            let targets =
                self.connectors.iter().flat_map(|it| it.tools().map(|tool| (it.clone(), tool.clone())));
            let targets: Vec<Target> = targets.collect();
            let names = match self.own_names {
                true => targets.iter().map(|(_, tool)| tool.record.name.clone()).collect(),
                false => {
                    names(&targets.iter().map(|(it, tool)| (&*it.name, &*tool.name)).collect::<Vec<_>>())
                }
            };
            names.into_iter().zip(targets).collect()
        })
    }
}

/// A distinct, valid name for each pair of connector and tool.
pub(crate) fn names(pairs: &[(&str, &str)]) -> Vec<String> {
    let plain: Vec<Option<String>> =
        pairs.iter().map(|(connector, tool)| plain_name(connector, tool)).collect();
    let mut taken: std::collections::HashSet<String> = plain.iter().flatten().cloned().collect();
    let mut unused = |connector, tool| {
        let mut candidates = (0..).map(|attempt| hashed_name(connector, tool, attempt));
        candidates.find(|name| taken.insert(name.clone())).expect("the candidates never end")
    };
    plain
        .into_iter()
        .zip(pairs)
        .map(|(name, (connector, tool))| name.unwrap_or_else(|| unused(connector, tool)))
        .collect()
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '-'
}

/// `connector__tool`, if that is valid and its first `__` can only be the separator.
fn plain_name(connector: &str, tool: &str) -> Option<String> {
    let name = format!("{connector}__{tool}");
    let splits_back = name.split_once("__") == Some((connector, tool));
    (splits_back && name.len() <= LONGEST_NAME && name.chars().all(is_allowed)).then_some(name)
}

fn hashed_name(connector: &str, tool: &str, attempt: u64) -> String {
    let hash = hex::encode(digest(format!("{connector}\0{tool}\0{attempt}")));
    let readable = format!("{connector:.16}__{tool}").replace(|character| !is_allowed(character), "_");
    format!("{readable:.room$}_{hash:.HASH_DIGITS$}", room = LONGEST_NAME - 1 - HASH_DIGITS)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn ordinary_names_are_joined_as_they_are() {
        assert_eq!(names(&[("mail", "send_message"), ("a", "_b")]), ["mail__send_message", "a___b"]);
    }

    #[test]
    fn a_tool_cannot_take_the_hashed_name_of_another() {
        let hashed = names(&[("mail", "send.now")]).remove(0);
        let both = names(&[("mail", "send.now"), ("mail", hashed.trim_start_matches("mail__"))]);
        assert_eq!(both[1], hashed);
        assert_ne!(both[0], hashed);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn names_are_valid_distinct_and_independent_of_their_neighbours(
            pairs in prop::collection::hash_set(("a[a_. ñ]{0,3}|a{60}", "[b_./]{1,3}|b{40,70}"), 1..20),
        ) {
            let pairs: Vec<(&str, &str)> = pairs.iter().map(|(connector, tool)| (&**connector, &**tool)).collect();
            let together = names(&pairs);
            prop_assert_eq!(together.iter().collect::<HashSet<_>>().len(), pairs.len());
            for (name, pair) in together.iter().zip(&pairs) {
                prop_assert!(name.len() <= LONGEST_NAME && name.chars().all(is_allowed), "{}", name);
                prop_assert_eq!(name, &names(&[*pair])[0]);
            }
        }
    }
}
