//! One entry of a list of servers, in any program's spelling, read into a [`Server`].

mod fields;
mod program;

use std::path::Path;

use serde_json::Value;

use crate::document::{Document, at};
use crate::variables::{normalise, variable};
use crate::{Problem, ProblemCode, Reach, Server, Source, Transport, Warning, WarningCode};
use fields::Fields;

const ADDRESSES: [&str; 5] = ["httpUrl", "url", "serverUrl", "baseUrl", "uri"];

/// Where an entry comes from.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin<'a> {
    /// `None` for pasted text, which may be meant for any program.
    pub source: Option<Source>,
    /// `None` for pasted text, which is not trusted to name a file for us to read.
    pub home: Option<&'a Path>,
    pub project: Option<&'a Path>,
}

/// Why an entry makes no sense, in words that name settings and never their values.
type Fault = String;

pub(crate) fn looks_like_entry(value: &Value) -> bool {
    let command = &value["command"];
    let has_command = command.is_string() || command.is_array() || command.get("path").is_some();
    has_command || ADDRESSES.iter().any(|key| value[key].is_string())
}

/// Reads each entry of the list at `list`. A bad one does not hide the others.
pub(crate) fn read_list(
    document: &Document,
    list: &[String],
    origin: Origin,
) -> Vec<Result<Server, Problem>> {
    match (at(&document.value, list), list.split_last()) {
        (Some(Value::Object(entries)), _) => {
            let lines = std::cell::LazyCell::new(|| document.lines_under(list));
            let read = |(name, entry): (&String, _)| {
                read_entry(name, entry, origin).map_err(|problem| problem.on_line(lines.get(name).copied()))
            };
            entries.iter().map(read).collect()
        }
        (Some(other), Some((key, parent))) if !other.is_null() => {
            let problem = Problem::new(ProblemCode::BadEntry, format!("{key:?} must hold servers by name"));
            vec![Err(problem.on_line(document.lines_under(parent).remove(key)))]
        }
        _ => Vec::new(),
    }
}

pub(crate) fn read_entry(name: &str, entry: &Value, origin: Origin) -> Result<Server, Problem> {
    read(name, entry, origin).map_err(|fault| {
        let subject = if name.is_empty() { "the server".to_owned() } else { format!("server {name:?}") };
        Problem::new(ProblemCode::BadEntry, format!("{subject}: {fault}"))
    })
}

fn read(name: &str, entry: &Value, origin: Origin) -> Result<Server, Fault> {
    let mut fields = Fields::of(entry).ok_or("expected its settings between { and }")?;
    fields.flatten("transport");
    let mut warnings = Vec::new();
    let kind = fields.text(&["type", "transport", "transportType"])?.unwrap_or_default();
    let kind = kind.to_lowercase().replace(['-', '_', ' '], "");
    let has_address = ADDRESSES.iter().any(|key| fields.has(key));
    let reach = match kind.as_str() {
        "stdio" | "local" => program::read(&mut fields)?,
        "" if !has_address || fields.has("command") => program::read(&mut fields)?,
        kind => service(&mut fields, kind, origin)?,
    };
    let mut sign_in = fields.section(&["oauth", "auth"]);
    let mut server = Server {
        name: name.to_owned(),
        reach,
        enabled: fields.flag(&["enabled"])?.unwrap_or(true) & !fields.flag(&["disabled"])?.unwrap_or(false),
        disabled_tools: fields
            .list(&["disabled_tools", "disabledTools", "excludeTools"])?
            .unwrap_or_default(),
        only_tools: only_tools(&mut fields)?,
        timeout_seconds: timeout_seconds(&mut fields, origin)?,
        oauth_client_id: sign_in.text(&["clientId", "client_id", "CLIENT_ID"])?,
        oauth_client_secret: sign_in.text(&["clientSecret", "client_secret", "CLIENT_SECRET"])?,
        inputs: Vec::new(),
        warnings: Vec::new(),
    };
    for (_, text) in server.values_mut() {
        *text = normalise(text, origin.source, &mut warnings);
    }
    server.list_inputs();
    match &mut server.reach {
        Reach::Program { env, .. } => program::complete_environment(env, &mut fields, origin, &mut warnings)?,
        Reach::Service { headers, .. } => {
            let named = fields.map(&["env_http_headers"])?;
            headers.extend(named.into_iter().map(|(header, name)| (header, variable(&name))));
            if let Some(name) = fields.text(&["bearer_token_env_var"])? {
                headers.insert("Authorization".to_owned(), format!("Bearer {}", variable(&name)));
            }
        }
    }
    let sign_in = sign_in.unread().filter(|key| *key != "enabled");
    warnings.extend(sign_in.map(|key| Warning::new(WarningCode::SignInSetting, key)));
    warnings.extend(fields.unread().filter_map(|key| Some(Warning::new(why_left_out(key)?, key))));
    warnings.sort_by(|a, b| a.setting.cmp(&b.setting));
    warnings.dedup();
    Ok(Server { warnings, ..server })
}

