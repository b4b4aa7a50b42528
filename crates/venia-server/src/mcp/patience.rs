//! How long a client can be kept waiting before it gives up, often without a word.

use std::time::Duration;

use venia_gate::{Agent, Client};

/// The official SDKs give up after a minute, whatever progress they hear.
const UNKNOWN_CLIENT: Duration = Duration::from_secs(50);
const UNKNOWN_CLIENT_ROUND: Duration = Duration::from_secs(40);

/// They come back for ten rounds of a stateless call. Two are left for the connector's questions.
pub(super) const ROUNDS: u32 = 8;

/// Claude Code and Codex wait five minutes.
const FIVE_MINUTE_CLIENT: Duration = Duration::from_secs(280);

fn known(agent: &Agent, client: &Client) -> Option<Duration> {
    let waits_long = matches!(client.name.as_deref(), Some("claude-code" | "codex-mcp-client"));
    agent
        .record
        .wait_seconds
        .map(|seconds| Duration::from_secs(seconds.into()))
        .or(waits_long.then_some(FIVE_MINUTE_CLIENT))
}

/// `None` if it can wait for as long as any card lasts.
pub(super) fn in_session(agent: &Agent, client: &Client, hears_progress: bool) -> Option<Duration> {
    let progress_suffices = hears_progress
        && agent.record.wait_seconds.is_none()
        && client.name.as_deref() == Some("claude-code");
    (!progress_suffices).then(|| known(agent, client).unwrap_or(UNKNOWN_CLIENT))
}

pub(super) fn for_one_round(agent: &Agent, client: &Client) -> Duration {
    known(agent, client).unwrap_or(UNKNOWN_CLIENT_ROUND)
}
