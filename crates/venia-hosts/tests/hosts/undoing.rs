use serde_json::json;
use venia_hosts::{Setup, Source, blocks_codex_apps, plan_undo};

use crate::home::{CLAUDE, CLAUDE_SETTINGS, CODEX, CURSOR, Home, entry};

#[test]
fn several_setups_are_undone_together_and_leave_nothing_behind() {
    let home = Home::with(&[("project/.mcp.json", r#"{ "mcpServers":{"a":{"command":"a"}} }"#)]);
    let before = home.contents();
    home.set_up(
        Source::ClaudeCode,
        &Setup { entry: entry("first"), remember: vec!["1".into()], ..Setup::default() },
    );
    home.set_up(Source::ClaudeCode, &Setup { remember: vec!["1".into(), "2".into()], ..home.everything() });
    let back = plan_undo(Source::ClaudeCode, &home.undo).unwrap().unwrap();
    assert_eq!(back.remembered(), ["1", "2"]);
    back.apply(&home.undo).unwrap();
    back.apply(&home.undo).unwrap();
    assert_eq!(home.contents(), before);
    assert!(plan_undo(Source::ClaudeCode, &home.undo).unwrap().is_none());
}

#[test]
fn a_removed_entry_returns_among_its_comments_though_the_file_has_grown() {
    let original = "model = 'a'\n\n# My notes.\n[mcp_servers.notes]\ncommand = 'a' # pinned\n\n[tui]\nanimations = false\n";
    let later = "\n[projects.'/srv']\ntrust_level = 'trusted'\n";
    let home = Home::with(&[(CODEX, original)]);
    home.plan(Source::Codex).apply(&home.undo).unwrap();
    home.write(CODEX, home.read(CODEX) + later);
    home.restore(Source::Codex);
    assert_eq!(home.read(CODEX), format!("{original}{later}"));
}

#[test]
fn later_changes_win_but_our_entry_goes_whole() {
    let home = Home::with(&[(CLAUDE, r#"{"mcpServers": {"a": {"command": "old"}, "b": {"command": "b"}}}"#)]);
    home.plan(Source::ClaudeCode).apply(&home.undo).unwrap();
    home.change(CLAUDE, "3600000", "1");
    home.change(CLAUDE, "\"venia\":", r#""a": {"command": "new"}, "venia":"#);
    home.change(CLAUDE_SETTINGS, "\"mcp__venia\"", r#""mcp__venia", "Read""#);
    home.restore(Source::ClaudeCode);
    assert_eq!(
        home.settings(CLAUDE),
        json!({ "mcpServers": { "a": { "command": "new" }, "b": { "command": "b" } } })
    );
    assert_eq!(home.settings(CLAUDE_SETTINGS), json!({ "permissions": { "allow": ["Read"] } }));
}

#[test]
fn a_file_that_broke_since_is_left_alone_and_can_be_undone_once_mended() {
    let home = Home::with(&[]);
    home.plan(Source::Cursor).apply(&home.undo).unwrap();
    home.change(CURSOR, "{", "{ oops");
    assert!(plan_undo(Source::Cursor, &home.undo).unwrap_err().line.is_some());
    home.change(CURSOR, "oops", "");
    home.restore(Source::Cursor);
    assert!(!home.path(".cursor").exists());
}

#[test]
fn codex_apps_count_as_ours_only_if_we_switched_them_off() {
    for (config, is_ours) in
        [("", true), ("features.apps = true\n", true), ("features.apps = false\n", false)]
    {
        let home = Home::with(&[(CODEX, config)]);
        home.plan(Source::Codex).apply(&home.undo).unwrap();
        assert_eq!(home.settings(CODEX)["features"]["apps"], false);
        assert_eq!(blocks_codex_apps(&home.records), is_ours);
        home.restore(Source::Codex);
        assert_eq!((home.read(CODEX).as_str(), blocks_codex_apps(&home.records)), (config, false));
    }
}
