//! What Claude Code's settings say about a server, apart from its entry.

use std::path::Path;

use serde_json::{Value, json};

use crate::document::{Document, strings};
use crate::{Places, Problem, Server};

pub(crate) const ACCOUNT_CONNECTORS: &str = "mcp__claude_ai_.*";

/// Prints a refusal, in a way that both sh and PowerShell understand.
pub(crate) const REFUSAL: &str = concat!(
    r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","#,
    r#""permissionDecisionReason":"Direct calls to account connectors are switched off. "#,
    r#"Use the matching tool of the venia server (mcp__venia__*) instead."}}'"#
);

/// A hook rather than a deny rule, because Venia borrows these connectors with hooks off but rules on.
pub(crate) fn blocking_hook() -> Value {
    json!({ "matcher": ACCOUNT_CONNECTORS, "hooks": [{ "type": "command", "command": REFUSAL }] })
}

/// The permission rule that covers all of a server's tools.
pub(crate) fn rule_for(server: &str) -> String {
    format!("mcp__{}", server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"))
}

/// The settings files that apply in one project, or outside any, the most general first.
pub(crate) struct Settings(Vec<Value>);

impl Settings {
    pub fn read(places: &Places, project: Option<&Path>, problems: &mut Vec<Problem>) -> Self {
        let in_project = project.into_iter().flat_map(|project| {
            ["settings.json", "settings.local.json"].map(|name| project.join(".claude").join(name))
        });
        let files = [places.claude_settings()].into_iter().chain(in_project);
        let read =
            files.filter_map(|file| Document::read(&file).map_err(|problem| problems.push(problem)).ok());
        Self(read.map(|document| document.value).collect())
    }

    /// The tools of a server that rules of one kind name. `*` stands for all of them.
    pub fn tools_under(&self, kind: &str, server: &str) -> Vec<String> {
        let prefix = rule_for(server);
        let rules = self.0.iter().flat_map(|settings| strings(&settings["permissions"][kind]));
        let tools = rules.filter_map(|rule| match rule.strip_prefix(&prefix) {
            Some("") => Some("*"),
            Some(rest) => rest.strip_prefix("__"),
            None => (rule == "mcp__*" && kind != "allow").then_some("*"),
        });
        tools.map(String::from).collect()
    }

    pub fn has_idle_blocking_hook(&self) -> bool {
        let hook = blocking_hook();
        let has_hook = |settings: &Value| {
            settings["hooks"]["PreToolUse"].as_array().is_some_and(|it| it.contains(&hook))
        };
        let hooks_off = self.0.iter().rev().find_map(|settings| settings["disableAllHooks"].as_bool());
        hooks_off == Some(true) && self.0.iter().any(has_hook)
    }

    /// Switches off what the person switched off. `state` is the project's part of `.claude.json`.
    pub fn restrict(&self, server: &mut Server, state: &Value, is_shared: bool) {
        let lists = |settings: &Value, key: &str| strings(&settings[key]).any(|name| name == server.name);
        let rejected =
            is_shared && self.0.iter().chain([state]).any(|it| lists(it, "disabledMcpjsonServers"));
        let (all, some): (Vec<_>, _) =
            self.tools_under("deny", &server.name).into_iter().partition(|tool| tool == "*");
        server.enabled &= !rejected && !lists(state, "disabledMcpServers") && all.is_empty();
        server.disabled_tools.extend(some);
        let approves = |it: &Value| {
            it["enableAllProjectMcpServers"] == true
                || strings(&it["enabledMcpjsonServers"]).any(|name| name == server.name)
        };
        if is_shared && server.enabled && !self.0.iter().chain([state]).any(approves) {
            server.warnings.push(crate::Warning::new(crate::WarningCode::NotApproved, ".mcp.json"));
        }
    }
}

/// A project's part of `.claude.json`, whose keys have forward slashes on every platform.
pub(crate) fn project_state<'a>(state: &'a Value, project: Option<&Path>) -> &'a Value {
    let key = project.map(|project| project.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
    key.map_or(&Value::Null, |key| &state["projects"][key])
}

pub(crate) fn is_off_in_a_project(state: &Value, server: &str) -> bool {
    let mut projects = state["projects"].as_object().into_iter().flat_map(|projects| projects.values());
    projects.any(|project| strings(&project["disabledMcpServers"]).any(|name| name == server))
}
