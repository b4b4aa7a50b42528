//! What goes in comes out the same, however it is cut up, and what is ambiguous does not get in.
#![cfg(test)]

use bytes::Bytes;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use venia_mcp::{Json, Line, Lines, Malformed, Message, Object, ToolCall, ToolResult, Wire, limits, sse};

fn parse(text: &str) -> Result<Message, Malformed> {
    Ok(Message::parse(Bytes::copy_from_slice(text.as_bytes()))?.remove(0))
}

fn call(params: &str) -> Result<ToolCall, Malformed> {
    match parse(&format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#))? {
        Message::Request { params, .. } => ToolCall::parse(params),
        other => panic!("{other:?}"),
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        "(?s).{0,12}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map("(?s).{0,6}", inner, 0..4).prop_map(|members| json!(members)),
        ]
    })
}

#[test]
fn arguments_keep_their_bytes() {
    let arguments = r#"{ "z" : 12345678901234567890123, "a":"\u00f1" }"#;
    let call = call(&format!(r#"{{"name":"t","future":[1],"arguments":{arguments}}}"#)).unwrap();
    assert_eq!(call.arguments.exact().as_str(), arguments);
    assert_eq!(call.extras.to_json().as_str(), r#"{"future":[1]}"#);
}

#[test]
fn a_key_cannot_be_given_twice_in_any_spelling_or_place() {
    for params in [
        r#"{"name":"read","name":"delete"}"#,
        r#"{"name":"read","Name":"delete"}"#,
        r#"{"name":"read","argumentſ":{}}"#,
        r#"{"name":"t","arguments":{"to":"a","t\u006f":"b"}}"#,
        r#"{"name":"t","arguments":{"list":[{"to":"a","to":"b"}]}}"#,
        r#"{"name":"t","_meta":{"a":1,"a":2}}"#,
    ] {
        assert!(call(params).unwrap_err().to_string().contains("duplicate key"), "{params}");
    }
    assert!(parse(r#"{"jsonrpc":"2.0","id":1,"method":"ping","method":"tools/call"}"#).is_err());
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth: usize| {
        format!(r#"{{"name":"t","arguments":{}1{}}}"#, r#"{"a":"#.repeat(depth), "}".repeat(depth))
    };
    assert!(call(&nested(limits::NESTING)).is_ok());
    for depth in [limits::NESTING + 1, 1_000_000] {
        assert!(call(&nested(depth)).unwrap_err().to_string().contains("nested more than"));
    }
}

#[test]
fn what_is_not_json_rpc_is_refused() {
    for text in [
        "",
        "[]",
        "5",
        r#"[["2.0",1,"ping"]]"#,
        r#"{"id":1,"method":"ping"}"#,
        r#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#,
    ] {
        assert!(parse(text).is_err(), "{text}");
    }
}

#[test]
fn only_the_results_own_flag_makes_it_an_error() {
    let is_error = |result: &str| ToolResult::is_error(&Json::parse(result).unwrap());
    assert!(is_error(r#"{"content":[], "isError" : true}"#));
    assert!(!is_error(r#"{"structuredContent":{"isError":true},"isError":false}"#));
}

#[test]
fn an_overlong_line_is_dropped_but_its_id_is_found() {
    let big = "x".repeat(5000);
    let stream = format!(
        "{{\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{{\"id\":1,\"t\":\"{big}\"}}}}\n\
         {{\"result\":{{\"id\":1,\"t\":\"{big}\"}},\"jsonrpc\":\"2.0\",\"id\":8}}\n\
         {{\"params\":{{\"t\":\"{big}\",\"id\":1}}}}\nnext\n"
    );
    let (mut lines, mut read) = (Lines::new(1000), Vec::new());
    for piece in stream.as_bytes().chunks(300) {
        lines.buffer().extend_from_slice(piece);
        read.extend(std::iter::from_fn(|| lines.next_line()));
    }
    let too_long = |id: Option<u8>| Line::TooLong { id: id.map(|id| Json::of(&id)) };
    assert_eq!(read, [too_long(Some(7)), too_long(Some(8)), too_long(None), Line::Whole("next".into())]);
}

#[test]
fn an_endless_event_is_refused() {
    for flood in ["data: x\n", "x"] {
        let mut events = sse::Events::new(1000);
        events.push(flood.repeat(2000).as_bytes());
        assert_eq!(events.next_data(), Err(sse::TooLarge));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_indented_result_travels_as_one_line_and_means_the_same(result in any_json()) {
        let indented = Json::parse(format!("{result:#}").replace('\n', "\r\n")).unwrap();
        let line = Wire::response(&Json::of(&1), Ok(indented)).to_line();
        prop_assert_eq!(line.iter().filter(|byte| b"\r\n".contains(byte)).count(), 1);
        let expected = json!({"jsonrpc": "2.0", "id": 1, "result": result});
        prop_assert_eq!(serde_json::from_slice::<Value>(&line).unwrap(), expected);
    }

    #[test]
    fn an_opened_object_closes_to_the_same_value(members in prop::collection::btree_map("(?s).{0,6}", any_json(), 0..5)) {
        let object: Object = Json::of(&members).to_object().unwrap();
        prop_assert_eq!(object.to_json().to_value().unwrap(), json!(members));
    }

    #[test]
    fn events_survive_any_line_ending_and_any_cut(
        sent in prop::collection::vec(prop::collection::vec("[a-z:{}]{1,20}", 1..3), 0..5),
        ending in prop::sample::select(&["\n", "\r", "\r\n"][..]),
        piece_size in 1..30_usize,
    ) {
        let event = |lines: &Vec<String>| format!(": hi\nid: 4\ndata: {}\n\n", lines.join("\ndata:"));
        let stream = sent.iter().map(event).collect::<String>().replace('\n', ending);
        let (mut events, mut received) = (sse::Events::new(1000), Vec::new());
        for piece in stream.as_bytes().chunks(piece_size) {
            events.push(piece);
            received.extend(std::iter::from_fn(|| events.next_data().unwrap()));
        }
        prop_assert_eq!(received, sent.iter().map(|lines| lines.join("\n")).collect::<Vec<_>>());
    }

    #[test]
    fn a_damaged_message_is_never_read_as_valid_json_when_it_is_not(
        arguments in any_json(),
        place in any::<prop::sample::Index>(),
        damage in any::<u8>(),
    ) {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"arguments": arguments}});
        let mut bytes = message.to_string().into_bytes();
        *place.get_mut(&mut bytes) = damage;
        let is_json = serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_ok();
        prop_assert!(Message::parse(bytes.into()).is_err() || is_json);
    }
}
