use venia_hosts::FindingCode::{self, *};
use venia_hosts::{Diagnosis, Source, diagnose};

use crate::home::{CLAUDE, CLAUDE_SETTINGS, CODEX, CURSOR, Home, program};

fn codes(home: &Home, source: Source) -> Vec<FindingCode> {
    diagnose(source, &home.places, &program()).findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn setup_mends_what_is_found() {
    let home = Home::with(&[
        (CLAUDE, r#"{"mcpServers": {"venia": {"type": "http", "url": "http://127.0.0.1:1/mcp"}}}"#),
        (CODEX, "[mcp_servers.venia]\ncommand = '/gone/venia'\nenabled = false"),
        (CURSOR, r#"{"mcpServers": {"notes": {"command": "a"}, "off": {"command": "a", "disabled": true}}}"#),
    ]);
    assert_eq!(diagnose(Source::VsCode, &home.places, &program()), Diagnosis::default());
    assert_eq!(codes(&home, Source::ClaudeCode), [ShortTimeout, AsksTwice]);
    assert_eq!(codes(&home, Source::Codex), [ProgramGone, Disabled, ShortTimeout, AsksTwice]);
    assert_eq!(codes(&home, Source::Cursor), [NotRegistered, SkipsGate]);
    let skipping = &diagnose(Source::Cursor, &home.places, &program()).findings[1];
    assert!(skipping.problem().ends_with(": notes.") && skipping.remedy().contains("venia setup cursor"));

    for source in Source::ALL.into_iter().filter(|source| source.can_be_set_up()) {
        home.plan(source).apply(&home.undo).unwrap();
        let healthy =
            Diagnosis { installed: true, registered: true, agent: Some("helper".into()), findings: vec![] };
        assert_eq!(diagnose(source, &home.places, &program()), healthy);
    }
}

#[test]
fn settings_that_defeat_a_setup_are_found() {
    let home = Home::with(&[]);
    home.plan(Source::ClaudeCode).apply(&home.undo).unwrap();
    let elsewhere = home.path("bin").join(program().file_name().unwrap());
    assert_eq!(diagnose(Source::ClaudeCode, &home.places, &elsewhere).findings[0].code, OtherProgram);

    home.change(CLAUDE_SETTINGS, "{", r#"{"disableAllHooks": true,"#);
    home.write(
        "project/.claude/settings.json",
        r#"{"permissions": {"deny": ["mcp__venia"], "ask": ["mcp__*"]}}"#,
    );
    assert_eq!(codes(&home, Source::ClaudeCode), [Disabled, AsksTwice, BlockIdle]);
    home.write(CLAUDE, "{} // Claude Code cannot read this.");
    assert_eq!(codes(&home, Source::ClaudeCode), [Unreadable]);
}