fn service(fields: &mut Fields, kind: &str, origin: Origin) -> Result<Reach, Fault> {
    let transport = match kind {
        "http" | "streamablehttp" | "httpstream" => Transport::Http,
        "sse" => Transport::Sse,
        "ws" | "websocket" => Transport::WebSocket,
        "" if fields.has("httpUrl") || origin.source == Some(Source::Codex) => Transport::Http,
        "" | "remote" | "url" => Transport::Auto,
        _ => return Err(r#"its "type" is not one of stdio, http, sse and ws"#.into()),
    };
    let url = fields.text(&ADDRESSES)?.ok_or(r#"it has no "url""#)?.trim().to_owned();
    let is_socket = url.starts_with("ws://") || url.starts_with("wss://");
    let transport = if is_socket { Transport::WebSocket } else { transport };
    Ok(Reach::Service { url, headers: fields.map(&["headers", "http_headers"])?, transport })
}

fn only_tools(fields: &mut Fields) -> Result<Option<Vec<String>>, Fault> {
    // Copilot lists the allowed tools under "tools", where Codex has a table of settings for each.
    let keys: &[_] = if fields.is_table("tools") {
        &["enabled_tools"]
    } else {
        &["enabled_tools", "includeTools", "tools"]
    };
    Ok(fields.list(keys)?.filter(|tools| !tools.iter().any(|tool| tool == "*")))
}

fn timeout_seconds(fields: &mut Fields, origin: Origin) -> Result<Option<u32>, Fault> {
    let counts_milliseconds = matches!(origin.source, Some(Source::ClaudeCode | Source::Gemini));
    // Other programs disagree about the unit, so the size decides.
    let in_seconds =
        |timeout: f64| if counts_milliseconds || timeout > 3600.0 { timeout / 1000.0 } else { timeout };
    let seconds = fields.number(&["tool_timeout_sec"])?.or(fields.number(&["timeout"])?.map(in_seconds));
    Ok(seconds.filter(|seconds| *seconds > 0.0).map(|seconds| seconds.ceil() as u32))
}

/// `None` for a setting that only describes the server or tunes the other program.
fn why_left_out(setting: &str) -> Option<WarningCode> {
    match setting {
        "name" | "description" | "icon" | "source" | "gallery" | "version" | "alwaysLoad" | "required" => {
            None
        }
        "supports_parallel_tool_calls" | "startup_timeout_sec" | "startup_timeout_ms" => None,
        "headersHelper" | "http_headers_helper" => Some(WarningCode::HeadersHelper),
        "scopes" | "oauth_resource" | "auth" | "oauth" | "authProviderType" => {
            Some(WarningCode::SignInSetting)
        }
        "autoApprove" | "alwaysAllow" | "trust" | "default_tools_approval_mode" | "tools" => {
            Some(WarningCode::ApprovalSetting)
        }
        _ => Some(WarningCode::IgnoredSetting),
    }
}
