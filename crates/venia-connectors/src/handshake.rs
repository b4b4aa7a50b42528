//! Greets a server in whichever revision it speaks, and reads its lists.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;
use venia_mcp::http::mirror;
use venia_mcp::limits::{CONNECTOR_MESSAGE, MIB};
use venia_mcp::{Capabilities, Json, Malformed, Object, Revision, RpcError, Wire, stateless};

use crate::link::{Link, Transport};
use crate::{Fault, FaultKind};

const MOST_PAGES: usize = 10_000;
const TIME_TO_DISCOVER: Duration = Duration::from_secs(5);

/// Tries both greetings. `discover_first` is for HTTP, where a wrong guess costs one quick refusal. An
/// old program may exit or hang on `server/discover`, so it only hears that if it refuses `initialize`.
pub(crate) async fn greet(link: &Arc<Link>, discover_first: bool) -> Result<(), Fault> {
    let is_refusal = |fault: &Fault| matches!(fault.code, FaultKind::Protocol | FaultKind::Timeout);
    if discover_first {
        match discover(link).await {
            Err(fault)
                if is_refusal(&fault)
                    || (fault.code == FaultKind::Unreachable && !link.closed.initialized()) => {}
            settled => return settled,
        }
    }
    match initialize(link).await {
        Err(fault) if is_refusal(&fault) && !discover_first => discover(link).await.or(Err(fault)),
        settled => settled,
    }
}

async fn initialize(link: &Arc<Link>) -> Result<(), Fault> {
    // The link is shared by all clients, so it declares what any of them may be able to do.
    let roots = link.seat.root().is_some();
    let capabilities =
        Capabilities { roots, sampling: true, forms: true, urls: true, ..Capabilities::default() };
    let hello = Object::default()
        .with("protocolVersion", Json::of(Revision::LAST_HANDSHAKE.as_str()))
        .with("capabilities", capabilities.to_relay())
        .with("clientInfo", Json::of(&stateless::venia()));
    let welcome = ask(link, "initialize", hello).await?;
    let revision = welcome.read::<String>("protocolVersion").unwrap_or_default();
    let unknown =
        || FaultKind::Protocol.because(format!("it speaks the unknown MCP revision \"{revision:.40}\""));
    let revision = Revision::with_handshake(&revision).ok_or_else(unknown)?;
    if let Transport::Http(peer) = &link.transport {
        peer.agree_on(revision);
    }
    let _ = link.terms.set((revision, welcome.object("capabilities")));
    link.tell(Wire::notification("notifications/initialized", &Object::default())).await
}

async fn discover(link: &Arc<Link>) -> Result<(), Fault> {
    let silent = |_| FaultKind::Timeout.because("it did not answer server/discover");
    let probe = async || {
        Ok::<_, Fault>(
            timeout(TIME_TO_DISCOVER, link.request("server/discover", Object::default(), None))
                .await
                .map_err(silent)??,
        )
    };
    let lists_ours = |versions: Option<Vec<String>>| {
        versions.is_some_and(|all| all.iter().any(|it| it == Revision::STATELESS.as_str()))
    };
    let mut reply = probe().await?;
    if let Err(error) = &reply
        && RpcError::code_of(error) == Some(RpcError::UNSUPPORTED_VERSION)
        && lists_ours(error.to_object().unwrap_or_default().object("data").read("supported"))
    {
        reply = probe().await?;
    }
    let offer = reply
        .ok()
        .and_then(|offer| offer.to_object().ok())
        .filter(|offer| lists_ours(offer.read("supportedVersions")));
    let offer =
        offer.ok_or_else(|| FaultKind::Protocol.because("it does not speak the stateless revision"))?;
    let _ = link.terms.set((Revision::STATELESS, offer.object("capabilities")));
    Ok(())
}

pub(crate) async fn list_tools(link: &Arc<Link>) -> Result<Vec<Json>, Fault> {
    let mut tools = list(link, "tools/list", "tools").await?;
    if link.is_stateless() && matches!(link.transport, Transport::Http(_)) {
        tools.retain(|tool| {
            let is_valid = mirror::marks(tool.as_str()).is_some();
            if !is_valid {
                tracing::warn!(
                    "a tool is left out for its invalid x-mcp-header. It begins {:?}",
                    format!("{tool:.100}")
                );
            }
            is_valid
        });
    }
    Ok(tools)
}

/// Every entry from all pages, or none if the server does not offer that list.
pub(crate) async fn list(link: &Arc<Link>, method: &str, member: &str) -> Result<Vec<Json>, Fault> {
    let (mut entries, mut size, mut params) = (Vec::new(), 0, Object::default());
    if link.capability(method.split('/').next().unwrap_or_default()).is_none() {
        return Ok(entries);
    }
    let mut cursors = HashSet::new();
    while cursors.len() < MOST_PAGES {
        let mut page = ask(link, method, params).await?;
        let listed = page.take(member).filter(|listed| *listed != Json::NULL);
        size += listed.as_ref().map_or(0, |listed| listed.as_str().len());
        if size > CONNECTOR_MESSAGE {
            return Err(
                FaultKind::Protocol.because(format!("its {member} are over {} MiB", CONNECTOR_MESSAGE / MIB))
            );
        }
        // Some servers end every page with the same cursor.
        let cursor = page
            .take("nextCursor")
            .filter(|cursor| *cursor != Json::NULL && cursors.insert(cursor.detached()));
        entries.extend(
            listed
                .map(|it| it.to_items())
                .transpose()
                .map_err(|it| unreadable(method, it))?
                .unwrap_or_default(),
        );
        match cursor {
            Some(cursor) => params = Object::default().with("cursor", cursor),
            None => return Ok(entries),
        }
    }
    Err(FaultKind::Protocol.because(format!("its {member} go on past {MOST_PAGES} pages")))
}

async fn ask(link: &Arc<Link>, method: &str, params: Object) -> Result<Object, Fault> {
    match link.request(method, params, None).await? {
        Ok(result) => result.to_object().map_err(|problem| unreadable(method, problem)),
        Err(error) => Err(FaultKind::Protocol.because(format!("it refused {method}: {error:.300}"))),
    }
}

fn unreadable(method: &str, problem: Malformed) -> Fault {
    FaultKind::Protocol.because(format!("its answer to {method} cannot be read: {problem}"))
}
