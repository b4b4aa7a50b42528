//! What a setup made in Venia, remembered so that it can be undone.

use serde::Serialize;
use venia_gate::Owner;
use venia_store::Id;

use crate::api::connectors::remove;
use crate::api::{App, Result};

#[derive(Serialize)]
pub(super) enum Made {
    Agent(Id),
    Connector(Id),
    Project(Id),
}

impl Made {
    fn spelled(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub(super) fn is_among(&self, made: &[String]) -> bool {
        made.contains(&self.spelled())
    }
}

pub(super) async fn made_so_far(owner: &Owner) -> Result<Vec<String>> {
    let agents = owner.agents().await?.into_iter().map(|agent| Made::Agent(agent.record.id));
    let connectors =
        owner.connectors().await?.into_iter().map(|connector| Made::Connector(connector.record.id));
    let projects = owner.projects().await?.into_iter().map(|project| Made::Project(project.id));
    Ok(agents.chain(connectors).chain(projects).map(|made| made.spelled()).collect())
}

/// A connector that another agent has been given since is kept.
pub(super) async fn unmake(app: &App, owner: &Owner, made: &[String]) -> Result<()> {
    let was_made = |thing: Made| thing.is_among(made);
    for agent in owner.agents().await?.iter().filter(|agent| was_made(Made::Agent(agent.record.id))) {
        owner.remove_agent(&agent.record.name).await?;
    }
    for connector in
        owner.connectors().await?.iter().filter(|connector| was_made(Made::Connector(connector.record.id)))
    {
        if owner.agents_with(connector).await?.is_empty() {
            remove(app, owner, connector).await?;
        }
    }
    for project in owner.projects().await?.into_iter().filter(|project| was_made(Made::Project(project.id))) {
        let connectors = owner.connectors().await?;
        if connectors.iter().all(|it| it.record.personal || !it.record.projects.contains(&project.id)) {
            owner.remove_project(&project.name).await?;
        }
    }
    Ok(())
}
