//! What Claude Code and Codex can lend, and the notices about it.

use std::sync::Arc;

use axum::Json;
use futures_util::StreamExt;
use hyper::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use venia_borrow::{Lent, State as Lending};
use venia_connectors::{Look, host};
use venia_gate::{Connector, NoticeView, Owner};
use venia_store::{Borrowed, Endpoint, Lender};

use super::{App, Person, Result, Routes, State, json, no_content};

/// Stands for all ChatGPT connectors until Codex has listed them.
const UNLISTED_ACCOUNT: &str = "account:*";

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(hosts))
        .routes(routes!(check_hosts))
        .routes(routes!(notices))
        .routes(routes!(dismiss_notice))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct HostView {
    pub host: Lender,
    pub installed: bool,
    pub checking: bool,
    #[schema(required)]
    pub version: Option<String>,
    #[schema(required)]
    pub error: Option<String>,
    pub connectors: Vec<LentView>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Lent)]
pub struct LentView {
    pub key: String,
    pub name: String,
    /// It comes with the claude.ai or ChatGPT account.
    pub account: bool,
    pub state: LentState,
    #[schema(required)]
    pub remedy: Option<String>,
    pub tool_count: usize,
    /// Its name in Venia, unless it was removed.
    #[schema(required)]
    pub connector: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LentState {
    Ready,
    NeedsSignIn,
    Failed,
    Pending,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Dismissal {
    /// Null is the inbox.
    agent: Option<String>,
    /// All of them, if left out.
    connectors: Option<Vec<String>>,
}

fn borrowed_as(connector: &Connector) -> Option<&Borrowed> {
    if let Some(Endpoint::Borrowed(borrowed)) = &connector.endpoint { Some(borrowed) } else { None }
}

fn view((program, look): (Lender, Look), connectors: &[Arc<Connector>]) -> HostView {
    let lent_view = |lent: &Lent| {
        let is_it =
            |it: &&Arc<Connector>| borrowed_as(it).is_some_and(|it| it.host == program && it.key == lent.key);
        LentView {
            key: lent.key.clone(),
            name: lent.name.clone(),
            account: lent.account,
            state: match lent.state {
                Lending::Ready => LentState::Ready,
                Lending::NeedsSignIn => LentState::NeedsSignIn,
                Lending::Failed => LentState::Failed,
                Lending::Pending => LentState::Pending,
            },
            remedy: lent.remedy(host(program)),
            tool_count: lent.tools.len(),
            connector: connectors.iter().find(is_it).map(|it| it.record.name.clone()),
        }
    };
    let offers_something = |lent: &&Lent| lent.state != Lending::Ready || !lent.tools.is_empty();
    let inventory = look.found.clone().and_then(|found| found.ok());
    HostView {
        host: program,
        installed: look.is_installed,
        checking: look.is_checking || look.found.is_none(),
        version: inventory.as_ref().map(|it| it.version.clone()),
        error: look
            .found
            .and_then(|found| found.err())
            .filter(|_| look.is_installed)
            .map(|fault| fault.detail),
        connectors: inventory
            .iter()
            .flat_map(|it| &it.connectors)
            .filter(offers_something)
            .map(lent_view)
            .collect(),
    }
}

async fn views(app: &App, owner: &Owner) -> Result<Vec<HostView>> {
    let connectors = owner.connectors().await?;
    Ok(app.connectors.lenders.looks().map(|look| view(look, &connectors)).into())
}

pub(super) async fn check(app: &App, owner: &Owner) -> Result<Vec<HostView>> {
    app.connectors.look_at_lenders(venia_hosts::blocks_codex_apps(&app.undo_folder())).await;
    take_in(app, owner).await?;
    views(app, owner).await
}

/// Announces what is new, and drops what is gone and was granted to nobody.
async fn take_in(app: &App, owner: &Owner) -> Result<()> {
    let _turn = app.checking_hosts.lock().await;
    let connectors = owner.connectors().await?;
    for HostView { host, connectors: lent, .. } in
        views(app, owner).await?.into_iter().filter(|it| it.version.is_some())
    {
        for connector in &connectors {
            let is_gone = borrowed_as(connector).is_some_and(|it| {
                it.host == host && lent.iter().all(|lent| lent.key != it.key && lent.key != UNLISTED_ACCOUNT)
            });
            if is_gone && owner.agents_with(connector).await?.is_empty() {
                owner.withdraw(connector).await?;
            }
        }
        let found = lent.into_iter().filter(|lent| lent.key != UNLISTED_ACCOUNT);
        owner.welcome(found.map(|lent| (lent.name, Borrowed { host, key: lent.key })).collect()).await?;
    }
    Ok(())
}

/// Checks at start, and follows the connectors that come up later.
pub(super) async fn follow(app: Arc<App>) {
    let owner = app.doorkeeper.seat_host();
    let followed = async {
        let mut changes = std::pin::pin!(app.connectors.follow_lenders());
        check(&app, &owner).await?;
        while changes.next().await.is_some() {
            take_in(&app, &owner).await?;
        }
        Result::Ok(())
    };
    if let Some(Err(error)) = app.stop.run_until_cancelled(followed).await {
        tracing::warn!("the connectors of Claude Code and Codex could not be taken in: {error}");
    }
}

/// What Claude Code and Codex had when they were last checked
#[utoipa::path(get, path = "/api/hosts", responses((status = OK, body = [HostView])))]
async fn hosts(app: State, person: Person) -> Result<Json<Vec<HostView>>> {
    let _once_taken_in = app.checking_hosts.lock().await;
    json(views(&app, &person).await?)
}

/// Check again
#[utoipa::path(post, path = "/api/hosts/check", responses((status = OK, body = [HostView])))]
async fn check_hosts(app: State, person: Person) -> Result<Json<Vec<HostView>>> {
    json(check(&app, &person).await?)
}

/// The new connectors that the inbox and each agent have yet to be told of
#[utoipa::path(get, path = "/api/notices", responses((status = OK, body = [NoticeView])))]
async fn notices(person: Person) -> Result<Json<Vec<NoticeView>>> {
    json(person.notices().await?)
}

/// Not now
#[utoipa::path(post, path = "/api/notices/dismiss", responses((status = NO_CONTENT)))]
async fn dismiss_notice(person: Person, Json(dismissal): Json<Dismissal>) -> Result<StatusCode> {
    no_content(person.dismiss(dismissal.agent.as_deref(), dismissal.connectors.as_deref()).await?)
}
