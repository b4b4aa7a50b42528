//! Greets a server and reads its tools.

use std::sync::Arc;

use serde_json::json;
use venia_mcp::limits::{CONNECTOR_MESSAGE, MIB};
use venia_mcp::{Json, Malformed, Object, Revision, Wire};

use crate::link::{Link, Transport};
use crate::{Fault, FaultKind};

const MOST_PAGES: usize = 10_000;

/// What a server can do, as far as Venia cares.
pub(crate) struct Abilities {
    has_tools: bool,
}

pub(crate) async fn greet(link: &Arc<Link>) -> Result<Abilities, Fault> {
    let hello = Object::default()
        .with("protocolVersion", Json::of(Revision::LATEST.as_str()))
        .with("capabilities", Json::EMPTY_OBJECT)
        .with("clientInfo", Json::of(&json!({"name": "venia", "version": env!("CARGO_PKG_VERSION")})));
    let welcome = ask(link, "initialize", hello).await?;
    let revision = welcome.read::<String>("protocolVersion").unwrap_or_default();
    let unknown =
        || FaultKind::Protocol.because(format!("it speaks the unknown MCP revision \"{revision:.40}\""));
    let revision = Revision::named(&revision).ok_or_else(unknown)?;
    if let Transport::Http(peer) = &link.transport {
        peer.agree_on(revision);
    }
    link.tell(Wire::notification("notifications/initialized", &Object::default())).await?;
    let capabilities = welcome.get("capabilities").and_then(|it| it.to_object().ok()).unwrap_or_default();
    Ok(Abilities { has_tools: capabilities.get("tools").is_some() })
}

/// Every tool's definition, from all pages.
pub(crate) async fn list_tools(link: &Arc<Link>, abilities: &Abilities) -> Result<Vec<Json>, Fault> {
    let (mut tools, mut size, mut params) = (Vec::new(), 0, Object::default());
    if !abilities.has_tools {
        return Ok(tools);
    }
    for _ in 0..MOST_PAGES {
        let mut page = ask(link, "tools/list", params).await?;
        let listed = page.take("tools").unwrap_or(Json::NULL);
        size += listed.as_str().len();
        if size > CONNECTOR_MESSAGE {
            let limit = CONNECTOR_MESSAGE / MIB;
            return Err(FaultKind::Protocol.because(format!("its list of tools is over {limit} MiB")));
        }
        tools.extend(listed.to_items().map_err(|problem| unreadable("tools/list", problem))?);
        match page.take("nextCursor").filter(|cursor| *cursor != Json::NULL) {
            Some(cursor) => params = Object::default().with("cursor", cursor),
            None => return Ok(tools),
        }
    }
    Err(FaultKind::Protocol.because(format!("its list of tools goes on past {MOST_PAGES} pages")))
}

async fn ask(link: &Arc<Link>, method: &str, params: Object) -> Result<Object, Fault> {
    match link.request(method, params, None).await? {
        Ok(result) => result.to_object().map_err(|problem| unreadable(method, problem)),
        Err(error) => {
            Err(FaultKind::Protocol.because(format!("it refused {method}: {:.300}", error.as_str())))
        }
    }
}

fn unreadable(method: &str, problem: Malformed) -> Fault {
    FaultKind::Protocol.because(format!("its answer to {method} cannot be read: {problem}"))
}
