//! The descriptions and schemas of Claude Code's tools, which it tells only to a model.
//!
//! A second run is asked to prompt a model that does not exist, and to save its request. The saved
//! body holds the tools and no credentials.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::json;
use tokio::time::{sleep, timeout};
use venia_mcp::{Json, Object};

use super::{Claude, roll};
use crate::inventory::name_of;
use crate::program::private_folder;
use crate::session::{POLL, STARTUP};
use crate::{Launcher, Lent, State};

/// The fallback is named too, or the person's own would answer at their expense.
const ARGS: [&str; 4] = ["--model", "no-such-model", "--fallback-model", "no-such-model-either"];

/// How many times to look for the request once the turn is over: it is written in the background.
const LATE_LOOKS: usize = 8;

/// A tool of which only the name is known.
pub(super) fn open(name: &str) -> Json {
    Json::of(&json!({ "name": name, "inputSchema": { "type": "object", "additionalProperties": true } }))
}

pub(crate) fn is_open(tool: &Json) -> bool {
    name_of(tool).is_some_and(|name| open(&name).to_value().ok() == tool.to_value().ok())
}

/// The tools of each of `connectors`. Whatever goes wrong leaves their schemas open.
pub(crate) async fn fetch(launcher: &dyn Launcher, connectors: &[&Lent]) -> HashMap<String, Vec<Json>> {
    let told = timeout(STARTUP, capture(launcher, connectors)).await.ok().flatten().unwrap_or_default();
    connectors.iter().map(|lent| (lent.key.clone(), describe(lent, &told))).collect()
}

async fn capture(launcher: &dyn Launcher, connectors: &[&Lent]) -> Option<HashMap<String, Object>> {
    let dump = private_folder().ok()?;
    let target = format!("file:{}", dump.path().to_str()?);
    let env = [
        ("OTEL_LOG_RAW_API_BODIES", target.as_str()),
        ("ENABLE_TOOL_SEARCH", "false"),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        // The title would be written by a real model.
        ("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1"),
    ];
    let claude = Claude::start(launcher, &ARGS, &env).await.ok()?;
    loop {
        let listed = claude.list().await.ok()?;
        let started =
            |wanted: &&Lent| listed.iter().any(|it| it.key == wanted.key && it.state != State::Pending);
        if connectors.iter().all(started) {
            break;
        }
        sleep(POLL).await;
    }
    claude.say(true);
    let mut late_looks = 0;
    while late_looks < LATE_LOOKS {
        sleep(POLL).await;
        let folder = dump.path().to_owned();
        if let Some(tools) = tokio::task::spawn_blocking(move || read_dump(&folder)).await.ok()? {
            return Some(tools);
        }
        late_looks +=
            usize::from(claude.turn.borrow().finished || claude.program.exchange.ended.is_cancelled());
    }
    None
}

fn read_dump(folder: &Path) -> Option<HashMap<String, Object>> {
    let files = fs::read_dir(folder).ok()?.flatten();
    let mut requests = files.filter(|file| file.file_name().to_string_lossy().ends_with("request.json"));
    requests.find_map(|file| tools_in(fs::read_to_string(file.path()).ok()?))
}

fn tools_in(request: String) -> Option<HashMap<String, Object>> {
    let tools = Json::parse(request).ok()?.to_object().ok()?.get("tools")?.to_items().ok()?;
    let named = tools.iter().filter_map(|tool| Some((name_of(tool)?, tool.to_object().ok()?)));
    (!tools.is_empty()).then(|| named.collect())
}

fn describe(lent: &Lent, told: &HashMap<String, Object>) -> Vec<Json> {
    let prefix = roll::prefix(lent.id());
    let definition = |name: &str| {
        let told = told.get(&format!("{prefix}{name}"))?;
        let mut tool = Object::default().with("name", Json::of(name));
        if let Some(description) = told.get("description") {
            tool.set("description", description.clone());
        }
        Some(tool.with("inputSchema", told.get("input_schema")?.clone()).to_json())
    };
    lent.tool_names().map(|name| definition(&name).unwrap_or_else(|| open(&name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_missing_from_the_request_keeps_an_open_schema() {
        let request =
            r#"{"tools":[{"name":"mcp__my_notes__add","description":"Adds","input_schema":{"z":1,"a":2}}]}"#;
        let lent =
            Lent { tools: vec![open("add"), open("drop")], ..Lent::new("my.notes", "", false, State::Ready) };
        let tools = describe(&lent, &tools_in(request.into()).unwrap());
        assert_eq!(tools[0].as_str(), r#"{"name":"add","description":"Adds","inputSchema":{"z":1,"a":2}}"#);
        assert_eq!(tools.iter().map(is_open).collect::<Vec<_>>(), [false, true]);
    }
}
