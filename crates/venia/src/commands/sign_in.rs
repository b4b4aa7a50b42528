//! Signing in to a connector's service, and out again.

use std::time::Duration;

use anyhow::{Result, bail};
use hyper::Method;
use serde_json::json;
use venia_connectors::State;
use venia_server::api::{ApiError, Code, ConnectorView, Link, Revocation, SignedOut};

use super::connectors::path;
use crate::client::Client;
use crate::launch::open_browser;
use crate::terminal::{Output, count, typed_lines};

const POLL: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(10 * 60);

pub async fn sign_in(name: &str, opens_browser: bool, client: &Client, output: Output) -> Result<()> {
    let look = async || client.get(&path(name, "")).await?.read::<ConnectorView>();
    let before = look().await?.sign_in;
    let begun = client.change(Method::POST, &path(name, "/sign-in"), &()).await;
    let Link { url } = match (begun, &before) {
        (Err(error), Some(before))
            if error.downcast_ref().is_some_and(|it: &ApiError| it.code == Code::NeedsClientId) =>
        {
            bail!(
                "{error}. Register {} there, then run `venia connector set {name} --client-id ID`",
                before.callback_url
            )
        }
        (begun, _) => begun?.read()?,
    };
    let steps = "If the browser is on another machine, paste the address that it ends on here.";
    output.say(&json!({"url": url}), &format!("Sign in to {name} at\n\n  {url}\n\n{steps}"))?;
    if opens_browser {
        open_browser(&url);
    }

    let mut pasted = typed_lines();
    let finished = async {
        loop {
            tokio::select! {
                Some(address) = pasted.recv() => if !address.trim().is_empty() {
                    client.change(Method::POST, &path(name, "/sign-in/finish"), &json!({"address": address})).await?;
                },
                () = tokio::time::sleep(POLL) => {}
            }
            let now = look().await?;
            match &now.sign_in {
                Some(sign_in) if sign_in.under_way || now.health.state == State::Starting => {}
                Some(sign_in) if sign_in.error.is_some() => {
                    bail!("the sign-in failed: {}", sign_in.error.as_deref().unwrap_or_default())
                }
                _ => return Ok(now),
            }
        }
    };
    let Ok(finished) = tokio::time::timeout(PATIENCE, finished).await else {
        bail!("nobody signed in within ten minutes")
    };
    let connector = finished?;
    if let Some(fault) = &connector.health.failure {
        bail!("you are signed in, but {name} is not working: {fault}");
    }
    output.say(&connector, &format!("Signed in. {name} has {}.", count(connector.tool_count, "tool")))
}

pub async fn sign_out(name: &str, client: &Client, output: Output) -> Result<()> {
    output.show(&client.delete(&path(name, "/sign-in")).await?, |SignedOut { revocation }| match revocation {
        Revocation::Revoked => "Signed out, and the service has revoked the access.".into(),
        Revocation::NotSupported => {
            "Signed out. The service cannot be asked to revoke access: do that on its own pages.".into()
        }
        Revocation::Failed => {
            "Signed out, but the service did not confirm the revocation: check on its own pages.".into()
        }
    })
}
