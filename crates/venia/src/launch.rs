//! Starting the server in the background, opening the app, and stopping it again.

use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use hyper::Method;
use serde_json::json;
use tokio::time::{sleep, timeout};
use venia_server::api::{About, Link, SessionState, SessionView};

use crate::cli::Open;
use crate::client::Client;
use crate::home::{Contact, Home, MASTER_KEY, OWNER_TOKEN};
use crate::terminal::Output;

const LOG_FILE: &str = "server.log";
const PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(5);

pub async fn open(home: &Home, options: Open, output: Output) -> Result<()> {
    let server = ensure_running(home, options.listen).await?;
    let client = Client::new(home)?;
    let is_new = client.get("/api/session").await?.read::<SessionView>()?.state == SessionState::Unclaimed;
    let url = if is_new {
        client.locally(Method::POST, "/api/setup/link").await?.read::<Link>()?.url
    } else {
        server.url
    };
    let what = if is_new { "Choose your passphrase at this one-time link:" } else { "The app is at" };
    output
        .say(&json!({"url": url}), &format!("Venia is running, until `venia stop`. {what}\n\n  {url}\n"))?;
    if !options.no_open {
        open_browser(&url);
    }
    Ok(())
}

/// With no browser here, the printed address is enough.
pub fn open_browser(url: &str) {
    let _ = open::commands(url).into_iter().find_map(|mut browser| {
        detached(browser.env_remove(OWNER_TOKEN).env_remove(MASTER_KEY)).stderr(Stdio::null()).spawn().ok()
    });
}

/// Starts the server unless it is running, where it last listened unless told otherwise.
pub async fn ensure_running(home: &Home, listen: Option<SocketAddr>) -> Result<Contact> {
    if let Ok(server) = home.running_server() {
        return Ok(server);
    }
    let last = home.last_contact();
    let last_address =
        last.as_ref().and_then(|last| last.url.strip_prefix("http://")?.parse::<SocketAddr>().ok());
    let listen = listen.or(last_address.filter(|address| address.ip().is_loopback()));
    let log = home.private_file(LOG_FILE)?;
    let _ = log.set_len(0);
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("serve").args(listen.map(|address| format!("--listen={address}")));
    command.env("VENIA_HOME", home.path()).current_dir(home.path());
    let mut server = detached(&mut command).stderr(log).spawn().context("cannot start the server")?;

    let started = async {
        loop {
            match home.running_server() {
                Ok(contact) if last.as_ref().is_none_or(|last| last.key != contact.key) => {
                    return Ok(contact);
                }
                _ if server.try_wait()?.is_some() && !home.is_claimed() => {
                    let log = std::fs::read_to_string(home.path().join(LOG_FILE))?;
                    bail!("the server did not start: {}", log.trim().trim_start_matches("venia: "));
                }
                _ => sleep(POLL).await,
            }
        }
    };
    timeout(PATIENCE, started)
        .await
        .map_err(|_| anyhow!("the server is slow to start: see {LOG_FILE} in {}", home.path().display()))?
}

/// Out of reach of this terminal's Ctrl-C.
fn detached(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
    command.stdin(Stdio::null()).stdout(Stdio::null())
}

pub async fn status(home: &Home, output: Output) -> Result<()> {
    output.show(&Client::new(home)?.get("/api/server").await?, |about: About| {
        format!(
            "Venia {} is running.\nApp   {}\nMCP   {}\nData  {}",
            about.version, about.url, about.mcp_url, about.data_folder
        )
    })
}

pub async fn stop(home: &Home, output: Output) -> Result<()> {
    if !home.is_claimed() {
        return output.say(&json!({"stopped": false}), "Venia is not running.");
    }
    Client::new(home)?.locally(Method::POST, "/api/server/stop").await?;
    let stopped = async {
        while home.is_claimed() {
            sleep(POLL).await;
        }
    };
    timeout(PATIENCE, stopped).await.context("the server is slow to stop")?;
    output.say(&json!({"stopped": true}), "Venia has stopped.")
}
