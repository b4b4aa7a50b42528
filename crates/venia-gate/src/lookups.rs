//! Prompts and resources: listed from all of an agent's connectors, and fetched from the right one.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use futures_util::future::join_all;
use serde_json::json;
use venia_mcp::{Arguments, Json, Listing, Lookup, LookupKind, Object, Reply, RpcError};
use venia_policy::{Effect, Verdict};

use crate::case::{Case, Kind, Matter};
use crate::setup::{Reach, names};
use crate::{Agent, Caller, Connector, Core, Tool};

const SUBSCRIPTIONS_PER_CLIENT: usize = 1000;

/// Everything that one client can see.
pub(crate) struct Shelves<'a> {
    pub(crate) core: &'a Arc<Core>,
    pub(crate) agent: &'a Arc<Agent>,
    pub(crate) reach: Reach,
}

/// A prompt, resource or template.
struct Entry {
    connector: Arc<Connector>,
    /// Its name or address at the connector.
    own: String,
    /// What the client calls it.
    shown: String,
    definition: Object,
}

/// The connector that a name or address leads to.
struct Target {
    connector: Arc<Connector>,
    own: String,
    is_listed: bool,
}

/// Put before an address that two connectors list.
fn prefix(connector: &Connector) -> String {
    format!("venia://{}/", connector.record.id)
}

