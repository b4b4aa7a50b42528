//! Copying connectors from a pasted block, or from other programs' files.

mod candidate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Json;
use axum::extract::Query;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_gate::{Connector, ConnectorChange, Owner, ToolChange, usable_name};
use venia_hosts::Places;
use venia_store::{Endpoint, Id};

pub(super) use self::candidate::Candidate;
pub use self::candidate::CandidateView;
use super::connectors::add_and_start;
use super::{ApiError, App, Code, Person, Result, Routes, State, json, off_thread};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(found_in_files, import)).routes(routes!(preview_paste))
}

#[derive(Deserialize)]
pub(super) struct Whereabouts {
    pub(super) folder: Option<PathBuf>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Paste {
    text: String,
    /// What relative paths start from.
    #[schema(value_type = Option<String>)]
    folder: Option<PathBuf>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Preview {
    pub candidates: Vec<CandidateView>,
    /// Files and entries that could not be read, each with its line and cause.
    pub problems: Vec<String>,
}

/// From `text` if that is given, else from other programs' files.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Import {
    text: Option<String>,
    #[schema(value_type = Option<String>)]
    folder: Option<PathBuf>,
    choices: Vec<Choice>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Choice {
    id: String,
    name: Option<String>,
    #[serde(default)]
    inputs: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Imported {
    pub id: String,
    pub name: String,
    #[schema(required)]
    pub error: Option<ApiError>,
}

/// The candidates, and what could not be read.
pub(super) async fn candidates(
    text: Option<String>,
    folder: Option<PathBuf>,
) -> Result<(Vec<Candidate>, Vec<String>)> {
    off_thread(move || match text {
        Some(text) => match venia_hosts::parse_pasted(&text) {
            Ok(servers) => Ok((
                servers.into_iter().map(|server| Candidate::pasted(server, folder.clone())).collect(),
                Vec::new(),
            )),
            Err(problem) => Err(ApiError::new(Code::BadPaste, &problem).with_detail(problem)),
        },
        None => {
            let findings = venia_hosts::find(&Places::from_env(folder));
            Ok((
                findings.servers.into_iter().map(Candidate::found).collect(),
                findings.problems.iter().map(ToString::to_string).collect(),
            ))
        }
    })
    .await
}

async fn preview(owner: &Owner, text: Option<String>, folder: Option<PathBuf>) -> Result<Json<Preview>> {
    let (candidates, problems) = candidates(text, folder).await?;
    let connectors = owner.connectors().await?;
    json(Preview {
        candidates: candidates.iter().map(|candidate| candidate.view(&connectors)).collect(),
        problems,
    })
}

/// What other programs' files hold
#[utoipa::path(get, path = "/api/imports", params(("folder" = Option<String>, Query)), responses((status = OK, body = Preview)))]
async fn found_in_files(person: Person, whereabouts: Query<Whereabouts>) -> Result<Json<Preview>> {
    preview(&person, None, whereabouts.0.folder).await
}

/// What a pasted block holds
#[utoipa::path(post, path = "/api/imports/preview", responses((status = OK, body = Preview)))]
async fn preview_paste(person: Person, Json(paste): Json<Paste>) -> Result<Json<Preview>> {
    preview(&person, Some(paste.text), paste.folder).await
}

/// Add the chosen ones, side by side
///
/// One that does not start is not kept.
#[utoipa::path(post, path = "/api/imports", responses((status = OK, body = [Imported])))]
async fn import(app: State, person: Person, Json(import): Json<Import>) -> Result<Json<Vec<Imported>>> {
    let (all, _) = candidates(import.text, import.folder).await?;
    let choose = |choice: Choice| {
        let gone = || ApiError::new(Code::NotFound, "what you chose is no longer there: look again");
        let mut candidate = all.iter().find(|candidate| candidate.id == choice.id).ok_or_else(gone)?.clone();
        candidate.server.fill(&choice.inputs);
        candidate.chosen_name = choice.name;
        Ok(candidate)
    };
    let chosen = import.choices.into_iter().map(choose).collect::<Result<Vec<_>>>()?;
    let copied = copy(&app, &person, &chosen).await?;
    let report = |(candidate, copied): (&Candidate, Result<Arc<Connector>>)| Imported {
        id: candidate.id.clone(),
        name: copied.as_ref().map_or_else(|_| candidate.name(), |connector| connector.record.name.clone()),
        error: copied.err(),
    };
    json(chosen.iter().zip(copied).map(report).collect())
}

/// Adds each of `chosen`, in the projects where it worked before.
pub(super) async fn copy(
    app: &App,
    owner: &Owner,
    chosen: &[Candidate],
) -> Result<Vec<Result<Arc<Connector>>>> {
    let mut homes = Vec::new();
    for candidate in chosen {
        homes.push(match candidate.project() {
            Some(folder) => project_at(owner, folder).await.map(Some),
            None => Ok(None),
        });
    }
    let everywhere: Vec<String> = owner.projects().await?.into_iter().map(|project| project.name).collect();
    let copies = chosen.iter().zip(homes).map(async |(candidate, home)| {
        let (home, server) = (home?, &candidate.server);
        let settings = ConnectorChange {
            enabled: Some(server.enabled),
            timeout_seconds: server.timeout_seconds.map(|seconds| seconds.clamp(1, 86_400)),
            personal: Some(home.is_none() && !candidate.follows_the_client()),
            projects: home
                .map(|project| vec![project])
                .or(candidate.found.as_ref().map(|_| everywhere.clone())),
            per_project: None,
        };
        copy_one(app, owner, candidate, settings).await
    });
    Ok(join_all(copies).await)
}

async fn copy_one(
    app: &App,
    owner: &Owner,
    candidate: &Candidate,
    settings: ConnectorChange,
) -> Result<Arc<Connector>> {
    if let Some(missing) = candidate.server.inputs.first() {
        let problem = format!("it needs a value for {missing}");
        return Err(ApiError::new(Code::BadRequest, &problem).with_detail(problem));
    }
    let (endpoint, wanted) = (candidate.endpoint()?, candidate.name());
    make_way(owner, &wanted).await?;
    let mut names = (2..100).map(|number| format!("{wanted:.60}-{number}"));
    let mut name = wanted.clone();
    let connector = loop {
        match add_and_start(app, owner, &name, &endpoint, settings.clone()).await {
            Err(taken) if taken.code == Code::NameTaken && candidate.chosen_name.is_none() => {
                name = names.next().ok_or(taken)?
            }
            added => break added?,
        }
    };
    // What the person switched off there stays off.
    let server = &candidate.server;
    let off: Vec<String> = connector
        .tools()
        .map(|tool| tool.record.name.clone())
        .filter(|tool| candidate.switches_off(tool))
        .collect();
    if connector.tools().next().is_none()
        && (server.only_tools.is_some() || !server.disabled_tools.is_empty())
    {
        return Ok(owner
            .change_connector(
                &name,
                ConnectorChange { enabled: Some(false), ..ConnectorChange::default() },
                None,
            )
            .await?);
    }
    for tool in off {
        owner.change_tool(&name, ToolChange { tool, enabled: Some(false), effect: None }).await?;
    }
    Ok(connector)
}

/// A copy takes the place of its borrowed twin, unless an agent uses that.
async fn make_way(owner: &Owner, name: &str) -> Result<()> {
    let Ok(twin) = owner.connector(name).await else { return Ok(()) };
    let is_unused = owner.agents_with(&twin).await?.is_empty();
    if is_unused && matches!(twin.endpoint, Some(Endpoint::Borrowed(_))) {
        owner.withdraw(&twin).await?;
    }
    Ok(())
}

/// The name of the folder's project. A new one gets the Personal connectors, which worked there until now.
async fn project_at(owner: &Owner, folder: &Path) -> Result<String> {
    let (projects, real) = (owner.projects().await?, folder.canonicalize().unwrap_or(folder.into()));
    if let Some(project) = projects.iter().find(|project| project.folder == real) {
        return Ok(project.name.clone());
    }
    if std::env::home_dir().is_some_and(|home| home.canonicalize().unwrap_or(home).starts_with(&real)) {
        let problem = "it belongs to the home folder, and a project there would take in everything";
        return Err(ApiError::new(Code::BadFolder, problem).with_detail(problem));
    }
    let name = usable_name(&folder.file_name().unwrap_or_default().to_string_lossy());
    let is_taken = projects.iter().any(|project| project.name.eq_ignore_ascii_case(&name));
    let name = owner
        .add_project(&if is_taken { format!("{name:.50}-{}", Id::random()) } else { name }, folder)
        .await?
        .name;
    for connector in owner.connectors().await?.iter().filter(|connector| connector.record.personal) {
        let present = projects.iter().filter(|project| connector.record.projects.contains(&project.id));
        let projects = Some(present.map(|project| project.name.clone()).chain([name.clone()]).collect());
        owner
            .change_connector(
                &connector.record.name,
                ConnectorChange { projects, ..ConnectorChange::default() },
                None,
            )
            .await?;
    }
    Ok(name)
}
