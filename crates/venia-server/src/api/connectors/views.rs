//! A connector as its owner sees it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use venia_connectors::{Health, key_names, shown_address};
use venia_gate::{Connector, Owner, Tool};
use venia_policy::{Effect, Secret};
use venia_store::{ConnectorKind, Endpoint, Lender};

use crate::api::oauth::SignInView;
use crate::api::{App, Result};

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Connector)]
pub struct ConnectorView {
    pub name: String,
    pub kind: ConnectorKind,
    /// Its address or command line, without keys.
    pub address: String,
    pub enabled: bool,
    pub timeout_seconds: u32,
    #[serde(flatten)]
    pub health: Health,
    /// The program that it is borrowed from.
    #[schema(required)]
    pub host: Option<Lender>,
    /// It serves clients that are in no project.
    pub personal: bool,
    pub projects: Vec<String>,
    /// Each project has its own copy.
    pub per_project: bool,
    /// The names of its headers or variables.
    pub key_names: Vec<String>,
    #[schema(required)]
    pub sign_in: Option<SignInView>,
    pub tool_count: usize,
    /// New and changed tools that the owner has not accepted.
    pub changed_count: usize,
    /// Those it was granted to.
    pub agents: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ConnectorDetail {
    #[serde(flatten)]
    pub connector: ConnectorView,
    /// Names the changes shown here, for accepting them.
    #[schema(required)]
    pub update: Option<String>,
    pub tools: Vec<ToolView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Tool)]
pub struct ToolView {
    pub name: String,
    #[schema(required)]
    pub title: Option<String>,
    #[schema(required)]
    pub description: Option<String>,
    pub enabled: bool,
    pub effect: Effect,
    /// Its effect before the owner's correction.
    pub judged_effect: Effect,
    pub corrected: bool,
    pub secret: Secret,
    #[schema(required)]
    pub change: Option<DefinitionChange>,
}

/// Both definitions are indented JSON with sorted keys, ready to compare by line.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct DefinitionChange {
    /// Null for a new tool.
    #[schema(required)]
    pub before: Option<String>,
    pub after: String,
}

impl ConnectorView {
    pub(super) async fn new(app: &App, owner: &Owner, connector: &Connector) -> Result<Self> {
        let (agents, mut projects) = (owner.agents_with(connector).await?, owner.projects().await?);
        projects.retain(|project| connector.record.projects.contains(&project.id));
        Ok(Self {
            name: connector.record.name.clone(),
            kind: connector.goes_to().kind,
            address: connector.endpoint.as_ref().map(shown_address).unwrap_or_default(),
            enabled: connector.record.enabled,
            timeout_seconds: connector.record.timeout_seconds,
            health: app.connectors.health(connector),
            host: if let Some(Endpoint::Borrowed(borrowed)) = &connector.endpoint {
                Some(borrowed.host)
            } else {
                None
            },
            personal: connector.record.personal,
            projects: projects.into_iter().map(|project| project.name).collect(),
            per_project: connector.record.per_project,
            key_names: connector.endpoint.as_ref().map(key_names).unwrap_or_default(),
            sign_in: SignInView::of(app, connector).await,
            tool_count: connector.tools().count(),
            changed_count: connector.unaccepted().count(),
            agents: agents.iter().map(|agent| agent.record.name.clone()).collect(),
        })
    }
}

impl ToolView {
    pub(super) fn new(tool: &Tool) -> Self {
        let record = &tool.record;
        let indented = |definition: &str| {
            let mut definition: Value = serde_json::from_str(definition).unwrap_or_default();
            definition.sort_all_objects();
            format!("{definition:#}")
        };
        let change = (record.is_new || tool.has_changed()).then(|| DefinitionChange {
            before: record.trusted_definition.as_deref().map(indented),
            after: indented(&record.definition),
        });
        Self {
            name: record.name.clone(),
            title: tool.title().map(Into::into),
            description: tool.description().map(Into::into),
            enabled: record.enabled,
            effect: tool.effect(),
            judged_effect: tool.judged_effect(),
            corrected: record.corrected_effect.is_some(),
            secret: tool.secret(),
            change,
        }
    }
}