impl Shelves<'_> {
    pub(crate) async fn list(&self, listing: Listing) -> Json {
        let entries = self.entries(listing, true).await.0.into_iter();
        let entries: Vec<Json> =
            entries.map(|it| it.definition.with(listing.key(), Json::of(&it.shown)).to_json()).collect();
        Object::default().with(listing.member(), Json::array(&entries)).to_json()
    }

    pub(crate) async fn look_up(
        &self,
        Lookup { kind, mut wanted, extras }: Lookup,
        caller: &Caller,
    ) -> Reply {
        let mut reference = wanted.object("ref");
        let holder = if kind == LookupKind::Completion { &mut reference } else { &mut wanted };
        let key = if kind == LookupKind::Prompt || holder.get("uri").is_none() { "name" } else { "uri" };
        let shown: String = holder.read(key).unwrap_or_default();
        let Target { connector, own, is_listed } = self.find(key == "name", &shown).await?;
        holder.set(key, Json::of(&own));
        if kind == LookupKind::Completion {
            wanted.set("ref", reference.to_json());
        }

        let matter = Matter {
            kind: Kind::Lookup { kind, is_listed: is_listed && wanted.iter().count() == 1 },
            agent: self.agent.clone(),
            project: self.reach.project(),
            connector,
            tool: stand_in(kind),
            arguments: Arguments::parse(wanted.to_json()).map_err(RpcError::from)?,
            extras,
        };
        let mut case = Case::new(caller.request.clone(), matter);
        // A suggestion while typing is not worth a card, and on a stream of notices nobody waits for one.
        let cannot_wait = kind == LookupKind::Completion
            || (kind == LookupKind::Subscription && caller.client.is_stateless);
        if cannot_wait && (self.core.judge(&mut case).await.is_err() || case.decision.verdict == Verdict::Ask)
        {
            return match kind {
                LookupKind::Completion => Ok(Json::of(&json!({"completion": {"values": []}}))),
                _ => {
                    Err(RpcError::new(RpcError::STOPPED, "following this resource would need the owner's OK")
                        .into())
                }
            };
        }
        let ended = self.core.conduct(&mut case, caller).await;
        let result = self.core.conclude(&case, ended)?;
        if kind == LookupKind::Subscription {
            let mut subscriptions = caller.request.subscriptions.lock();
            if subscriptions.len() >= SUBSCRIPTIONS_PER_CLIENT {
                return Err(RpcError::new(RpcError::STOPPED, "this client follows too many resources").into());
            }
            subscriptions.insert((case.instance(), own), shown);
        }
        Ok(result)
    }

    fn connectors(&self) -> impl Iterator<Item = &Arc<Connector>> {
        self.agent.toolset.connectors().iter().filter(|connector| connector.serves(self.reach.project()))
    }

    /// Also whether every connector's list is among them.
    async fn entries(&self, listing: Listing, fresh: bool) -> (Vec<Entry>, bool) {
        let instances = self.connectors().map(|connector| connector.instance(self.reach.project()));
        let lists =
            join_all(instances.map(|instance| self.core.executor.list(instance, listing, fresh))).await;
        let (mut entries, is_whole) = (Vec::new(), lists.iter().all(Option::is_some));
        for (connector, list) in self.connectors().zip(lists) {
            let mut seen = HashSet::new();
            entries.extend(list.unwrap_or_default().iter().filter_map(|definition| {
                let own = definition.read::<String>(listing.key()).filter(|own| seen.insert(own.clone()))?;
                Some(Entry {
                    connector: connector.clone(),
                    shown: own.clone(),
                    own,
                    definition: definition.clone(),
                })
            }));
        }
        match listing {
            _ if self.agent.toolset.own_names => {}
            Listing::Prompts => {
                let names =
                    names(&entries.iter().map(|it| (&*it.connector.name, &*it.own)).collect::<Vec<_>>());
                entries.iter_mut().zip(names).for_each(|(entry, name)| entry.shown = name);
            }
            Listing::Resources | Listing::Templates => {
                let mut times_listed: HashMap<String, usize> = HashMap::new();
                entries.iter().for_each(|entry| *times_listed.entry(entry.own.clone()).or_default() += 1);
                for entry in entries.iter_mut().filter(|entry| times_listed[&entry.own] > 1) {
                    entry.shown.insert_str(0, &prefix(&entry.connector));
                }
            }
        }
        (entries, is_whole)
    }

    async fn find(&self, is_prompt: bool, shown: &str) -> Result<Target, RpcError> {
        let listing = if is_prompt { Listing::Prompts } else { Listing::Resources };
        for fresh in [false, true] {
            let (entries, is_whole) = self.entries(listing, fresh).await;
            if let Some(Entry { connector, own, .. }) = entries.iter().find(|entry| entry.shown == shown) {
                return Ok(Target { connector: connector.clone(), own: own.clone(), is_listed: true });
            }
            let unlisted = match is_prompt {
                true => self
                    .connectors()
                    .next()
                    .filter(|_| self.agent.toolset.own_names)
                    .map(|it| (it.clone(), shown)),
                false => self.owner_of(
                    shown,
                    is_whole.then_some(&entries),
                    &self.entries(Listing::Templates, fresh).await.0,
                ),
            };
            if let Some((connector, own)) = unlisted {
                return Ok(Target { connector, own: own.into(), is_listed: false });
            }
        }
        Err(match is_prompt {
            true => RpcError::new(RpcError::INVALID_PARAMS, format!("Unknown prompt \"{shown:.128}\"")),
            false => RpcError::new(RpcError::RESOURCE_NOT_FOUND, "Resource not found")
                .with_data(json!({"uri": shown})),
        })
    }

    /// An address that nobody lists goes to the one connector that it must mean. It is never tried
    /// on several, because the address itself may be private. `resources` is `None` if a list is
    /// missing, and then the scheme alone proves nothing.
    fn owner_of<'a>(
        &self,
        uri: &'a str,
        resources: Option<&[Entry]>,
        templates: &[Entry],
    ) -> Option<(Arc<Connector>, &'a str)> {
        let prefixed = self.connectors().find_map(|it| Some((it.clone(), uri.strip_prefix(&prefix(it))?)));
        let starts_like = |entry: &&Entry, end| {
            entry.own.split_inclusive(end).next().is_some_and(|it| uri.starts_with(it.trim_end_matches('{')))
        };
        let by_template =
            || only(templates.iter().filter(|entry| starts_like(entry, '{')).map(|entry| &entry.connector));
        let by_scheme = || {
            only(
                resources?
                    .iter()
                    .chain(templates)
                    .filter(|entry| starts_like(entry, ':'))
                    .map(|entry| &entry.connector),
            )
        };
        prefixed.or_else(|| Some((only(self.connectors()).or_else(by_template).or_else(by_scheme)?, uri)))
    }
}

fn only<'a>(mut candidates: impl Iterator<Item = &'a Arc<Connector>>) -> Option<Arc<Connector>> {
    let first = candidates.next()?;
    candidates.all(|other| Arc::ptr_eq(first, other)).then(|| first.clone())
}

fn stand_in(kind: LookupKind) -> Arc<Tool> {
    static TOOLS: LazyLock<[Arc<Tool>; 4]> = LazyLock::new(|| {
        LookupKind::ALL.map(|kind| {
            let title = match kind {
                LookupKind::Resource => "Read a resource",
                LookupKind::Subscription => "Follow a resource",
                LookupKind::Prompt => "Get a prompt",
                LookupKind::Completion => "Complete an argument",
            };
            Tool::standing_for(kind.method(), title, Effect::Read)
        })
    });
    TOOLS[kind as usize].clone()
}
