//! What Codex says of its servers and ChatGPT connectors. A server's address, which can hold a key,
//! comes with it and is never read.

use serde::Deserialize;
use serde_json::Value;
use venia_mcp::{Json, Malformed};

use crate::inventory::name_of;
use crate::{Lent, OWN_ENTRY, State};

/// The one server behind all ChatGPT connectors.
pub(super) const APPS: &str = "codex_apps";

/// A server as one connector. ChatGPT's stand as one for as long as they cannot be told apart.
pub(super) fn whole(server: &str, state: State) -> Lent {
    match server {
        APPS => Lent::new("*", "ChatGPT connectors", true, state),
        _ => Lent::new(server, server, false, state),
    }
}

/// The server `name` from an answer to `mcpServerStatus/list`, if it is offered.
pub(super) fn connector(name: &str, answer: &Json) -> Result<Option<Lent>, Malformed> {
    let servers = answer.to_object()?.get("data").unwrap_or(&Json::NULL).to_items()?;
    let Some(server) = servers.iter().find(|server| name_of(server).is_some_and(|it| it == name)) else {
        return Ok(None);
    };
    let server = server.to_object()?;
    let said = |key| server.read::<String>(key);
    if name == OWN_ENTRY || said("pluginId").is_some() {
        return Ok(None);
    }
    let state = match (said("runtimeStatus").as_deref(), said("authStatus").as_deref()) {
        (Some("disabled"), _) => return Ok(None),
        (Some("starting" | "notStarted"), _) => State::Pending,
        (Some("connected"), _) if said("toolsError").is_none() => State::Ready,
        (Some("authenticationRequired"), _) | (_, Some("notLoggedIn")) => State::NeedsSignIn,
        (None, _) if said("toolsError").is_none() => State::Ready,
        _ => State::Failed,
    };
    let mut lent = whole(name, state);
    if let (State::Ready, Some(tools)) = (state, server.get("tools")) {
        lent.tools =
            tools.to_object()?.iter().map(|(_, tool)| tool.detached()).filter(is_for_models).collect();
        lent.tools.sort_by_cached_key(name_of);
    }
    Ok(Some(lent))
}

fn meta(tool: &Json) -> Value {
    tool.to_object().ok().and_then(|tool| tool.read("_meta")).unwrap_or_default()
}

/// Some tools are only for an app's own screens.
fn is_for_models(tool: &Json) -> bool {
    meta(tool)["ui"]["visibility"].as_array().is_none_or(|users| users.iter().any(|user| user == "model"))
}

/// The answer to `app/installed`.
#[derive(Deserialize)]
pub(super) struct Installed {
    apps: Vec<App>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct App {
    id: String,
    runtime_name: Option<String>,
    /// Switched on, with at least one tool that is.
    callable: bool,
}

impl Installed {
    pub fn is_callable(&self, id: &str) -> bool {
        self.apps.iter().any(|app| app.id == id && app.callable)
    }

    /// Deals the tools of all ChatGPT connectors out to those that are switched on.
    pub fn split(&self, all: Lent) -> Vec<Lent> {
        let lent =
            |app: &App| Lent::new(&app.id, app.runtime_name.as_ref().unwrap_or(&app.id), true, all.state);
        let mut connectors: Vec<_> = self.apps.iter().filter(|app| app.callable).map(lent).collect();
        for tool in all.tools {
            let meta = meta(&tool);
            let id = meta["connector_id"].as_str().or(meta["connectorId"].as_str());
            if let Some(lent) = connectors.iter_mut().find(|lent| Some(lent.id()) == id) {
                lent.tools.push(tool);
            }
        }
        connectors
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_servers_that_the_person_set_up_and_left_on_are_offered() {
        let tools = json!({ "b": { "name": "b" }, "a": { "name": "a" } });
        let answer = Json::of(&json!({ "data": [
            { "name": "notes", "runtimeStatus": "connected", "pluginId": null, "tools": tools },
            { "name": "wiki", "runtimeStatus": "authenticationRequired", "tools": tools },
            { "name": "dead", "runtimeStatus": "failed", "tools": {} },
            { "name": "off", "runtimeStatus": "disabled", "tools": {} },
            { "name": "extra", "runtimeStatus": "connected", "pluginId": "extra", "tools": tools },
            { "name": "venia", "runtimeStatus": "connected", "tools": tools },
        ] }));
        let names = ["notes", "wiki", "dead", "off", "extra", "venia", "absent"];
        let offered = names.iter().filter_map(|name| Some(connector(name, &answer).unwrap()?.summary()));
        assert_eq!(
            offered.collect::<Vec<_>>(),
            [
                "server:notes (notes) Ready: a b",
                "server:wiki (wiki) NeedsSignIn: ",
                "server:dead (dead) Failed: "
            ]
        );
    }

    #[test]
    fn each_chatgpt_connector_that_is_on_stands_alone() {
        let answer = Json::of(&json!({ "data": [{ "name": APPS, "runtimeStatus": "connected", "tools": {
            "1": { "name": "mail.send", "_meta": { "connector_id": "mail" } },
            "2": { "name": "mail.draw", "_meta": { "connector_id": "mail", "ui": { "visibility": ["app"] } } },
            "3": { "name": "diary.add", "_meta": { "connector_id": "diary" } },
            "4": { "name": "stray" },
        } }] }));
        let installed = json!({ "apps": [
            { "id": "mail", "runtimeName": "Mail", "callable": true },
            { "id": "diary", "runtimeName": "Diary", "callable": false },
        ] });
        let installed: Installed = serde_json::from_value(installed).unwrap();
        let connectors = installed.split(connector(APPS, &answer).unwrap().unwrap());
        assert_eq!(
            connectors.iter().map(Lent::summary).collect::<Vec<_>>(),
            ["account:mail (Mail) Ready: mail.send"]
        );
    }
}
