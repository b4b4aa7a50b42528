//! `venia settings` and `venia passphrase`.

use anyhow::{Result, ensure};
use hyper::Method;
use serde_json::json;
use venia_server::api::{Link, SessionState, SessionView};
use venia_store::Settings;

use crate::client::Client;
use crate::terminal::{self, Output};

pub async fn run(card_seconds: Option<u32>, client: &Client, output: Output) -> Result<()> {
    let settings = match card_seconds {
        Some(card_seconds) => client.change(Method::PUT, "/api/settings", &Settings { card_seconds }).await?,
        None => client.get("/api/settings").await?,
    };
    output.show(&settings, |settings: Settings| {
        format!("A card waits {} seconds for its answer.", settings.card_seconds)
    })
}

pub async fn passphrase(client: &Client, output: Output) -> Result<()> {
    if client.get("/api/session").await?.read::<SessionView>()?.state == SessionState::Unclaimed {
        let link: Link = client.locally(Method::POST, "/api/setup/link").await?.read()?;
        let claim = json!({"code": link.url.rsplit('/').next(), "passphrase": new_passphrase()?});
        client.post("/api/setup", &claim).await?;
    } else {
        let current = client
            .will_ask_for_passphrase()
            .then(|| terminal::passphrase("Present passphrase: "))
            .transpose()?;
        if let Some(current) = &current {
            client.sign_in(current).await?;
        }
        client
            .change(
                Method::PUT,
                "/api/passphrase",
                &json!({"current": current, "passphrase": new_passphrase()?}),
            )
            .await?;
    }
    output.say(&json!({}), "The passphrase is set.")
}

fn new_passphrase() -> Result<String> {
    let passphrase = terminal::passphrase("New passphrase: ")?;
    ensure!(passphrase == terminal::passphrase("Once more: ")?, "the two differ, so nothing was changed");
    Ok(passphrase)
}
