//! What becomes of a condition that a person typed.

use serde_json::json;
use venia_policy::Test::{Equals, Site, Under};
use venia_policy::permits;

use crate::conditions::condition;

#[test]
fn what_was_typed_is_respelled_so_that_it_matches() {
    for (test, typed, kept, value) in [
        (Site, "https://Example.com/x", "example.com", "https://example.com/y"),
        (Site, " Example.com:8443/x ", "example.com:8443", "https://example.com:8443"),
        (Site, "example.com:443", "example.com", "https://example.com"),
        (Site, "example.com:80", "example.com", "http://example.com"),
        (Site, "[::1]:3000", "[::1]:3000", "http://[::1]:3000"),
        (Under, "/srv/./app//", "/srv/app", "/srv/app/a"),
        (Under, "file:///srv/app", "/srv/app", "/srv/app/a"),
        (Under, "./docs/", "docs", "docs/a"),
        (Under, "/", "/", "/a"),
        (Under, r"C:\work\", r"C:\work", r"C:\work\a"),
        (Under, r"C:\", r"C:\", r"C:\a"),
        (Equals, " As/Typed/", " As/Typed/", " As/Typed/"),
    ] {
        let kept = condition("it", test, &[kept]);
        assert_eq!(condition(" it ", test, &[typed]).checked().as_ref(), Ok(&kept));
        assert_eq!(kept.clone().checked().as_ref(), Ok(&kept));
        assert!(permits(&[kept], &json!({"it": value})), "{typed}");
    }
}

#[test]
fn what_could_never_match_is_refused_with_the_cause() {
    for (argument, test, values, cause) in [
        (" ", Equals, &["a"][..], "name of an argument"),
        ("it", Equals, &[], "needs a value"),
        ("it", Equals, &["a", ""], "needs a value"),
        ("it", Under, &["/srv/../etc"], "\"..\""),
        ("it", Under, &["."], "one folder"),
        ("it", Under, &["/srv, /etc"], "one folder"),
        ("it", Site, &["*.example.com"], "not a web site"),
        ("it", Site, &["my site"], "not a web site"),
        ("it", Site, &["/srv/app"], "not a web site"),
        ("it", Site, &["ana@example.com"], "not a web site"),
        ("it", Site, &["ftp://example.com"], "not a web site"),
    ] {
        let refusal = condition(argument, test, values).checked().unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
