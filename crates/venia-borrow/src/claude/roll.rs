//! The servers and tool names with which Claude Code opens a turn.

use serde::Deserialize;

use super::schemas;
use crate::{Lent, OWN_ENTRY, State};

const ACCOUNT: &str = "claude.ai ";

#[derive(Deserialize)]
pub(super) struct Roll {
    mcp_servers: Vec<Server>,
    /// As `mcp__server__tool`, without those that the person's rules deny.
    tools: Vec<String>,
}

#[derive(Deserialize)]
struct Server {
    name: String,
    status: String,
    #[serde(default)]
    source: String,
}

impl Roll {
    pub fn connectors(mut self) -> Vec<Lent> {
        let prefixes: Vec<_> = self.mcp_servers.iter().map(|server| prefix(&server.name)).collect();
        let mut connectors: Vec<_> = self.mcp_servers.iter().map(Server::offered).collect();
        self.tools.sort_unstable();
        for namesakes in self.tools.chunk_by(|a, b| a == b) {
            // A name that two tools have, or that fits two servers, could run either.
            let [tool] = namesakes else { continue };
            let mut owners =
                prefixes.iter().zip(&mut connectors).filter(|(prefix, _)| tool.starts_with(*prefix));
            if let (Some((prefix, Some(lent))), None) = (owners.next(), owners.next())
                && lent.state == State::Ready
                && can_be_addressed(prefix)
            {
                lent.tools.push(schemas::open(&tool[prefix.len()..]));
            }
        }
        connectors.into_iter().flatten().collect()
    }
}

impl Server {
    fn offered(&self) -> Option<Lent> {
        let state = match self.status.as_str() {
            "connected" => State::Ready,
            "needs-auth" => State::NeedsSignIn,
            "pending" => State::Pending,
            "disabled" => return None,
            _ => State::Failed,
        };
        let name = &self.name;
        match self.source.as_str() {
            "user" if name != OWN_ENTRY => Some(Lent::new(name, name, false, state)),
            "claudeai" => Some(Lent::new(name, name.strip_prefix(ACCOUNT).unwrap_or(name), true, state)),
            _ => None,
        }
    }
}

/// What Claude Code puts before the names of a server's tools.
pub(super) fn prefix(server: &str) -> String {
    let plain = |unit| u8::try_from(unit).ok().filter(|b| b.is_ascii_alphanumeric() || *b == b'-');
    let mut name: String = server.encode_utf16().map(|unit| plain(unit).map_or('_', char::from)).collect();
    if server.starts_with(ACCOUNT) {
        name = name.split('_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    }
    format!("mcp__{name}__")
}

/// Claude Code takes a server's name to end at the first double underscore.
fn can_be_addressed(prefix: &str) -> bool {
    prefix.splitn(3, "__").nth(2) == Some("")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn offered(servers: &[(&str, &str, &str)], tools: &[&str]) -> Vec<String> {
        let servers = servers
            .iter()
            .map(|(name, status, source)| json!({ "name": name, "status": status, "source": source }));
        let roll = json!({ "mcp_servers": servers.collect::<Vec<_>>(), "tools": tools });
        let connectors = serde_json::from_value::<Roll>(roll).unwrap().connectors();
        connectors.iter().map(Lent::summary).collect()
    }

    #[test]
    fn account_connectors_and_user_servers_are_offered() {
        let servers = [
            ("claude.ai Mail & Post!", "connected", "claudeai"),
            ("wiki", "needs-auth", "user"),
            ("off", "disabled", "user"),
            ("venia", "connected", "user"),
            ("repo", "connected", "project"),
        ];
        let tools = ["mcp__claude_ai_Mail_Post__send", "mcp__wiki__authenticate", "mcp__repo__push", "Bash"];
        assert_eq!(
            offered(&servers, &tools),
            ["account:claude.ai Mail & Post! (Mail & Post!) Ready: send", "server:wiki (wiki) NeedsSignIn: "]
        );
    }

    #[test]
    fn a_name_that_could_run_another_tool_is_left_out() {
        let servers = [
            ("a", "connected", "user"),
            ("a__b", "connected", "plugin"),
            ("p.q", "connected", "user"),
            ("p_q", "failed", "user"),
            ("x__y", "connected", "user"),
        ];
        let tools = [
            "mcp__a__b__c",
            "mcp__a__x__y",
            "mcp__a__twice",
            "mcp__a__twice",
            "mcp__p_q__send",
            "mcp__x__y__z",
        ];
        assert_eq!(
            offered(&servers, &tools),
            [
                "server:a (a) Ready: x__y",
                "server:p.q (p.q) Ready: ",
                "server:p_q (p_q) Failed: ",
                "server:x__y (x__y) Ready: "
            ]
        );
    }
}
