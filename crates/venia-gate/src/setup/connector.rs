//! A connector with its catalog.

use std::path::Path;
use std::sync::Arc;

use url::{Position, Url};
use venia_store::{ConnectorKind, ConnectorRecord, Endpoint, GoesTo, Id, ToolRecord, Vault, digest};

use super::Tool;
use crate::Instance;

pub struct Connector {
    pub record: ConnectorRecord,
    /// `None` if it was sealed under another master key.
    pub endpoint: Option<Endpoint>,
    pub(crate) name: Arc<str>,
    /// Every tool it has ever listed, sorted by name.
    pub(super) known_tools: Vec<Arc<Tool>>,
}

impl Connector {
    pub(super) fn new(mut tools: Vec<ToolRecord>, record: ConnectorRecord, vault: &Vault) -> Self {
        tools.sort_by(|one, other| one.name.cmp(&other.name));
        Self {
            endpoint: vault.open(record.id, &record.sealed_endpoint),
            name: record.name.as_str().into(),
            known_tools: tools.into_iter().map(|tool| Arc::new(Tool::new(tool))).collect(),
            record,
        }
    }

    /// The copy that serves `project`, or Personal clients.
    pub fn instance(&self, project: Option<Id>) -> Instance {
        let project = project.filter(|_| self.record.per_project);
        Instance { connector: self.record.id, owner: self.record.ownership.owner, project }
    }

    /// The copy that always runs, and whose tools make the catalog.
    pub fn first_instance(&self) -> Instance {
        self.instance(self.record.projects.first().copied().filter(|_| !self.record.personal))
    }

    /// Whether it is switched on, and used in `project` or, outside projects, is Personal.
    pub(crate) fn serves(&self, project: Option<Id>) -> bool {
        self.record.enabled && project.map_or(self.record.personal, |it| self.record.projects.contains(&it))
    }

    /// The tools that it lists now.
    pub fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.known_tools.iter().filter(|tool| tool.record.listed)
    }

    pub fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.known_tool(name).filter(|tool| tool.record.listed)
    }

    pub(super) fn known_tool(&self, name: &str) -> Option<&Arc<Tool>> {
        let index = self.known_tools.binary_search_by(|tool| (*tool.name).cmp(name)).ok()?;
        self.known_tools.get(index)
    }

    /// The new and changed tools that the owner has not accepted.
    pub fn unaccepted(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools().filter(|tool| tool.record.is_new || tool.has_changed())
    }

    /// Names the present set of unaccepted definitions, so that what is accepted is what was seen.
    pub fn update(&self) -> Option<String> {
        let fingerprints: Vec<u8> = self.unaccepted().flat_map(|tool| tool.record.fingerprint).collect();
        (!fingerprints.is_empty()).then(|| hex::encode(&digest(fingerprints)[..12]))
    }

    pub fn goes_to(&self) -> GoesTo {
        let (kind, address) = match &self.endpoint {
            Some(Endpoint::Service(service)) => {
                let host = |url: Url| url[Position::BeforeHost..Position::AfterPort].to_owned();
                (ConnectorKind::Service, Url::parse(&service.url).ok().map(host))
            }
            Some(Endpoint::Program(program)) => (
                ConnectorKind::Program,
                Path::new(&program.command).file_name().map(|name| name.display().to_string()),
            ),
            Some(Endpoint::Borrowed(borrowed)) => (ConnectorKind::Borrowed, Some(borrowed.host.to_string())),
            None => (ConnectorKind::Program, None),
        };
        GoesTo { kind, address: address.unwrap_or_default() }
    }
}
