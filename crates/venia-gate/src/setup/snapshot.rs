//! The whole setup at one moment.

use std::collections::HashMap;
use std::sync::Arc;

use venia_store::{AgentRecord, Digest, Id, Project, Result, Rule, Settings, Store, Vault};

use super::{Connector, Toolset};

#[derive(Default)]
pub struct Snapshot {
    pub(crate) generation: u64,
    pub settings: Settings,
    pub projects: Vec<Project>,
    connectors: HashMap<Id, Arc<Connector>>,
    agents: HashMap<Id, Arc<Agent>>,
    tokens: HashMap<Digest, Id>,
}

impl Snapshot {
    /// The store's present state. Catalogs that did not change are shared with `self`.
    pub(super) async fn reload(&self, store: &Store, vault: &Vault) -> Result<Self> {
        let mut connectors = HashMap::new();
        for record in store.connectors().await? {
            let connector = match self.connector(record.id) {
                Some(known) if known.record == record => known.clone(),
                _ => Arc::new(Connector::new(store.tools(record.id).await?, record, vault)),
            };
            connectors.insert(connector.record.id, connector);
        }
        let tokens = store.tokens().await?;
        let mut token_lists = grouped(tokens.iter().map(|&(token, agent)| (agent, token)));
        let mut rules = grouped(store.rules().await?.into_iter().map(|rule| (rule.agent, rule)));
        let grants = store.grants().await?.into_iter();
        let mut grants =
            grouped(grants.filter_map(|(agent, id)| Some((agent, connectors.get(&id)?.clone()))));

        let agents = store.agents().await?.into_iter().map(|record| {
            let id = record.id;
            let toolset = Toolset::new(grants.remove(&id).unwrap_or_default(), record.own_names);
            let toolset = match self.agent(id) {
                Some(known) if *known.toolset == toolset => known.toolset.clone(),
                _ => Arc::new(toolset),
            };
            let token_count = token_lists.remove(&id).map_or(0, |tokens| tokens.len());
            (id, Arc::new(Agent::new(record, toolset, rules.remove(&id).unwrap_or_default(), token_count)))
        });
        let agents = agents.collect();
        let (generation, tokens) = (self.generation + 1, tokens.into_iter().collect());
        let (settings, projects) = (store.settings().await?, store.projects().await?);
        Ok(Self { generation, settings, projects, connectors, agents, tokens })
    }

    pub fn connectors(&self) -> impl Iterator<Item = &Arc<Connector>> {
        self.connectors.values()
    }

    pub fn connector(&self, id: Id) -> Option<&Arc<Connector>> {
        self.connectors.get(&id)
    }

    pub fn project(&self, id: Id) -> Option<&Project> {
        self.projects.iter().find(|project| project.id == id)
    }

    pub(crate) fn agents(&self) -> impl Iterator<Item = &Arc<Agent>> {
        self.agents.values()
    }

    pub(crate) fn agent(&self, id: Id) -> Option<&Arc<Agent>> {
        self.agents.get(&id)
    }

    pub(crate) fn agent_named(&self, name: &str) -> Option<&Arc<Agent>> {
        self.agents().find(|agent| agent.record.name == name)
    }

    pub(crate) fn agent_with_token(&self, token: &Digest) -> Option<&Arc<Agent>> {
        self.agent(*self.tokens.get(token)?)
    }
}

fn grouped<T>(pairs: impl Iterator<Item = (Id, T)>) -> HashMap<Id, Vec<T>> {
    let mut groups: HashMap<Id, Vec<T>> = HashMap::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

pub struct Agent {
    pub record: AgentRecord,
    pub toolset: Arc<Toolset>,
    pub token_count: usize,
    pub(crate) name: Arc<str>,
    /// Sorted by connector and tool, so that a call finds its own without reading the rest.
    pub(crate) rules: Vec<Rule>,
}

fn subject(rule: &Rule) -> (Id, Option<&str>) {
    (rule.connector, rule.tool.as_deref())
}

impl Agent {
    fn new(record: AgentRecord, toolset: Arc<Toolset>, mut rules: Vec<Rule>, token_count: usize) -> Self {
        rules.sort_by(|one, other| subject(one).cmp(&subject(other)));
        Self { name: record.name.as_str().into(), record, toolset, token_count, rules }
    }

    /// The connector, if it is granted.
    pub fn connector(&self, id: Id) -> Option<&Arc<Connector>> {
        self.toolset.connectors().iter().find(|connector| connector.record.id == id)
    }

    /// The rules for this tool, and those for its whole connector.
    pub(crate) fn rules_for<'a>(&'a self, connector: Id, tool: &'a str) -> impl Iterator<Item = &'a Rule> {
        [(connector, None), (connector, Some(tool))].into_iter().flat_map(|wanted| {
            let first = self.rules.partition_point(|rule| subject(rule) < wanted);
            self.rules[first..].iter().take_while(move |rule| subject(rule) == wanted)
        })
    }
}
