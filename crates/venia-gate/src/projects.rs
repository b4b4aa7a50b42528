//! Learns which project a client is working in.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;
use venia_mcp::Json;
use venia_store::Id;

use crate::setback::Setback;
use crate::setup::Reach;
use crate::{Caller, Snapshot};

const TIME_TO_TELL_ROOTS: Duration = Duration::from_secs(10);

impl Snapshot {
    /// The innermost project around the first folder that lies in any.
    fn project_around<'a>(&self, folders: impl IntoIterator<Item = &'a PathBuf>) -> Option<Id> {
        folders.into_iter().find_map(|folder| {
            let around = self.projects.iter().filter(|project| folder.starts_with(&project.folder));
            around.max_by_key(|project| project.folder.as_os_str().len()).map(|project| project.id)
        })
    }
}

/// Asks the client for its roots only if the answer can matter, and once a session.
pub(crate) async fn reach_of(
    caller: &Caller,
    snapshot: &Snapshot,
    is_for_list: bool,
) -> Result<Reach, Setback> {
    let known = snapshot.project_around(&caller.client.folder);
    if known.is_some() || snapshot.projects.is_empty() || !caller.client.capabilities.roots {
        return Ok(Reach::In(known));
    }
    if caller.client.is_stateless && is_for_list {
        return Ok(Reach::Anywhere);
    }
    let remembered = caller.request.roots.lock().clone();
    let roots = match remembered {
        Some(roots) => roots,
        None => Box::pin(ask_for_roots(caller)).await.ok_or_else(|| {
            Setback::NotSent("the client did not tell its roots, so its project is unknown".into())
        })?,
    };
    Ok(Reach::In(snapshot.project_around(roots.iter())))
}

async fn ask_for_roots(caller: &Caller) -> Option<Arc<[PathBuf]>> {
    let asked = Json::of(&json!({"venia_roots": {"method": "roots/list", "params": {}}})).to_object().ok()?;
    let answers = tokio::time::timeout(TIME_TO_TELL_ROOTS, caller.ask(asked)).await.ok()?.ok()?;
    let folder = |root: &Value| {
        let folder = Url::parse(root["uri"].as_str()?).ok()?.to_file_path().ok()?;
        Some(folder.canonicalize().unwrap_or(folder))
    };
    let listed: Vec<Value> = answers.object("venia_roots").read("roots")?;
    let roots: Arc<[PathBuf]> = listed.iter().take(64).filter_map(folder).collect();
    if caller.request.has_session {
        *caller.request.roots.lock() = Some(roots.clone());
    }
    Some(roots)
}
