//! Changes, as the notifications that tell a listening client of them.

use bytes::Bytes;
use futures_util::{Stream, stream};
use tokio::time::timeout;
use venia_gate::{Change, Watch};
use venia_mcp::{Json, Object, Wire, sse};

use super::call::HEARTBEAT;

pub(super) fn frame(change: Change, mut params: Object) -> Bytes {
    let method = match change {
        Change::Tools => "notifications/tools/list_changed",
        Change::Prompts => "notifications/prompts/list_changed",
        Change::Resources => "notifications/resources/list_changed",
        Change::Resource { uri } => {
            params.set("uri", Json::of(&uri));
            "notifications/resources/updated"
        }
    };
    sse::event(&Wire::notification(method, &params))
}

/// `params_if_wanted` chooses the changes to tell of, and what each notification starts out with.
pub(super) fn frames(
    watch: Watch,
    params_if_wanted: impl Fn(&Change) -> Option<Object>,
) -> impl Stream<Item = Bytes> {
    stream::unfold((watch, params_if_wanted), |(mut watch, params_if_wanted)| async move {
        let told = match timeout(HEARTBEAT, watch.next()).await {
            Ok(change) => {
                change.map(|change| params_if_wanted(&change).map(|params| frame(change, params)))?
            }
            Err(_quiet) => None,
        };
        Some((told.unwrap_or(sse::COMMENT), (watch, params_if_wanted)))
    })
}
