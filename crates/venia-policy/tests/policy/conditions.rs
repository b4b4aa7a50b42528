//! What a rule proposes, permits and catches.

use proptest::prelude::*;
use serde_json::{Value, json};
use venia_policy::Test::{Equals, Site, Under};
use venia_policy::{Condition, Test, catches, destinations, permits, sites};

pub fn condition(argument: &str, test: Test, values: &[&str]) -> Condition {
    Condition {
        argument: argument.to_owned(),
        test,
        values: values.iter().map(ToString::to_string).collect(),
    }
}

/// Whether a rule that fixes one argument permits a value, and whether it catches it.
fn meets(test: Test, fixed: &str, value: impl Into<Value>) -> (bool, bool) {
    let (conditions, arguments) = ([condition("it", test, &[fixed])], json!({"it": value.into()}));
    (permits(&conditions, &arguments), catches(&conditions, &arguments))
}

const PLAINLY: (bool, bool) = (true, true);
const DOUBTFULLY: (bool, bool) = (false, true);
const NOT: (bool, bool) = (false, false);

#[test]
fn every_destination_is_proposed_and_no_content() {
    let arguments = json!({
        "message": {"toRecipients": [{"address": "bo@example.com"}, {"address": "ana@example.com"}]},
        "notify": "Cy <cy@example.com>",
        "path": "/srv/site/index.html",
        "project_id": 7,
        "url": "https://Example.com:8443/a?b",
        "body": "https://example.org", "subject": "/help", "limit": 5, "cc": [], "bcc": null,
    });
    let site = condition("url", Site, &["example.com:8443"]);
    assert_eq!(
        destinations(&arguments),
        [
            condition("message.toRecipients.address", Equals, &["ana@example.com", "bo@example.com"]),
            condition("notify", Equals, &["Cy <cy@example.com>"]),
            condition("path", Under, &["/srv/site"]),
            condition("project_id", Equals, &["7"]),
            site.clone(),
        ]
    );
    assert_eq!(sites(&arguments), [site]);
}

#[test]
fn a_root_or_a_home_folder_is_never_proposed() {
    for path in [
        "/a",
        "/home/ana/a",
        "/Users/ana/a",
        "/root/a",
        "~/a",
        r"C:\a",
        r"C:\Users\ana\a",
        "b/a",
        "/b/c/../a",
    ] {
        assert_eq!(destinations(&json!({"path": path})), [condition("path", Equals, &[path])]);
    }
    assert_eq!(destinations(&json!({"path": r"C:\work\a"})), [condition("path", Under, &[r"C:\work"])]);
}

#[test]
fn a_call_that_adds_a_destination_is_not_permitted_and_still_caught() {
    let rule = [condition("channel", Equals, &["#dev"])];
    assert!(permits(&rule, &json!({"channel": "#dev", "text": "hi", "bcc": [], "cc": "", "to": null})));
    for (key, value) in [
        ("bcc", json!("eve")),
        ("bCc", json!("eve")),
        ("Channel", json!("#all")),
        ("channelid", json!(7)),
        ("options", json!({"copies": [{"to": "eve"}]})),
        ("whatever", json!("eve@example.com")),
        ("extra", json!({"k".repeat(600): {"to": "eve"}})),
    ] {
        let arguments = json!({"channel": "#dev", key: value});
        assert!(!permits(&rule, &arguments) && catches(&rule, &arguments), "{arguments}");
    }
}

#[test]
fn a_missing_argument_meets_nothing_and_no_conditions_meet_everything() {
    for absent in [json!(null), json!(""), json!([])] {
        assert_eq!(meets(Equals, "a", absent), NOT);
    }
    assert!(permits(&[], &json!({"to": "eve"})) && catches(&[], &json!({"to": "eve"})));
}

#[test]
fn a_dotted_or_empty_key_cannot_pass_for_another() {
    let rule = [condition("mail.to", Equals, &["ana"])];
    assert!(permits(&rule, &json!({"mail": {"to": "ana"}})));
    assert!(!permits(&rule, &json!({"mail.to": "ana"})));
    assert!(!permits(&rule, &json!({"": {"mail": {"to": "ana"}}})));
    assert!(catches(&rule, &json!({"Mail.To": "ana"})));
}

