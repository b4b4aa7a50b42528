use std::fs;

use serde_json::json;
use venia_hosts::{ProblemCode, Setup, Source, find, plan, plan_undo};

use crate::home::{CLAUDE, CLAUDE_SETTINGS, CODEX, CURSOR, Home, VSCODE, entry, program};

#[test]
fn claude_code_waits_an_hour_asks_once_and_loses_servers_of_every_scope() {
    let home = Home::with(&[
        (
            CLAUDE,
            r#"{"mcpServers": {"a": {"command": "a"}}, "projects": {"/far": {"mcpServers": {"a": {"command": "a"}}}}}"#,
        ),
        ("project/.mcp.json", r#"{"mcpServers": {"a": {"command": "a"}}}"#),
        (CLAUDE_SETTINGS, r#"{"permissions": {"allow": ["Read"]}}"#),
    ]);
    home.plan(Source::ClaudeCode).apply(&home.undo).unwrap();
    let own =
        json!({ "type": "stdio", "command": program(), "args": ["mcp", "helper"], "timeout": 3_600_000 });
    assert_eq!(home.settings(CLAUDE)["mcpServers"], json!({ "venia": own }));
    let settings = home.settings(CLAUDE_SETTINGS);
    assert_eq!(settings["permissions"], json!({ "allow": ["Read", "mcp__venia"] }));
    assert_eq!(settings["hooks"]["PreToolUse"][0]["matcher"], "mcp__claude_ai_.*");
    assert_eq!(find(&home.places).servers, []);
}

#[test]
fn comments_order_indentation_and_line_endings_stay() {
    let json = "\u{feff}// Mine.\r\n{\r\n\t\"z\": 1, // last\r\n\t\"servers\": {\r\n\t\t// Old.\r\n\t\t\"old\": {\"command\": \"a\"},\r\n\t},\r\n}\r\n";
    let toml =
        "# Mine.\r\n[mcp_servers.old]\r\ncommand = 'a'\r\n\r\n[features]\r\n  apps = true  # for now\r\n";
    let home = Home::with(&[(VSCODE, json), (CODEX, toml)]);
    let mut setup = home.everything();
    setup.entry.command = "venia".into();
    home.set_up(Source::VsCode, &setup);
    home.set_up(Source::Codex, &setup);
    let (json, toml) = (home.read(VSCODE), home.read(CODEX));
    assert!(
        json.starts_with("\u{feff}// Mine.\r\n{\r\n\t\"z\": 1, // last\r\n\t\"servers\": {\r\n"),
        "{json}"
    );
    assert!(
        json.contains("\t\t// Old.\r\n") && json.contains("\r\n\t\t\t\"command\": \"venia\",\r\n"),
        "{json}"
    );
    assert!(toml.starts_with("# Mine.\r\n") && toml.contains("\r\n  apps = false  # for now\r\n"), "{toml}");
    assert!(!(json + &toml).replace("\r\n", "").contains('\n'));
    let own = json!({
        "command": "venia", "args": ["mcp", "helper"], "tool_timeout_sec": 3600, "default_tools_approval_mode": "approve"
    });
    assert_eq!(home.settings(CODEX)["mcp_servers"], json!({ "venia": own }));
}

#[test]
fn setting_up_again_changes_nothing_and_keeps_the_persons_additions() {
    let home = Home::with(&[]);
    for source in Source::ALL.into_iter().filter(|source| source.can_be_set_up()) {
        let first = home.plan(source);
        first.apply(&home.undo).unwrap();
        let once = home.contents();
        first.apply(&home.undo).unwrap();
        assert_eq!((home.plan(source).changes(), home.contents()), (vec![], once));
    }
    home.change(CODEX, "args =", "disabled_tools = ['x']\nargs =");
    home.set_up(Source::Codex, &Setup { entry: entry("other"), ..Setup::default() });
    let own = &home.settings(CODEX)["mcp_servers"]["venia"];
    assert_eq!((&own["disabled_tools"], &own["args"]), (&json!(["x"]), &json!(["mcp", "other"])));
}

#[test]
fn diffs_and_records_hold_no_key() {
    let home = Home::with(&[
        (
            CURSOR,
            r#"{"token": "hunter2", "pin": 20002, /* was
                hunter2 */ "mcpServers": {
                "a": {"command": "a --key hunter2", "args": ["--key", "hunter2", "--key=hunter2"]}, // hunter2
                "b": {"url": "https://example.com/hunter2?key=hunter2", "headers": {"type": "hunter2"}},
                "c": {"url": "https://me:hunter2@example.com/"}}}"#,
        ),
        (
            CODEX,
            "key = '''\nhunter2'''\n# hunter2\n[mcp_servers.a]\ncommand = 'a'\nenv = { A = 'hunter2' }\n",
        ),
    ]);
    let mut setup = home.everything();
    setup.entry.env.insert("VENIA_TOKEN".into(), "hunter2".into());
    let forth = plan(Source::Codex, &home.places, &setup).unwrap();
    forth.apply(&home.undo).unwrap();
    let back = plan_undo(Source::Codex, &home.undo).unwrap().unwrap();
    let diffs: String =
        [forth.changes(), back.changes()].concat().into_iter().map(|change| change.diff).collect();
    for shown in
        ["+[mcp_servers.venia]", "+args = [\"mcp\", \"helper\"]", "+apps = false", "https://example.com/***"]
    {
        assert!(diffs.contains(shown), "{diffs}");
    }
    let record = fs::read(home.records.join("codex.undo")).unwrap();
    let visible = format!("{diffs} {setup:?} {forth:?} {}", String::from_utf8_lossy(&record));
    assert!(!visible.contains("hunter2") && !diffs.contains("20002"), "{diffs}");
}

#[test]
fn a_file_that_makes_no_sense_is_named_with_its_line() {
    for (text, line) in
        [(&b"{\n\"a\": 1\n\"b\": 2}"[..], 2), (b"{\n\n\"mcpServers\": []}", 3), (b"{\n\"\xe9\": 1}", 2)]
    {
        let home = Home::with(&[]);
        home.write(CURSOR, text);
        let problem = plan(Source::Cursor, &home.places, &home.everything()).unwrap_err();
        assert_eq!((problem.file, problem.line), (Some(home.path(CURSOR)), Some(line)), "{}", problem.cause);
    }
}

#[test]
fn nothing_is_written_if_one_file_changed_or_cannot_be_written() {
    let home = Home::with(&[(CLAUDE, "{}"), (CLAUDE_SETTINGS, "{}")]);
    let stale = home.plan(Source::ClaudeCode);
    home.write(CLAUDE_SETTINGS, "{ }");
    let before = home.contents();
    assert_eq!(stale.apply(&home.undo).unwrap_err().code, ProblemCode::ChangedSincePlanned);

    let mut permissions = fs::metadata(home.path(CLAUDE_SETTINGS)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(home.path(CLAUDE_SETTINGS), permissions).unwrap();
    assert_eq!(home.plan(Source::ClaudeCode).apply(&home.undo).unwrap_err().code, ProblemCode::Unwritable);
    assert_eq!(home.contents(), before);
    assert!(plan_undo(Source::ClaudeCode, &home.undo).unwrap().is_none());
}

#[test]
fn nothing_is_written_without_an_undo_record() {
    let home = Home::with(&[]);
    fs::write(&home.records, "not a folder").unwrap();
    assert!(home.plan(Source::Cursor).apply(&home.undo).is_err());
    assert!(!home.path(CURSOR).exists());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = Home::with(&[("dotfiles/claude.json", "{}"), (".claude/other", "")]);
    fs::set_permissions(home.path("dotfiles/claude.json"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("dotfiles/claude.json", home.path(CLAUDE)).unwrap();
    symlink("../dotfiles/not-yet.json", home.path(CLAUDE_SETTINGS)).unwrap();
    let before = home.contents();
    home.plan(Source::ClaudeCode).apply(&home.undo).unwrap();
    let mode = |file| fs::metadata(home.path(file)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(CLAUDE), mode("dotfiles/not-yet.json")), (0o640, 0o600));
    assert!(home.read("dotfiles/claude.json").contains("venia"));
    home.restore(Source::ClaudeCode);
    assert!(home.path(CLAUDE).is_symlink() && home.path(CLAUDE_SETTINGS).is_symlink());
    assert_eq!(home.contents(), before);
}
