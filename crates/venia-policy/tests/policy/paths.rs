//! The strings that are handed on to be resolved on disk.

use serde_json::json;
use venia_policy::{Effect, Secret, judge_call, judge_tool, mentions, paths};

#[test]
fn paths_are_found_by_name_by_shape_and_in_commands() {
    for (arguments, expected) in [
        (json!({"filePath": "notes.md"}), vec!["notes.md"]),
        (json!({"any": ["/srv/a b", "~/c", "../d", r"C:\e"]}), vec!["/srv/a b", "~/c", "../d", r"C:\e"]),
        (json!({"uri": "FILE://localhost/srv/a%20b"}), vec!["/srv/a b"]),
        (json!({"uri": "file:///C:/data"}), vec!["C:/data"]),
        (json!({"edits": {"/srv/a": "new text"}}), vec!["/srv/a"]),
        (json!({"command": "cat ~/a >'/srv/b' --in=./c"}), vec!["~/a", "/srv/b", "./c"]),
        (json!({"text": "look in /srv/a", "file_content": "hello", "note": "~5 minutes"}), vec![]),
    ] {
        assert_eq!(paths(&arguments), expected, "{arguments}");
    }
}

#[test]
fn an_overlong_string_is_a_path_only_if_it_is_padding() {
    assert!(paths(&json!({"path": "/a".repeat(3000)})).is_empty());
    assert_eq!(paths(&json!({"path": format!("/srv/{}data", "./x/../".repeat(1000))})), ["/srv/data"]);
}

#[test]
fn a_mention_is_found_in_any_string() {
    assert!(mentions(&json!({"a": [{"b": "see /srv/data/db"}]}), "/srv/data"));
    assert!(mentions(&json!({"/srv/data": 1}), "/srv/data"));
    assert!(!mentions(&json!({"a": "/srv", "b": "/data"}), "/srv/data"));
}

#[test]
fn a_real_path_may_hold_a_secret_and_is_neither_output_nor_address() {
    let tool = judge_tool(&json!({"name": "read_file"}));
    let judge = |arguments| judge_call(&tool, Effect::Read, &arguments);
    let path = "/srv/www.example.com/.env";
    let call = judge(json!({"path": "/srv/link", "real_paths": [path]}));
    assert_eq!((call.effect, call.secret, call.has_address), (Effect::Read, Secret::MayHold, false));
    assert_eq!(judge(json!({"save_to": path, "real_paths": [path]})).effect, Effect::Write);
    assert!(judge(json!({"real_paths": ["https://example.com"]})).has_address);
}
