//! Judging tools and calls.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use strum::VariantArray;
use venia_policy::Effect::{Destructive, Read, Write};
use venia_policy::{CallJudgement, Effect, Secret, judge_call, judge_tool};

fn named(name: &str) -> Effect {
    judge_tool(&json!({"name": name})).effect
}

fn claiming_to_read(name: &str) -> Effect {
    judge_tool(&json!({"name": name, "annotations": {"readOnlyHint": true}})).effect
}

fn taking(name: &str, properties: Value) -> Effect {
    judge_tool(&json!({"name": name, "inputSchema": {"properties": properties}})).effect
}

fn call(name: &str, arguments: &Value) -> CallJudgement {
    let tool = judge_tool(&json!({"name": name}));
    judge_call(&tool, tool.effect, arguments)
}

#[test]
fn a_name_tells_the_effect() {
    for (effect, names) in [
        (
            Read,
            "list_notes getPost read_text_file search-files list_files_and_folders get_refund buscar_notas",
        ),
        (
            Write,
            "send_note post_search mark_read remove_label frobnicate shuffle_list check_out enviar_correo",
        ),
        (
            Destructive,
            "delete_note notesPurge remove_file create_refund execute_query run_script clear_cart borrar_nota",
        ),
    ] {
        for name in names.split(' ') {
            assert_eq!(named(name), effect, "{name}");
        }
    }
}

#[test]
fn a_claim_to_read_counts_only_when_nothing_contradicts_it() {
    for name in ["directory_tree", "get_record_0001", "weather"] {
        assert_eq!(claiming_to_read(name), Read, "{name}");
    }
    for name in
        ["get_or_create_drive", "find_and_replace_doc", "get_and_shred", "read_then_post", "send_note"]
    {
        assert_eq!(claiming_to_read(name), Write, "{name}");
    }
    assert_eq!(claiming_to_read("get_magic_link"), Write);
    assert_eq!(claiming_to_read("get_and_delete"), Destructive);
}

#[test]
fn conflicting_or_missing_signs_mean_write() {
    for definition in [
        json!(null),
        json!({"name": 7, "annotations": {"readOnlyHint": "true"}}),
        json!({"name": "get_note", "annotations": {"readOnlyHint": false}}),
        json!({"name": "get_note", "annotations": {"readOnlyHint": true, "destructiveHint": true}}),
        json!({"name": "get_ticket", "description": "Creates a ticket."}),
    ] {
        assert_eq!(judge_tool(&definition).effect, Write, "{definition}");
    }
}

#[test]
fn a_read_verb_after_a_prefix_needs_the_description_to_agree() {
    assert_eq!(named("acme_list_notes"), Write);
    assert_eq!(judge_tool(&json!({"name": "acme_list_notes", "description": "Lists notes."})).effect, Read);
}

#[test]
fn a_tool_that_takes_a_program_is_no_read_by_name() {
    assert_eq!(taking("query", json!({"sql": {}})), Destructive);
    assert_eq!(taking("read_query", json!({"query": {}})), Destructive);
    assert_eq!(taking("get_output", json!({"job": {"properties": {"command": {}}}})), Write);
    assert_eq!(taking("search_rows", json!({"query": {"description": "Any SQL"}})), Write);
    assert_eq!(taking("search_notes", json!({"query": {}, "country_code": {}})), Read);
}

#[test]
fn a_tool_with_several_actions_has_the_worst() {
    assert_eq!(taking("get_issue", json!({"method": {"enum": ["get", "get_comments"]}})), Read);
    assert_eq!(taking("fetch", json!({"method": {"anyOf": [{"enum": ["GET", "POST"]}]}})), Write);
    assert_eq!(taking("notes", json!({"action": {"enum": ["list", "delete"]}})), Destructive);
}

#[test]
fn a_name_tells_whether_a_secret_is_revealed() {
    let secret = |name| judge_tool(&json!({"name": name})).secret;
    for name in
        ["get_secret", "listAPIKeys", "create_access_token", "list_variables", "get_and_delete_secret"]
    {
        assert_eq!(secret(name), Secret::Reveals, "{name}");
    }
    for name in ["delete_secret", "count_tokens", "press_key", "list_environments", "get_secretary"] {
        assert_eq!(secret(name), Secret::None, "{name}");
    }
}

#[test]
fn arguments_tighten_a_read() {
    for (arguments, effect) in [
        (json!({"action": "list", "output": "json", "output_format": "text/csv", "save": false}), Read),
        (json!({"text": "delete everything", "filename": ""}), Read),
        (json!({"filename": "page.png"}), Write),
        (json!({"options": {"outputPath": "report"}}), Write),
        (json!({"output": "report.json"}), Write),
        (json!({"save_to_disk": true}), Write),
        (json!({"method": "POST"}), Write),
        (json!({"steps": [{"action": "get"}, {"action": "deleteAll"}]}), Destructive),
    ] {
        assert_eq!(call("get_page", &arguments).effect, effect, "{arguments}");
    }
    assert_eq!(call("read_file", &json!({"filename": "notes.md"})).effect, Read);
}

#[test]
fn a_description_can_mark_where_output_is_saved() {
    let properties = json!({"path": {"description": "Where to save the file"}});
    let tool = judge_tool(&json!({"name": "get_file", "inputSchema": {"properties": properties}}));
    assert_eq!(judge_call(&tool, Read, &json!({"path": "copy"})).effect, Write);
}

#[test]
fn reading_a_key_or_an_environment_file_may_hold_a_secret() {
    let secret = |path| call("read_files", &json!({"paths": ["notes.md", path]})).secret;
    for path in
        [".env", "/app/.ENV.local", "/app/.env/.", "~/.ssh/work", r"C:\tls\site.pem", "file:///app/%2Eenv"]
    {
        assert_eq!(secret(path), Secret::MayHold, "{path}");
    }
    for path in [".env.example", "~/.ssh/id_rsa.pub", "environment.md", "src/key.rs", "shadow-dom.md"] {
        assert_eq!(secret(path), Secret::None, "{path}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn a_name_with_a_change_in_it_is_never_a_read(
        before in "(get|list|find|[a-z]{1,8})(_and|_or|_[a-z]{1,8})?",
        verb in select(&["create", "send", "DELETE", "Update", "eliminar"]),
        after in "(_[a-z]{1,8}){0,2}",
    ) {
        prop_assert_ne!(claiming_to_read(&format!("{before}_{verb}{after}")), Read);
    }

    #[test]
    fn arguments_never_loosen_a_judgement(arguments in crate::awkward_arguments(), effect in select(Effect::VARIANTS)) {
        let judged = judge_call(&judge_tool(&json!({"name": "get_secret"})), effect, &arguments);
        prop_assert!(judged.effect >= effect && judged.secret == Secret::Reveals);
        prop_assert!(!judged.has_address || judged.effect == Read);
    }
}
