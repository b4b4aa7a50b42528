//! Projects.

use axum::Json;
use axum::extract::Path;
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_store::Project;

use super::{Person, Result, Routes, json, no_content};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(projects, add_project)).routes(routes!(remove_project))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Project)]
pub struct ProjectView {
    pub name: String,
    pub folder: String,
    pub connectors: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewProject {
    name: String,
    folder: String,
}

fn view(project: Project, connectors: Vec<String>) -> ProjectView {
    ProjectView { name: project.name, folder: project.folder.display().to_string(), connectors }
}

/// The projects
#[utoipa::path(get, path = "/api/projects", responses((status = OK, body = [ProjectView])))]
async fn projects(person: Person) -> Result<Json<Vec<ProjectView>>> {
    let connectors = person.connectors().await?;
    let with_connectors = |project: Project| {
        let used = connectors.iter().filter(|connector| connector.record.projects.contains(&project.id));
        let used = used.map(|connector| connector.record.name.clone()).collect();
        view(project, used)
    };
    json(person.projects().await?.into_iter().map(with_connectors).collect())
}

/// Add a project, with no connectors
#[utoipa::path(post, path = "/api/projects", responses((status = OK, body = ProjectView)))]
async fn add_project(person: Person, Json(new): Json<NewProject>) -> Result<Json<ProjectView>> {
    json(view(person.add_project(&new.name, &venia_gate::with_home(new.folder.trim())).await?, Vec::new()))
}

/// Remove a project. Its folder and its connectors stay
#[utoipa::path(delete, path = "/api/projects/{name}", responses((status = NO_CONTENT)))]
async fn remove_project(person: Person, Path(name): Path<String>) -> Result<StatusCode> {
    no_content(person.remove_project(&name).await?)
}
