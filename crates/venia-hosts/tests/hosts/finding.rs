use venia_hosts::{Source, Transport, WarningCode, find};

use crate::home::{CLAUDE, CLAUDE_SETTINGS, CODEX, CURSOR, Home, VSCODE};
use crate::pasting::{program, service};

#[test]
fn every_program_and_scope_is_searched() {
    let usual = r#"{"mcpServers": {"a": {"command": "a"}}}"#;
    let (vscode, codex) = (r#"{"servers": {"a": {"command": "a"}}}"#, "mcp_servers.a.command = 'a'");
    let files = [
        (Source::ClaudeCode, CLAUDE, r#"{"projects": {"PROJECT": {"mcpServers": {"a": {"command": "a"}}}}}"#),
        (Source::ClaudeCode, "project/.mcp.json", usual),
        (Source::Codex, CODEX, codex),
        (Source::Codex, "project/.codex/config.toml", codex),
        (Source::ClaudeDesktop, "apps/Claude/claude_desktop_config.json", usual),
        (Source::Cursor, CURSOR, usual),
        (Source::Cursor, "project/.cursor/mcp.json", usual),
        (Source::VsCode, VSCODE, vscode),
        (Source::VsCode, "apps/Code/User/profiles/1/mcp.json", vscode),
        (Source::VsCode, "apps/Code/User/settings.json", r#"{"mcp": {"servers": {"a": {"command": "a"}}}}"#),
        (Source::VsCode, ".copilot/mcp-config.json", usual),
        (Source::VsCode, "project/.vscode/mcp.json", vscode),
        (Source::Gemini, ".gemini/settings.json", usual),
        (Source::Gemini, "project/.gemini/settings.json", usual),
        (Source::Windsurf, ".codeium/windsurf/mcp_config.json", usual),
        (Source::Windsurf, ".config/devin/mcp_config.json", usual),
    ];
    let home = Home::with(&files.map(|(_, file, text)| (file, text)));
    let found = find(&home.places).servers.into_iter().map(|it| (it.source, it.file, it.project.is_some()));
    let expected = files
        .map(|(source, file, _)| (source, home.path(file), file == CLAUDE || file.starts_with("project")));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn variables_get_one_spelling_and_stay_unexpanded() {
    let home = Home::with(&[
        (
            ".gemini/settings.json",
            r#"{"mcpServers": {"gemini": {"command": "a", "args": ["$HOME/x"], "timeout": 1500}}}"#,
        ),
        (CLAUDE, r#"{"mcpServers": {"claude": {"command": "a", "args": ["${A:-b}", "pa$s"]}}}"#),
        (
            "project/.vscode/mcp.json",
            r#"{"servers": {"code": {"command": "a", "args": ["${workspaceRoot}"], "env": {"A": "${env:A}"},
                "envFile": "${workspaceFolder}/.env"}}}"#,
        ),
        (
            "project/.env",
            "# keys\r\nA=lost\r\nexport B='$HOME #1'\r\nC=two words # note\r\nD=\r\nE=\"e\"\r\nF=f\r\n",
        ),
        (
            CODEX,
            "[mcp_servers.codex]\nurl = 'https://example.com'\nbearer_token_env_var = 'T'\nenv_http_headers.Key = 'K'",
        ),
    ]);
    assert_eq!(home.found("gemini").server.reach, program(&["a", "${HOME}/x"], &[]));
    assert_eq!(home.found("gemini").server.timeout_seconds, Some(2));
    assert_eq!(home.found("claude").server.reach, program(&["a", "${A:-b}", "pa$s"], &[]));
    let env = [("A", "${A}"), ("B", "$HOME #1"), ("C", "two words"), ("D", ""), ("E", "e"), ("F", "f")];
    assert_eq!(home.found("code").server.reach, program(&["a", "${workspaceFolder}"], &env));
    let headers = [("Authorization", "Bearer ${T}"), ("Key", "${K}")];
    assert_eq!(home.found("codex").server.reach, service("https://example.com", &headers, Transport::Http));
}

#[test]
fn what_cannot_be_carried_over_is_a_warning() {
    let entry = r#"{"url": "https://example.com/${config:path}", "headersHelper": "x", "novel": 1, "autoApprove": [],
        "oauth": {"clientId": "id", "callbackPort": 1}}"#;
    let home = Home::with(&[(CURSOR, &format!(r#"{{"mcpServers": {{"a": {entry}}}}}"#))]);
    let server = home.found("a").server;
    let codes: Vec<_> = server.warnings.iter().map(|warning| warning.code).collect();
    use WarningCode::*;
    assert_eq!(codes, [SignInSetting, UnknownVariable, HeadersHelper, IgnoredSetting]);
    assert_eq!(server.oauth_client_id.as_deref(), Some("id"));
}

#[test]
fn what_the_person_switched_off_stays_off() {
    let home = Home::with(&[
        (
            CLAUDE,
            r#"{"mcpServers": {"denied": {"command": "a"}, "my.notes": {"command": "a"}},
                "projects": {"PROJECT": {"mcpServers": {"local": {"command": "a"}},
                    "disabledMcpServers": ["local"], "disabledMcpjsonServers": ["shared"]}}}"#,
        ),
        ("project/.mcp.json", r#"{"mcpServers": {"shared": {"command": "a"}}}"#),
        (CLAUDE_SETTINGS, r#"{"permissions": {"deny": ["mcp__denied", "mcp__my_notes__erase"]}}"#),
        (CODEX, "[mcp_servers.codex]\ncommand = 'a'\nenabled = false\nenabled_tools = ['read']"),
        (
            ".gemini/settings.json",
            r#"{"mcp": {"excluded": ["gemini"]}, "mcpServers": {"gemini": {"command": "a"}}}"#,
        ),
    ]);
    let enabled = find(&home.places).servers.into_iter().filter(|found| found.server.enabled);
    assert_eq!(enabled.map(|found| found.server.name).collect::<Vec<_>>(), ["my.notes"]);
    assert_eq!(home.found("my.notes").server.disabled_tools, ["erase"]);
    assert_eq!(home.found("codex").server.only_tools.unwrap(), ["read"]);
}

#[test]
fn venia_is_left_out_and_faults_hide_nothing_else() {
    let servers = r#"{"mcpServers": {
        "venia": {"url": "http://127.0.0.1:1/mcp"},
        "gate": {"command": "C:\\bin\\venia.exe", "args": ["mcp", "a"]},
        "wrapped": {"command": "cmd", "args": ["/c", "venia", "mcp", "a"]},
        "broken": {"args": []},
        "good": {"command": "files", "args": ["/src/venia"]}}}"#;
    let home = Home::with(&[(CODEX, "a = 1\n[oops")]);
    home.write(
        CURSOR,
        format!("\u{feff}{servers}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let findings = find(&home.places);
    assert_eq!(findings.servers.iter().map(|found| &found.server.name).collect::<Vec<_>>(), ["good"]);
    let places: Vec<_> =
        findings.problems.into_iter().map(|problem| (problem.file.unwrap(), problem.line)).collect();
    assert_eq!(places, [(home.path(CODEX), Some(2)), (home.path(CURSOR), Some(5))]);
}
