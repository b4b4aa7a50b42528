//! An example for each line of the two tables.

use serde_json::{Value, json};
use strum::VariantArray;
use venia_policy::{Facts, Reason, RuleKind, decide};

fn assert_lines(lines: &[(Value, &str, &str)]) {
    for (facts, verdict, reason) in lines {
        let decision = decide(&serde_json::from_value(facts.clone()).expect("valid facts"));
        assert_eq!(json!(decision), json!({"verdict": verdict, "reason": reason}), "{facts}");
    }
}

// Wherever it can, an example also matches the line after it, which pins their order.
#[test]
#[rustfmt::skip]
fn connector_calls() {
    assert_lines(&[
        (json!({"granted": false, "names_venia": true}), "refuse", "not-granted"),
        (json!({"names_venia": true, "mode": "offline"}), "refuse", "venia-itself"),
        (json!({"mode": "blocked", "asker": "guest"}), "refuse", "mode"),
        (json!({"asker": "guest", "foreign_data": true}), "refuse", "guest"),
        (json!({"foreign_data": true, "place": "unreadable"}), "refuse", "foreign-data"),
        (json!({"place": "unreadable", "rule": "never"}), "refuse", "unreadable-place"),
        (json!({"place": "with_guests", "via": "other_agent", "rule": "never"}), "refuse", "guests-present"),
        (json!({"rule": "never", "secret": "reveals", "place": "team"}), "refuse", "owner-rule"),
        (json!({"secret": "reveals", "via": "own_agents", "sealed": true, "effect": "write"}), "refuse", "secret-elsewhere"),
        (json!({"sealed": true, "address": "known", "secret": "may_hold"}), "refuse", "sealed"),
        (json!({"sealed": true, "effect": "write", "local": true}), "ask", "sealed"),
        (json!({"secret": "reveals", "effect": "destructive"}), "ask", "secret"),
        (json!({"effect": "destructive", "place": "with_guests"}), "ask", "destructive"),
        (json!({"place": "with_guests", "rule": "ask"}), "ask", "guests-reading"),
        (json!({"rule": "ask", "address": "unknown"}), "ask", "owner-rule"),
        (json!({"rule": "standing", "address": "unknown", "outside_text": true}), "allow", "standing-rule"),
        (json!({"address": "unknown", "effect": "write", "rule": "always"}), "ask", "address"),
        (json!({"effect": "write", "rule": "always"}), "allow", "always-rule"),
        (json!({"effect": "write", "rule": "always", "outside_text": true}), "ask", "outside-text"),
        (json!({"effect": "write", "rule": "none"}), "ask", "change"),
        (json!({"mode": "offline", "local": true, "sealed": true}), "allow", "read"),
        (json!({"asker": "teammate", "team_reads": true}), "allow", "read"),
        (json!({"via": "other_agent", "team_reads": true}), "ask", "team-read"),
        (json!({"asker": "teammate"}), "ask", "team-read"),
    ]);
}

#[test]
#[rustfmt::skip]
fn writes_inside_the_workspace() {
    assert_lines(&[
        (json!({"write": "reply", "mode": "incognito"}), "allow", "reply"),
        (json!({"write": "message", "mode": "incognito", "sealed": true}), "refuse", "mode"),
        (json!({"write": "handoff", "sealed": true, "foreign_data": true}), "refuse", "sealed"),
        (json!({"write": "task_status", "foreign_data": true}), "refuse", "foreign-data"),
        (json!({"write": "task_status", "used_connector": true, "asker": "teammate", "guests_read": true}), "allow", "carries-nothing"),
        (json!({"write": "brain", "used_connector": true, "asker": "teammate", "guests_read": true}), "refuse", "guests-present"),
        (json!({"write": "brain", "used_connector": true, "via": "other_agent"}), "refuse", "brain"),
        (json!({"write": "whiteboard", "place": "unreadable", "board_allowed": true}), "refuse", "unreadable-place"),
        (json!({"write": "whiteboard", "board_allowed": true, "used_connector": true}), "allow", "whiteboard"),
        (json!({"write": "whiteboard"}), "ask", "whiteboard"),
        (json!({"write": "brain", "used_connector": true, "guests_read": true}), "ask", "after-connector"),
        (json!({"write": "canvas", "mode": "offline"}), "allow", "workspace"),
    ]);
}

#[test]
fn a_misspelled_fact_is_an_error_that_names_it() {
    for (facts, culprit) in [(json!({"seeled": true}), "seeled"), (json!({"rule": "allways"}), "allways")] {
        let error = serde_json::from_value::<Facts>(facts).unwrap_err();
        assert!(error.to_string().contains(culprit), "{error}");
    }
}

#[test]
fn reasons_are_spelled_one_way_and_explained_in_a_clause() {
    for reason in Reason::VARIANTS {
        assert_eq!(json!(reason), reason.to_string());
        assert_eq!(reason.to_string().parse(), Ok(*reason));
        assert!(reason.explanation().starts_with(char::is_lowercase) && !reason.explanation().ends_with('.'));
    }
}

#[test]
fn rules_that_tighten_come_before_rules_that_loosen() {
    assert!(RuleKind::VARIANTS.is_sorted());
    assert_eq!(
        RuleKind::VARIANTS.iter().map(|kind| kind.loosens()).collect::<Vec<_>>(),
        [false, false, true, true]
    );
}
