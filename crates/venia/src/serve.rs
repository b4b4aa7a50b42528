//! Puts the server together and runs it.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, bail, ensure};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use venia_connectors::Connectors;
use venia_gate::{Itself, Registry};
use venia_server::api::About;
use venia_server::{MCP_PATH, Parts};
use venia_store::{Database, Store, random_secret};

use crate::cli::Serve;
use crate::home::{Contact, Home, OWNER_TOKEN, variable};

const SHORTEST_OWNER_TOKEN: usize = 16;
const SQLITE_FILE: &str = "venia.db";

pub async fn run(home: &Home, options: Serve) -> Result<()> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    let owner_token = variable(OWNER_TOKEN);
    ensure!(
        owner_token.as_ref().is_none_or(|token| token.len() >= SHORTEST_OWNER_TOKEN),
        "{OWNER_TOKEN} must have at least {SHORTEST_OWNER_TOKEN} characters"
    );
    let _claim = home.claim()?;
    #[cfg(unix)]
    prepare_process();
    let stop = CancellationToken::new();
    stop_on_signals(&stop)?;

    let listener = TcpListener::bind(options.listen).await;
    let listener = listener
        .with_context(|| format!("cannot listen on {}; choose another with --listen", options.listen))?;
    let address = listener.local_addr()?;
    let url = format!("http://{}", reachable(address));
    let (vault, key_source) = home.vault()?;
    let store = Store::open(&database(home, options.database)?).await.context("cannot open the database")?;
    let registry = Registry::load(store.clone(), vault.clone()).await.context("cannot read the database")?;
    let connectors = Connectors::start(registry.clone());
    let itself = Itself::new(home.path(), address.port(), vec![address.ip().to_string()]);
    let (gate, desk) = venia_gate::open(registry, connectors.clone(), itself).await?;

    let about = About {
        version: env!("CARGO_PKG_VERSION").into(),
        mcp_url: format!("{url}{MCP_PATH}"),
        url: url.clone(),
        port: address.port(),
        program: std::env::current_exe()?.display().to_string(),
        data_folder: home.path().display().to_string(),
        key_source,
    };
    let local_key = random_secret();
    home.publish(&Contact { url: url.clone(), key: local_key.clone(), pid: std::process::id() })?;
    info!("Venia is at {url}; `venia` opens the app");
    if !address.ip().is_loopback() {
        warn!("other machines can reach {address}, and nothing sent to it is encrypted");
    }

    let parts = Parts {
        gate,
        desk: desk.clone(),
        store: store.clone(),
        vault: vault.into(),
        connectors: connectors.clone(),
        about,
        local_key,
        owner_token,
        stop,
    };
    venia_server::serve(listener, parts).await;
    let ((), logged) = tokio::join!(connectors.stop(), desk.close());
    store.close().await;
    logged.context("the last lines of the activity log could not be written")
}

fn database(home: &Home, url: Option<String>) -> Result<Database> {
    match url {
        Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
            Ok(Database::Postgres(url))
        }
        Some(_) => bail!("--database takes a postgres:// URL; leave it out to use SQLite"),
        None => {
            // SQLite keeps the permissions of a file that it finds.
            home.private_file(SQLITE_FILE)?;
            Ok(Database::Sqlite(home.path().join(SQLITE_FILE)))
        }
    }
}

fn reachable(address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, address.port()).into() } else { address }
}

#[cfg(unix)]
fn prepare_process() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    // Otherwise any of the user's programs, agents among them, could read our memory and environment.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);

    // Each waiting call holds a connection, and some systems allow only 256 by default.
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(10_240);
    let _ =
        setrlimit(Resource::Nofile, Rlimit { current: limit.current.map(|now| now.max(wanted)), ..limit });
}

fn stop_on_signals(stop: &CancellationToken) -> std::io::Result<()> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]
    };
    #[cfg(windows)]
    let signals = [tokio::signal::windows::ctrl_c()?];
    for mut signal in signals {
        let stop = stop.clone();
        tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
    }
    Ok(())
}