#[test]
fn equals_compares_text() {
    assert_eq!(meets(Equals, "7", 7), PLAINLY);
    assert_eq!(meets(Equals, "true", true), PLAINLY);
    assert_eq!(meets(Equals, "1e20", 1e20), DOUBTFULLY);
    assert_eq!(meets(Equals, "#dev", "#dev-ops"), NOT);
    for value in
        [json!(" #DEV"), json!("dev"), json!("#all,#dev"), json!(["#all", "#dev"]), json!({"name": "#dev"})]
    {
        assert_eq!(meets(Equals, "#dev", value.clone()), DOUBTFULLY, "{value}");
    }
    assert_eq!(meets(Equals, "a", json!(["a", {"b": "c"}])), DOUBTFULLY);
    assert_eq!(meets(Equals, "eve@example.com", "Eve <eve@example.com>"), DOUBTFULLY);
}

#[test]
fn under_compares_whole_components() {
    for (expected, paths) in [
        (PLAINLY, &["/srv/app", "/srv/app/a b/c", "/srv//app/./a"][..]),
        (
            DOUBTFULLY,
            &["/srv/app/../x", "/srv/app/%2e%2e/x", r"/srv/app/..\x", "/x/../srv/app/a", "/SRV/app/a"],
        ),
        (DOUBTFULLY, &["app/a", "~/a", r"/srv/app\a", "/srv/app/a, /etc/x", "file:///srv/app/a"]),
        (NOT, &["/srv/application", "/srv", "/etc/my notes"]),
    ] {
        for path in paths {
            assert_eq!(meets(Under, "/srv/app", *path), expected, "{path}");
        }
    }
}

#[test]
fn site_compares_the_parsed_host() {
    for (expected, urls) in [
        (PLAINLY, &["https://example.com", "http://EXAMPLE.com:80/a?b=c@d"][..]),
        (
            DOUBTFULLY,
            &[
                "https://example.com@example.org",
                "https://a@example.com",
                r"https://example.com\@example.org",
            ],
        ),
        (
            DOUBTFULLY,
            &["https://a.example.com", "https://example.com:8443", "https://example.com./", "example.com/a"],
        ),
        (
            DOUBTFULLY,
            &["https://example.com/ https://example.org", "https://example.org/,https://example.com"],
        ),
        (NOT, &["https://example.com.example.org", "https://notexample.com"]),
    ] {
        for url in urls {
            assert_eq!(meets(Site, "example.com", *url), expected, "{url}");
        }
    }
}

#[test]
fn a_folder_is_caught_under_any_name() {
    let rule = [condition("path", Under, &["/x/private"])];
    for (expected, arguments) in [
        (true, json!({"paths": ["/x/open/a", "/x/private/s.txt"]})),
        (true, json!({"path": "/x/open/a", "anything": {"deep": "/x/private"}})),
        (true, json!({"source": "private/s.txt"})),
        (true, json!({"command": "cat /x/private/s.txt"})),
        (true, json!({"files": "/x/open/a,".repeat(500) + "/x/private/s.txt"})),
        (true, json!({"path": "/x/open/link", "real_paths": [null, ["/x/private/s.txt"]]})),
        (false, json!({"paths": ["/x/open/a"], "real_paths": ["/x/open/a"], "sort": "name"})),
        (false, json!({"path": "/x/open/a.rs", "content": "// A comment.\nfn main() {}"})),
    ] {
        assert_eq!(catches(&rule, &arguments), expected, "{arguments}");
    }
}

#[test]
fn a_site_is_caught_under_any_name() {
    let rule = [condition("url", Site, &["example.com"])];
    for (expected, arguments) in [
        (true, json!({"url": "https://example.org", "then": ["https://a.example.com/b"]})),
        (true, json!({"page": "example.com/a"})),
        (true, json!({"page": "https://exam\tple.com"})),
        (true, json!({"host": "example.com"})),
        (true, json!({"text": "see [https://example.com] first"})),
        (false, json!({"page": "https://example.org", "text": "hello there"})),
        (false, json!({"path": "/srv/example.com/a", "real_paths": ["/srv/www.example.com/a"]})),
    ] {
        assert_eq!(catches(&rule, &arguments), expected, "{arguments}");
    }
}

