//! Another program's entry for a server, as the connector that it would become.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use venia_connectors::{BadEndpoint, NewProgram, key_names, shown_address};
use venia_gate::{Connector, usable_name};
use venia_hosts::{Found, Reach, Server, Source};
use venia_store::{ConnectorKind, Endpoint, Service, Transport, digest};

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
                let folder =
                    folder.map(|own| own.replace("${workspaceFolder}", ".")).map_or(base.clone(), |own| {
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

    /// The connector that is already the very same.
    pub(crate) fn twin<'a>(&self, connectors: &'a [Arc<Connector>]) -> Option<&'a Arc<Connector>> {
        let endpoint = self.endpoint().ok()?;
        connectors.iter().find(|connector| connector.endpoint.as_ref() == Some(&endpoint))
    }

    pub(super) fn view(&self, connectors: &[Arc<Connector>]) -> CandidateView {
        let endpoint = self.endpoint();
        let warnings = self.server.warnings.iter().map(ToString::to_string);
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
