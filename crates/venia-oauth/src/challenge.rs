//! What a service says in `WWW-Authenticate` when it refuses a request.

use std::collections::BTreeSet;

use http_auth::ChallengeParser;

pub type Scopes = BTreeSet<String>;

pub fn split_scopes(text: &str) -> Scopes {
    text.split_whitespace().map(Into::into).collect()
}

pub fn join_scopes(scopes: &Scopes) -> String {
    Vec::from_iter(scopes.iter().map(String::as_str)).join(" ")
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Challenge {
    pub metadata: Option<String>,
    pub scopes: Scopes,
    pub lacks_scope: bool,
}

impl Challenge {
    /// Empty unless one of the headers holds a bearer challenge.
    pub fn parse(headers: &[String]) -> Self {
        let mut all = headers.iter().flat_map(|header| ChallengeParser::new(header).map_while(Result::ok));
        let Some(bearer) = all.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer")) else {
            return Self::default();
        };
        let parameter = |wanted: &str| {
            let found = bearer.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
            found.map(|(_, value)| value.to_unescaped())
        };
        Self {
            metadata: parameter("resource_metadata"),
            scopes: split_scopes(&parameter("scope").unwrap_or_default()),
            lacks_scope: parameter("error").as_deref() == Some("insufficient_scope"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_bearer_challenge_counts() {
        let headers = [
            "Negotiate abc==",
            r#"Basic scope="other", bearer realm="a, scope=\"b\"", Scope="read write", error=insufficient_scope"#,
        ];
        let expected = Challenge { metadata: None, scopes: split_scopes("read write"), lacks_scope: true };
        assert_eq!(Challenge::parse(&headers.map(Into::into)), expected);
    }
}
