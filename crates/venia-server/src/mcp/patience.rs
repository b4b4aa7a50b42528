//! How long a client can be kept waiting before it gives up, often without a word.

use std::time::Duration;

use venia_gate::Agent;

/// The official SDKs give up after a minute, whatever progress they hear.
const UNKNOWN_CLIENT: Duration = Duration::from_secs(50);

/// Claude Code and Codex wait five minutes.
const FIVE_MINUTE_CLIENT: Duration = Duration::from_secs(280);

/// `None` if it can wait for as long as any card lasts.
pub(super) fn of(agent: &Agent, client: Option<&str>, hears_progress: bool) -> Option<Duration> {
    match (agent.record.wait_seconds, client) {
        (Some(seconds), _) => Some(Duration::from_secs(seconds.into())),
        (None, Some("claude-code")) if hears_progress => None,
        (None, Some("claude-code" | "codex-mcp-client")) => Some(FIVE_MINUTE_CLIENT),
        (None, _) => Some(UNKNOWN_CLIENT),
    }
}
