//! The edits that register Venia in a program.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use serde_json::{Value, json};

use crate::document::{Format, at, path};
use crate::edit::{Draft, Edit};
use crate::find::survey;
use crate::plan::{Purpose, Rewrite};
use crate::{Found, OWN_NAME, Places, Plan, Problem, ProblemCode, Source, claude, disk};

/// Longer than any card waits.
pub(crate) const TIMEOUT_SECONDS: u32 = 3600;

/// How the other program starts Venia.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub entry: Entry,
    /// Servers that were moved into Venia.
    pub remove: Vec<Found>,
    /// Stops the program from calling its account connectors itself. Venia can still borrow them.
    pub block_direct: bool,
    /// Kept with the undo record, and given back by [`Plan::remembered`].
    pub remember: Vec<String>,
}

/// Reads the program's files and works out the changes. Nothing is written before [`Plan::apply`].
pub fn plan(source: Source, places: &Places, setup: &Setup) -> Result<Plan, Problem> {
    if !source.can_be_set_up() {
        return Err(Problem::new(ProblemCode::Unsupported, format!("Venia cannot be set up in {source}")));
    }
    let mut files = Files::default();
    for file in places.user_files(source) {
        files.edit(&file, |settings| registration(source, &setup.entry, settings))?;
    }
    if source == Source::ClaudeCode {
        let allow = Edit::Add(path(["permissions", "allow"]), claude::rule_for(OWN_NAME).into());
        let block = Edit::Add(path(["hooks", "PreToolUse"]), claude::blocking_hook());
        let edits = [allow].into_iter().chain(setup.block_direct.then_some(block));
        files.edit(&places.claude_settings(), |_| edits.collect())?;
    }
    if source == Source::Codex && setup.block_direct {
        files.edit(&places.user_file(source), |_| vec![codex_apps_off()])?;
    }
    let mut surveys = HashMap::new();
    for moved in setup.remove.iter().filter(|moved| moved.server.name != OWN_NAME) {
        let there = surveys.entry((moved.source, &moved.project)).or_insert_with(|| {
            survey(moved.source, &Places { folder: moved.project.clone(), ..places.clone() })
        });
        let is_it = |it: &Found| {
            (&it.file, &it.project, &it.server.name) == (&moved.file, &moved.project, &moved.server.name)
        };
        let entries = there.listed.iter().filter(|listed| is_it(&listed.found));
        files.edit(&moved.file, |_| entries.map(|listed| Edit::Remove(listed.path.clone())).collect())?;
    }
    let rewrites = files.0.into_iter().map(|(rewrite, draft)| Rewrite { after: Some(draft.text), ..rewrite });
    let rewrites = rewrites.filter(|rewrite| !rewrite.edits.is_empty()).collect();
    Ok(Plan { source, rewrites, remembered: setup.remember.clone(), purpose: Purpose::Setup })
}

pub(crate) fn codex_apps_off() -> Edit {
    Edit::Set(path(["features", "apps"]), false.into())
}

/// An entry that already starts a program is updated setting by setting, so the person's own additions stay.
fn registration(source: Source, entry: &Entry, settings: &Value) -> Vec<Edit> {
    let own = path([source.servers_key(), OWN_NAME]);
    let under = |keys: &[&str]| own.iter().cloned().chain(keys.iter().map(|key| key.to_string())).collect();
    let set = |key, value| Edit::Set(under(&[key]), value);
    let existing = at(settings, &own).filter(|existing| existing["command"].is_string());

    let mut edits = Vec::from_iter(existing.is_none().then(|| Edit::Claim(own.clone())));
    edits.extend((source != Source::Codex).then(|| set("type", json!("stdio"))));
    edits.extend([set("command", json!(entry.command)), set("args", json!(entry.args))]);
    match source {
        Source::ClaudeCode => edits.push(set("timeout", json!(TIMEOUT_SECONDS * 1000))),
        Source::Codex => edits.extend([
            set("tool_timeout_sec", json!(TIMEOUT_SECONDS)),
            set("default_tools_approval_mode", json!("approve")),
        ]),
        _ => {}
    }
    edits.extend(entry.env.iter().map(|(name, value)| Edit::Set(under(&["env", name]), json!(value))));
    if let Some(existing) = existing {
        let variables = existing["env"].as_object().into_iter().flat_map(|env| env.keys());
        let stale = variables.filter(|name| name.starts_with("VENIA_") && !entry.env.contains_key(*name));
        edits.extend(stale.map(|name| Edit::Remove(under(&["env", name]))));
        edits.extend((existing["enabled"] == false).then(|| set("enabled", json!(true))));
        edits.extend((existing["disabled"] == true).then(|| set("disabled", json!(false))));
    }
    edits
}

/// The files being edited. Two paths that lead to one file share a draft.
#[derive(Default)]
struct Files(Vec<(Rewrite, Draft)>);

impl Files {
    fn edit(&mut self, file: &Path, edits: impl FnOnce(&Value) -> Vec<Edit>) -> Result<(), Problem> {
        let target = disk::resolve(file);
        let known = self.0.iter().position(|(rewrite, _)| disk::resolve(&rewrite.file) == target);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            let rewrite = Rewrite::of(file)?;
            let draft = Draft::new(Format::of(file), rewrite.before.as_deref().unwrap_or_default());
            self.0.push((rewrite, draft.map_err(|problem| problem.in_file(file))?));
        }
        let (rewrite, draft) = &mut self.0[index];
        for edit in edits(&draft.value) {
            if draft.make(&edit).map_err(|problem| problem.in_file(file))? {
                rewrite.edits.push(edit);
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("command", &self.command)
            .field("env", &self.env.keys())
            .finish_non_exhaustive()
    }
}
