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
