//! Web addresses in a read, and Venia's own address in any call.

use proptest::prelude::*;
use serde_json::{Value, json};
use venia_policy::{Effect, judge_call, judge_tool, names_address};

fn has_address(arguments: &Value) -> bool {
    judge_call(&judge_tool(&json!({"name": "search"})), Effect::Read, arguments).has_address
}

fn names_venia(arguments: &Value) -> bool {
    names_address(arguments, 7070, &["venia.example.com".to_owned()])
}

#[test]
fn a_read_has_an_address_wherever_it_is_written() {
    for arguments in [
        json!({"query": "see HTTPS://example.com/x please"}),
        json!({"deep": [{"note": "(www.example.com)"}]}),
        json!({"query": "wss://example.com"}),
        json!({"query": "http:example.com"}),
        json!({"query": "ht\ttps://example.com"}),
        json!({"https://example.com": true}),
        json!({"url": "example.com/page"}),
        json!({"baseUrl": "//example.com"}),
        json!({"hosts": ["192.0.2.1:8080"]}),
    ] {
        assert!(has_address(&arguments), "{arguments}");
    }
}

#[test]
fn paths_mail_and_prose_are_not_addresses() {
    for arguments in [
        json!({"path": "notes.md", "from": "ana@example.com"}),
        json!({"query": "news: the http: scheme, awww.cute, rows:3"}),
        json!({"uri": "notes://7", "url": "/notes.md", "domain": "sales", "site_id": "42"}),
        json!({"uri": "file:///srv/notes.md"}),
    ] {
        assert!(!has_address(&arguments), "{arguments}");
    }
}

#[test]
fn a_definition_says_which_parameters_can_be_fetched() {
    let tool = judge_tool(&json!({
        "name": "search_files",
        "annotations": {"openWorldHint": false},
        "inputSchema": {"properties": {"mirror": {"format": "hostname"}}},
    }));
    assert!(judge_call(&tool, Effect::Read, &json!({"mirror": "example.com"})).has_address);
    assert!(!judge_call(&tool, Effect::Read, &json!({"pattern": "https://example.com"})).has_address);
    assert!(has_address(&json!({"pattern": "https://example.com"})));
}

#[test]
fn every_spelling_of_our_address_is_noticed() {
    let hosts = "localhost LOCALHOST. app.localhost 127.0.0.1 127.9.9.9 127.1 0.0.0.0 0 [::1] [::] \
        [::ffff:127.0.0.1] 2130706433 0x7f000001 0177.0.0.1 %6cocalhost ｌocalhost Venia.Example.com";
    for host in hosts.split(' ') {
        for arguments in [
            json!({"url": format!("http://user@{host}:7070/cards")}),
            json!({"text": format!("{host}:07070")}),
            json!({"command": format!("curl -s '{host}:7070/cards' | head")}),
            json!({"command": format!("nc {host} 7070")}),
            json!({"args": [host, "7070"]}),
            json!({"server": {"host": host, "port": 7070}}),
        ] {
            assert!(names_venia(&arguments), "{arguments}");
        }
    }
    assert!(names_venia(&json!({"url": "http://local\thost:70\n70/"})));
    assert!(names_address(&json!({"url": "http://localhost/cards"}), 80, &[]));
}

#[test]
fn other_ports_and_hosts_are_not_ours() {
    for arguments in [
        json!({"url": "http://localhost:3000/7070"}),
        json!({"url": "http://localhost:70700"}),
        json!({"url": "http://localhost.example.com:7070"}),
        json!({"text": "order 7070 failed on localhost"}),
        json!({"host": "example.com", "port": 7070, "offset": "0"}),
        json!({"host": "localhost", "port": 5432, "limit": 7070}),
    ] {
        assert!(!names_venia(&arguments), "{arguments}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn no_surrounding_text_hides_an_address(before in crate::awkward_text(), after in crate::awkward_text()) {
        let arguments = json!({"text": format!("{before}http://127.0.0.1:7070/{after}")});
        prop_assert!(has_address(&arguments) && names_venia(&arguments));
    }

    #[test]
    fn a_port_that_does_not_occur_is_never_named(arguments in crate::awkward_arguments()) {
        prop_assert!(!names_address(&arguments, 9191, &["example.com".to_owned()]));
    }
}
