//! Setting up Claude Code, Codex, Cursor and VS Code to use Venia, and undoing that.

mod made;

use std::path::PathBuf;

use axum::Json;
use axum::extract::{Path, Query};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_connectors::FaultKind;
use venia_gate::{AgentChange, Owner};
use venia_hosts::{Entry, FileChange, FindingCode, Places, Plan, Setup, Source, Undo, WarningCode};
use venia_store::Id;

use self::made::{Made, made_so_far, unmake};
use super::imports::{Candidate, Whereabouts, candidates, copy};
use super::{ApiError, App, Code, Person, Result, Routes, State, json, off_thread};

pub const CLIENTS: [Source; 4] = [Source::ClaudeCode, Source::Codex, Source::Cursor, Source::VsCode];

/// Of the hour that setup gives a call, what a card may use. The rest is the tool's.
const WAIT_SECONDS: u32 = 45 * 60;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(clients)).routes(routes!(set_up_client)).routes(routes!(undo_setup))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Client)]
pub struct ClientView {
    pub program: Source,
    pub installed: bool,
    pub registered: bool,
    #[schema(required)]
    pub agent: Option<String>,
    pub can_undo: bool,
    pub findings: Vec<FindingView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = ClientFinding)]
pub struct FindingView {
    pub code: FindingCode,
    pub detail: String,
    pub problem: String,
    pub remedy: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SetupWish {
    /// Made if it is missing. By default it is named after the program.
    pub agent: Option<String>,
    #[serde(default)]
    pub move_servers: bool,
    #[serde(default)]
    pub block_direct: bool,
    #[schema(value_type = Option<String>)]
    pub folder: Option<PathBuf>,
    /// False only shows the change.
    pub apply: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UndoWish {
    apply: bool,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct SetupReport {
    pub changes: Vec<FileChange>,
    #[schema(required)]
    pub agent: Option<String>,
    /// The program's own servers, whose calls skip the gate.
    pub movable: Vec<String>,
    pub moved: Vec<String>,
    pub left: Vec<Left>,
    /// The projects that moving made. In their folders, only their connectors are offered.
    pub projects: Vec<String>,
    pub applied: bool,
}

/// A server that stays in the program.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Left {
    pub name: String,
    pub why: String,
}

impl App {
    pub(super) fn undo_folder(&self) -> PathBuf {
        PathBuf::from(&self.about.data_folder).join("undo")
    }

    fn undo(&self) -> Undo {
        let (sealer, opener) = (self.vault.clone(), self.vault.clone());
        let seal = Box::new(move |text: &str| sealer.seal(Id::default(), &text));
        Undo::new(self.undo_folder(), seal, Box::new(move |sealed| opener.open(Id::default(), sealed)))
    }
}

impl ClientView {
    pub fn of(program: Source, places: &Places, venia: &std::path::Path) -> Self {
        let diagnosis = venia_hosts::diagnose(program, places, venia);
        let findings = diagnosis.findings.into_iter();
        let findings = findings.map(|it| FindingView {
            code: it.code,
            problem: it.problem(),
            remedy: it.remedy(),
            detail: it.detail,
        });
        let (installed, registered) = (diagnosis.installed, diagnosis.registered);
        Self {
            program,
            installed,
            registered,
            agent: diagnosis.agent,
            can_undo: false,
            findings: findings.collect(),
        }
    }
}

/// Each program that can be set up, and what is wrong with it
#[utoipa::path(get, path = "/api/clients", params(("folder" = Option<String>, Query)), responses((status = OK, body = [ClientView])))]
async fn clients(app: State, whereabouts: Query<Whereabouts>) -> Result<Json<Vec<ClientView>>> {
    let places = Places::from_env(whereabouts.0.folder);
    let view = move |program| ClientView {
        can_undo: !matches!(venia_hosts::plan_undo(program, &app.undo()), Ok(None)),
        ..ClientView::of(program, &places, app.about.program.as_ref())
    };
    off_thread(move || json(CLIENTS.map(view).into())).await
}

/// Register Venia in a program, or show what that would change
#[utoipa::path(post, path = "/api/clients/{program}/setup", params(("program" = Source, Path)), responses((status = OK, body = SetupReport)))]
async fn set_up_client(
    app: State,
    person: Person,
    Path(program): Path<Source>,
    Json(wish): Json<SetupWish>,
) -> Result<Json<SetupReport>> {
    let agent = wish.agent.clone().unwrap_or(program.id().into());
    let (mut own, _) = candidates(None, wish.folder.clone()).await?;
    own.retain(|candidate| candidate.found.as_ref().is_some_and(|found| found.source == program));
    let mut report = SetupReport {
        agent: Some(agent.clone()),
        movable: own.iter().map(Candidate::name).collect(),
        ..SetupReport::default()
    };
    own.retain(|candidate| {
        let obstacle = obstacle_to_moving(candidate).filter(|_| wish.move_servers);
        report.left.extend(obstacle.clone().map(|why| Left { name: candidate.name(), why }));
        wish.move_servers && obstacle.is_none()
    });

    // Planned first in any case, so that an unreadable file stops everything before anything is made.
    let mut plan = plan_setup(&app, program, &wish, &agent, &own, Vec::new()).await?;
    if wish.apply {
        let before = made_so_far(&person).await?;
        prepare_agent(&person, &agent, program).await?;
        let moved = move_in(&app, &person, &agent, own, &mut report).await?;
        let made: Vec<String> =
            made_so_far(&person).await?.into_iter().filter(|it| !before.contains(it)).collect();
        let applied = match plan_setup(&app, program, &wish, &agent, &moved, made.clone()).await {
            Ok(last) => apply(&app, last).await,
            Err(error) => Err(error),
        };
        let projects = person.projects().await?.into_iter().filter(|it| Made::Project(it.id).is_among(&made));
        report.projects = projects.map(|project| project.name).collect();
        if applied.is_err() {
            unmake(&app, &person, &made).await?;
        }
        plan = applied?;
    }
    json(SetupReport { changes: plan.changes(), applied: wish.apply, ..report })
}

/// Put back all that setup changed, or show what that would change
#[utoipa::path(post, path = "/api/clients/{program}/undo", params(("program" = Source, Path)), responses((status = OK, body = SetupReport)))]
async fn undo_setup(
    app: State,
    person: Person,
    Path(program): Path<Source>,
    Json(wish): Json<UndoWish>,
) -> Result<Json<SetupReport>> {
    let undo = app.undo();
    let nothing = || {
        ApiError::new(Code::NotFound, format!("Venia has not set up {program}, so there is nothing to undo"))
    };
    let mut plan =
        off_thread(move || Ok(venia_hosts::plan_undo(program, &undo)?)).await?.ok_or_else(nothing)?;
    if wish.apply {
        plan = apply(&app, plan).await?;
        unmake(&app, &person, plan.remembered()).await?;
    }
    json(SetupReport { changes: plan.changes(), applied: wish.apply, ..SetupReport::default() })
}

fn obstacle_to_moving(candidate: &Candidate) -> Option<String> {
    if !candidate.server.enabled {
        return Some("it is switched off there".into());
    }
    if candidate.follows_the_client() {
        return Some(
            "it works on whichever folder the program is in: copy it into a project with `venia import`"
                .into(),
        );
    }
    let is_fatal = |code| {
        matches!(
            code,
            WarningCode::HeadersHelper
                | WarningCode::EnvFileNotRead
                | WarningCode::UnknownVariable
                | WarningCode::NotApproved
                | WarningCode::OffInAProject
        )
    };
    let warning =
        candidate.server.warnings.iter().find(|warning| is_fatal(warning.code)).map(ToString::to_string);
    warning.or_else(|| {
        Some(format!(
            "it needs a value for {}: copy it with `venia import`",
            candidate.server.inputs.first()?
        ))
    })
}

async fn plan_setup(
    app: &App,
    program: Source,
    wish: &SetupWish,
    agent: &str,
    moved: &[Candidate],
    made: Vec<String>,
) -> Result<Plan> {
    let entry = Entry {
        command: app.about.program.clone(),
        args: vec!["mcp".into(), agent.into()],
        env: [("VENIA_HOME".into(), app.about.data_folder.clone())].into(),
    };
    let remove = moved.iter().filter_map(|candidate| candidate.found.clone()).collect();
    let (setup, places) = (
        Setup { entry, remove, block_direct: wish.block_direct, remember: made },
        Places::from_env(wish.folder.clone()),
    );
    off_thread(move || Ok(venia_hosts::plan(program, &places, &setup)?)).await
}

async fn apply(app: &App, plan: Plan) -> Result<Plan> {
    let undo = app.undo();
    off_thread(move || Ok(plan.apply(&undo).map(|()| plan)?)).await
}

async fn prepare_agent(owner: &Owner, name: &str, program: Source) -> Result<()> {
    if owner.agent(name).await.is_err() {
        owner.add_agent(name).await?;
    }
    let wait_seconds = program.waits_an_hour().then_some(WAIT_SECONDS);
    Ok(owner.change_agent(name, AgentChange { asks: None, own_names: None, wait_seconds }).await.map(drop)?)
}

/// Copies and grants the program's servers, and returns those that work in Venia. Only they may leave it.
async fn move_in(
    app: &App,
    owner: &Owner,
    agent: &str,
    own: Vec<Candidate>,
    report: &mut SetupReport,
) -> Result<Vec<Candidate>> {
    let connectors = owner.connectors().await?;
    let (known, new): (Vec<_>, Vec<_>) =
        own.into_iter().partition(|candidate| candidate.twin(&connectors).is_some());
    let twins =
        known.iter().filter_map(|candidate| Some((candidate, Ok(candidate.twin(&connectors)?.clone()))));
    let mut moved = Vec::new();
    let copies = copy(app, owner, &new).await?;
    let projects = owner.projects().await?;
    for (candidate, copied) in new.iter().zip(copies).chain(twins) {
        let checked = copied.map_err(|error| error.message).and_then(|copy| {
            match app.connectors.health(&copy).failure {
                Some(fault) if fault.code == FaultKind::SignIn => Err(format!(
                    "its sign-in stays with the program: sign in to {} in Venia, then set up again",
                    copy.record.name
                )),
                Some(fault) => Err(fault.detail),
                None if !candidate.is_replaced_by(&copy, &projects) => Err(format!(
                    "{} in Venia differs from it in its projects, or in what is switched off",
                    copy.record.name
                )),
                None => Ok(copy),
            }
        });
        match checked {
            Ok(copy) => {
                report.moved.push(copy.record.name.clone());
                moved.push(candidate.clone());
            }
            Err(why) => report.left.push(Left { name: candidate.name(), why }),
        }
    }
    owner.change_grants(agent, &report.moved, &[]).await?;
    Ok(moved)
}
