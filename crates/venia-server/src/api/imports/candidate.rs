//! Another program's entry for a server, as the connector that it would become.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_connectors::{BadEndpoint, NewProgram, key_names, shown_address};
use venia_gate::{Connector, usable_name};
use venia_hosts::{Found, Reach, Server, Source};
use venia_store::{ConnectorKind, Endpoint, Project, Service, Transport, digest};

const WORKSPACE: &str = "${workspaceFolder}";

#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) id: String,
    pub(crate) server: Server,
    /// `None` if it was pasted.
    pub(crate) found: Option<Found>,
    pub(crate) chosen_name: Option<String>,
    /// What its relative paths start from.
    folder: Option<PathBuf>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Candidate)]
pub struct CandidateView {
    pub id: String,
    pub name: String,
    /// Null if it was pasted.
    #[schema(required)]
    pub source: Option<Source>,
    #[schema(required)]
    pub file: Option<String>,
    /// The folder of the one project that it belongs to.
    #[schema(required)]
    pub project: Option<String>,
    pub kind: ConnectorKind,
    /// Without keys.
    pub address: String,
    pub key_names: Vec<String>,
    /// Values that must be supplied.
    pub inputs: Vec<String>,
    pub warnings: Vec<String>,
    pub enabled: bool,
    /// Venia already has the very same.
    pub added: bool,
}

impl Candidate {
    pub(super) fn pasted(server: Server, folder: Option<PathBuf>) -> Self {
        Self { id: short_digest(&server.name), server, found: None, chosen_name: None, folder }
    }

    pub(super) fn found(found: Found) -> Self {
        let id =
            short_digest(&format!("{:?}", (found.source, &found.file, &found.project, &found.server.name)));
        Self {
            id,
            server: found.server.clone(),
            folder: found.project.clone(),
            found: Some(found),
            chosen_name: None,
        }
    }

    pub(crate) fn name(&self) -> String {
        self.chosen_name.clone().unwrap_or_else(|| usable_name(&self.server.name))
    }

    pub(super) fn project(&self) -> Option<&Path> {
        self.found.as_ref()?.project.as_deref()
    }

    pub(super) fn endpoint(&self) -> Result<Endpoint, BadEndpoint> {
        Ok(match self.server.reach.clone() {
            Reach::Program { command, args, env, folder } => {
                let base = self.folder.clone().unwrap_or("~".into());
                let folder = folder.map(|own| own.replace(WORKSPACE, ".")).map_or(base.clone(), |own| {
                    match own.starts_with(['~', '$']) {
                        true => own.into(),
                        false => base.join(own),
                    }
                });
                let folder = Some(folder.display().to_string());
                Endpoint::Program(
                    NewProgram { command: Some(command), args, env, folder, command_line: None }.check()?,
                )
            }
            Reach::Service { url, headers, transport } => {
                let transport = match transport {
                    // What others call "http" is often a guess, and Automatic tries it first.
                    venia_hosts::Transport::Auto | venia_hosts::Transport::Http => Transport::Auto,
                    venia_hosts::Transport::Sse => Transport::Sse,
                    venia_hosts::Transport::WebSocket => Transport::WebSocket,
                };
                let (client_id, client_secret) =
                    (self.server.oauth_client_id.clone(), self.server.oauth_client_secret.clone());
                Endpoint::Service(Service { url, headers, transport, client_id, client_secret })
            }
        })
    }

    /// It takes its folder from wherever its client happens to be. Outside a project that would have to
    /// be the whole home folder.
    pub(crate) fn follows_the_client(&self) -> bool {
        let Reach::Program { args, env, folder, .. } = &self.server.reach else { return false };
        let is_anchored = self.folder.is_some() || folder.as_ref().is_some_and(|it| !it.contains(WORKSPACE));
        let is_relative = |text: &String| {
            text.contains(WORKSPACE) || (!is_anchored && matches!(text.rsplit('=').next(), Some("." | "./")))
        };
        self.folder.is_none() && args.iter().chain(env.values()).chain(folder).any(is_relative)
    }

    pub(super) fn switches_off(&self, tool: &str) -> bool {
        let names_it = |pattern: &String| match pattern.split_once('*') {
            Some((start, rest)) => {
                tool.starts_with(start) && tool.ends_with(rest.rsplit('*').next().unwrap_or_default())
            }
            None => pattern == tool,
        };
        self.server.disabled_tools.iter().any(names_it)
            || self.server.only_tools.as_ref().is_some_and(|only| !only.iter().any(names_it))
    }

    /// Whether `connector` works wherever this did, and offers nothing that this had switched off.
    pub(crate) fn is_replaced_by(&self, connector: &Connector, projects: &[Project]) -> bool {
        let record = &connector.record;
        let home = self.project().map(|folder| folder.canonicalize().unwrap_or(folder.into()));
        let reaches = match home {
            Some(home) => projects.iter().any(|it| it.folder == home && record.projects.contains(&it.id)),
            None => record.personal && projects.iter().all(|it| record.projects.contains(&it.id)),
        };
        record.enabled
            && reaches
            && connector.tools().all(|tool| !tool.record.enabled || !self.switches_off(&tool.record.name))
    }

    /// The connector that is already the very same.
    pub(crate) fn twin<'a>(&self, connectors: &'a [Arc<Connector>]) -> Option<&'a Arc<Connector>> {
        let endpoint = self.endpoint().ok()?;
        connectors.iter().find(|connector| connector.endpoint.as_ref() == Some(&endpoint))
    }

    pub(super) fn view(&self, connectors: &[Arc<Connector>]) -> CandidateView {
        let endpoint = self.endpoint();
        let only_projects = "It works on the folder that its client is in, so it will serve only projects.";
        let warnings = self.server.warnings.iter().map(ToString::to_string);
        let warnings = warnings.chain(self.follows_the_client().then(|| only_projects.into()));
        CandidateView {
            id: self.id.clone(),
            name: self.name(),
            source: self.found.as_ref().map(|found| found.source),
            file: self.found.as_ref().map(|found| found.file.display().to_string()),
            project: self.project().map(|folder| folder.display().to_string()),
            kind: if matches!(self.server.reach, Reach::Service { .. }) {
                ConnectorKind::Service
            } else {
                ConnectorKind::Program
            },
            address: endpoint.as_ref().map(shown_address).unwrap_or_default(),
            key_names: endpoint.as_ref().map(key_names).unwrap_or_default(),
            inputs: self.server.inputs.clone(),
            warnings: warnings.chain(endpoint.err().map(|problem| problem.to_string())).collect(),
            enabled: self.server.enabled,
            added: self.twin(connectors).is_some(),
        }
    }
}

fn short_digest(text: &str) -> String {
    digest(text)[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}