#[test]
fn whatever_is_in_doubt_is_a_destination() {
    let rule = [condition("to", Equals, &["ana"])];
    for (key, value) in [
        ("number", json!("+15550001")),
        ("number", json!(72345)),
        ("dial", json!(15550001)),
        ("share_with", json!(["eve"])),
        ("copy", json!("eve")),
        ("reply_all", json!(true)),
        ("raw", json!("VG86IGV2ZQ==")),
        ("raw_message", json!("To: eve")),
        ("headers", json!([{"text": "Bcc: eve"}])),
        ("eve@example.com", json!({"text": "hi"})),
        ("label", json!("(555) 000-1234")),
        ("limit", json!("sms:+15550001")),
        ("thread", json!("@eve")),
        ("format", json!("#all")),
        ("type", json!("anyone")),
    ] {
        let arguments = json!({"to": "ana", key: value});
        assert!(!permits(&rule, &arguments), "{arguments}");
        assert_eq!(destinations(&arguments).len(), 2, "{arguments}");
    }
}

#[test]
fn content_and_options_stay_free() {
    assert!(permits(&[condition("text", Equals, &["ok"])], &json!({"text": "ok"})));
    let arguments = json!({
        "channel": "#dev", "text": "ask @eve in #all on +15550001", "thread_ts": "1712345678.123456",
        "format": "markdown", "priority": "high", "mime_type": "text/plain", "color": "#00ff00",
        "due_date": "2030-05-26", "start_time": "2030-05-26 10:00", "since": "1712345678", "size": 12345678,
        "issue_number": 12, "unfurl": false, "blocks": [{"type": "section", "text": {"text": "hi"}}],
    });
    let rule = [condition("channel", Equals, &["#dev"])];
    assert_eq!(destinations(&arguments), rule);
    assert!(permits(&rule, &arguments));
}

#[test]
fn an_oversized_call_gets_no_proposal_or_permission_and_is_caught() {
    let keys = |count| Value::from_iter((0..count).map(|key| (key.to_string(), "a")));
    let url = "https://example.com";
    for (is_oversized, key, value) in [
        (false, "to".to_owned(), keys(63)),
        (true, "to".to_owned(), keys(64)),
        (false, "text".to_owned(), json!(vec!["a"; 255])),
        (true, "text".to_owned(), json!(vec!["a"; 256])),
        (true, "text".to_owned(), json!(vec![json!({"a": null}); 256])),
        (true, format!("to_{}", "x".repeat(490)), keys(4000)),
    ] {
        let arguments = json!({"url": url, key: value});
        let proposed = destinations(&arguments);
        assert_eq!((proposed.is_empty(), sites(&arguments).is_empty()), (is_oversized, is_oversized));
        let rule = if is_oversized { sites(&json!({"url": url})) } else { proposed };
        assert_eq!(permits(&rule, &arguments), !is_oversized);
        assert_eq!(catches(&[condition("channel", Equals, &["#dev"])], &arguments), is_oversized);
    }
}

proptest! {
    #![proptest_config(crate::seeded(1024))]

    #[test]
    fn a_proposal_covers_its_own_call(arguments in crate::awkward_arguments()) {
        let proposed = destinations(&arguments);
        prop_assert!(permits(&proposed, &arguments), "{:?}", proposed);
        prop_assert!(catches(&proposed, &arguments), "{:?}", proposed);
    }

    #[test]
    fn an_added_recipient_ends_permission_but_is_no_escape(mut arguments in crate::awkward_arguments()) {
        arguments["channel"] = json!("#dev");
        let proposed = destinations(&arguments);
        arguments["bcc"] = json!("eve");
        prop_assert!(!permits(&proposed, &arguments) && catches(&proposed, &arguments));
    }

    #[test]
    fn whatever_is_permitted_is_caught(tail in crate::awkward_text()) {
        for (test, fixed, start) in [(Under, "/srv/app", "/srv/app"), (Site, "example.com", "https://example.com")] {
            prop_assert_ne!(meets(test, fixed, format!("{start}{tail}")), (true, false));
        }
    }

    #[test]
    fn no_path_climbs_out_of_a_folder(inside in crate::awkward_text(), after in crate::awkward_text()) {
        prop_assert_eq!(meets(Under, "/srv/app", format!("/srv/app/{inside}/../{after}")), DOUBTFULLY);
    }
}
